"""The kernels of `primitives/nn`, file for file."""
