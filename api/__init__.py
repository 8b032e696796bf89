"""The few lines that join the layers."""
