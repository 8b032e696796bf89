"""Kernels of the circular and hyperbolic functions."""

import numpy as np

from ...primitives.math import trigonometry as p
from ..ufuncs import register_ufuncs

register_ufuncs({p.Sin: np.sin, p.Cos: np.cos, p.Tan: np.tan, p.Sinh: np.sinh, p.Cosh: np.cosh})
register_ufuncs({p.Asin: np.arcsin, p.ACos: np.arccos, p.Atan: np.arctan, p.Atan2: np.arctan2})
register_ufuncs({p.Asinh: np.arcsinh, p.Acosh: np.arccosh, p.Atanh: np.arctanh})
