"""MindIR, the format that MindSpore exports."""
