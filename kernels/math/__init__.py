"""The kernels of `primitives/math`, file for file."""
