"""The kernels of `primitives/array`, file for file."""
