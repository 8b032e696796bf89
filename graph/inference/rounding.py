"""What holds of a folded result in every implementation, and not just in NumPy.

One IEEE operation rounds the same everywhere. A function such as Tanh does not, nor a sum whose order is free, and a
cast or a comparison turns the last bit into another size. So such a result keeps only the elements that are exact.
A function of single elements keeps bounds in their place, which still settle what is not near a boundary.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import prod

import numpy as np

from ...abstract import AbstractTensor
from ...primitives import Primitive
from ...primitives.array.creation import LinSpace
from ...primitives.math.elementwise import Analytic, Mean, Pow, Sum
from ...primitives.math.linalg import BiasAdd, MatMul
from ...primitives.math.reduction import Accumulate, Reduce, Softmax
from ...primitives.nn.activation import Elu, LeakyRelu, PRelu, Relu, Shrink, ThresholdedRelu
from ...primitives.nn.quantization import Quantization
from ...primitives.propagation import extents, ratios

# Parts of the catalogue whose float arithmetic takes several steps, and the primitives in them that take one.
_ROUNDING_FAMILIES = (".nn.", ".fused.", ".ml.", ".math.linalg.", ".math.contraction.", ".math.trigonometry.")
_ROUNDING = (Analytic, Pow, Sum, Mean, Reduce, Accumulate, Softmax, LinSpace)
_SINGLE_STEP = (Relu, LeakyRelu, PRelu, ThresholdedRelu, Shrink, BiasAdd, Quantization)
_CATALOGUE = Primitive.__module__.removesuffix(".core.primitive")
_MAX_EXPONENT = 64  # of a power that is checked in whole numbers


def agreed_part(primitive: Primitive, operands: Sequence[np.ndarray | None], array: np.ndarray) -> AbstractTensor:
    """The abstract value of `array`, which the kernel has made of `operands`."""
    result = AbstractTensor.of(array)
    if not result.elements or not _may_round_apart(primitive):
        return result
    given = [x for x in operands if x is not None]
    if not result.dtype.is_float:  # a label or a quantised product is rounded from floats
        is_from_floats = any(AbstractTensor.of(x).dtype.is_float for x in given)
        return result.bare() if is_from_floats and not isinstance(primitive, _ROUNDING) else result
    if isinstance(primitive, Elu) and (given[0] >= 0).all():  # which it leaves as they are
        return result
    if not isinstance(primitive, Analytic | Pow):
        return result if _is_exact_in_any_order(primitive, given, result) else result.bare()
    columns = (np.broadcast_to(x, array.shape).ravel().tolist() for x in (array, *given))
    exact = list(map(_is_exact_power if isinstance(primitive, Pow) else _is_exact_value, *columns))
    if not all(exact) and extents.is_tracked(result) and np.isfinite(array).all():
        return result.between(extents.near(float(array.min()), float(array.max())))
    return result.holding(item if is_exact else None for item, is_exact in zip(result.elements, exact, strict=True))


def _may_round_apart(primitive: Primitive) -> bool:
    families = tuple(_CATALOGUE + family for family in _ROUNDING_FAMILIES)
    is_in_family = any(f"{base.__module__}.".startswith(families) for base in type(primitive).__mro__)
    return (is_in_family or isinstance(primitive, _ROUNDING)) and not isinstance(primitive, _SINGLE_STEP)


def _is_exact_value(result: float, x: float) -> bool:
    """As exp(0), log(0) and log(1) are."""
    return (x == 0 and result in (0, 1, -np.inf)) or (x == 1 and result == 0)


def _is_exact_power(result: float, base: float, exponent: float) -> bool:
    if not np.isfinite([result, base, exponent]).all():
        return False
    top, bottom = Fraction(exponent).as_integer_ratio()
    if max(abs(top), bottom) > _MAX_EXPONENT:
        return base == 1
    return Fraction(result) ** bottom == Fraction(base) ** top


def _is_exact_in_any_order(primitive: Primitive, operands: Sequence[np.ndarray], result: AbstractTensor) -> bool:
    """Whether it only picks among elements, or no partial sum or product of them needs rounding."""
    how = primitive.how if isinstance(primitive, Reduce | Accumulate) else None
    if isinstance(primitive, Sum | Mean):
        how = "sum" if isinstance(primitive, Sum) else "mean"
    if how in ("max", "min"):
        return True
    if how is None and not isinstance(primitive, MatMul):
        return False
    floats = operands if how is None or isinstance(primitive, Sum | Mean) else operands[:1]
    if not ratios.is_tracked(result.dtype) or not all(np.isfinite(x).all() for x in floats):
        return False
    largest = ratios.exact_up_to(result.dtype)
    if isinstance(primitive, MatMul):
        return prod(sum(_in_common_steps([x])) for x in floats) <= largest
    terms = len(floats) if isinstance(primitive, Sum | Mean) else floats[0].size // len(result.elements or (None,))
    steps = _in_common_steps(floats)
    if how == "prod":
        return prod(step // (step & -step) for step in steps if step) <= largest
    is_sum = how in ("sum", "l1") or (how == "mean" and terms.bit_count() == 1)
    return is_sum and (sum(steps) <= largest or (terms <= 2 and not isinstance(primitive, Accumulate)))


def _in_common_steps(arrays: Sequence[np.ndarray]) -> list[int]:
    """The magnitude of each element, as a multiple of one power of two."""
    numbers = [Fraction(number) for x in arrays for number in x.ravel().tolist()]
    scale = max((number.denominator for number in numbers), default=1)
    return [int(abs(number) * scale) for number in numbers]
