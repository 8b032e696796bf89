"""NumPy kernels, in files that mirror `primitives/`, and the registry that finds them.

A kernel gets validated arrays and leaves them unchanged. It checks only what inference cannot see,
such as index values. A sequence is a list of arrays, and an absent optional is None.
"""

from .registry import Kernel, find_kernel, kernel, run_kernel

__all__ = ["Kernel", "find_kernel", "kernel", "run_kernel"]
