"""Circular and hyperbolic functions of each element."""

from __future__ import annotations

from ...abstract.dtypes import FLOATS
from .elementwise import Analytic, Broadcasting, two


class Sin(Analytic):
    """The sine."""


class Cos(Analytic):
    """The cosine."""


class Tan(Analytic):
    """The tangent."""


class Asin(Analytic):
    """The inverse sine."""


class ACos(Analytic):
    """The inverse cosine."""


class Atan(Analytic):
    """The inverse tangent."""


class Sinh(Analytic):
    """The hyperbolic sine."""


class Cosh(Analytic):
    """The hyperbolic cosine."""


class Asinh(Analytic):
    """The inverse hyperbolic sine."""


class Acosh(Analytic):
    """The inverse hyperbolic cosine."""


class Atanh(Analytic):
    """The inverse hyperbolic tangent."""


class Atan2(Broadcasting):
    """The inverse tangent of x / y, in the quadrant of the point (y, x)."""

    signature = two(FLOATS)
