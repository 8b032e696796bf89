"""NumPy's functions on traced tensors. Eagerly they give arrays, so here they follow NumPy's rules for dtypes."""

from . import functions, ufuncs

__all__ = ["functions", "ufuncs"]
