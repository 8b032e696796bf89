"""Circular and hyperbolic functions of each element."""

from __future__ import annotations

from ..abstract.dtypes import FLOATS
from .elementwise import Analytic, Broadcasting, two


class Sin(Analytic):
    """The sine."""

    __slots__ = ()


class Cos(Analytic):
    """The cosine."""

    __slots__ = ()


class Tan(Analytic):
    """The tangent."""

    __slots__ = ()


class Asin(Analytic):
    """The inverse sine."""

    __slots__ = ()


class ACos(Analytic):
    """The inverse cosine."""

    __slots__ = ()


class Atan(Analytic):
    """The inverse tangent."""

    __slots__ = ()


class Sinh(Analytic):
    """The hyperbolic sine."""

    __slots__ = ()


class Cosh(Analytic):
    """The hyperbolic cosine."""

    __slots__ = ()


class Asinh(Analytic):
    """The inverse hyperbolic sine."""

    __slots__ = ()


class Acosh(Analytic):
    """The inverse hyperbolic cosine."""

    __slots__ = ()


class Atanh(Analytic):
    """The inverse hyperbolic tangent."""

    __slots__ = ()


class Atan2(Broadcasting):
    """The inverse tangent of x / y, in the quadrant of the point (y, x)."""

    __slots__ = ()
    signature = two(FLOATS)
