"""NumPy kernels, in folders and files that mirror `primitives/`, and the registry that finds them.

A kernel gets validated arrays and leaves them unchanged. It checks only what inference cannot see,
such as index values. A sequence is a list of arrays, and an absent optional is None.
"""

from .registry import (
    Device,
    InPlace,
    Kernel,
    backends_of,
    current_device,
    find_kernel,
    kernel,
    run_kernel,
    use_backend,
)

__all__ = [
    "Device",
    "InPlace",
    "Kernel",
    "backends_of",
    "current_device",
    "find_kernel",
    "kernel",
    "run_kernel",
    "use_backend",
]
