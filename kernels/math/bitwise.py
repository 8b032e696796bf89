"""Kernels on the bits of each element."""

import numpy as np

from ...primitives.math import bitwise as p
from ..ufuncs import register_ufuncs

register_ufuncs({p.BitwiseAnd: np.bitwise_and, p.BitwiseOr: np.bitwise_or, p.BitwiseXor: np.bitwise_xor})
register_ufuncs({p.Invert: np.invert, p.LeftShift: np.left_shift, p.RightShift: np.right_shift})
