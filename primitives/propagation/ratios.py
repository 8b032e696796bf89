"""Floats that are computed from sizes, as in `floor(h * 0.7)`: their ideal value, and how far rounding moves them.

The ideal value is a ratio of sizes, in which a constant such as 0.7 counts as 7 / 10. Each operation adds its own
rounding to a bound on the error. Sizes are taken to be so small that the error stays below `1 / denominator`, so the
float cannot cross a whole number that the ideal value is not on. Where the ideal value is whole, the float may lie
just beside it, unless one of these rules that side out:

- the error before the last rounding is on the other side, since rounding keeps order;
- that error is so small that the last rounding takes it away again.

Both hold of any ideal value that the dtype can represent, such as a half, which settles `floor(h / w + 0.5)`.
"""

from __future__ import annotations

import operator as python
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import frexp, gcd, isfinite

from ...abstract import (
    Cond,
    Dim,
    DType,
    Element,
    Ratio,
    all_of,
    ceildiv,
    dtypes,
    eq,
    exact_quotient,
    maximum,
    minimum,
    ne,
    select,
    symbols_of,
    total,
)
from ...abstract.elements import Rounding
from ...abstract.symbolic.dims import terms_of
from ...abstract.symbolic.roots import floor_sqrt
from ...checks import CheckAndConvert, Diagnostic
from .span_arithmetic import truncated_quotient

EXACT_UP_TO = 1 << 24  # float32 holds every whole number up to here, and no more is asked of float64
_SIGNIFICANT_BITS = {dtypes.bfloat16: 8, dtypes.float16: 11, dtypes.float32: 24, dtypes.float64: 53}
_SLACK = 1 + 2.0**-40  # for the rounding of the bounds themselves
RELATIONS: dict[str, Callable[[Dim, Dim], Cond]] = {
    "==": eq,
    "!=": ne,
    "<": python.lt,
    "<=": python.le,
    ">": python.gt,
    ">=": python.ge,
}


def is_tracked(dtype: DType) -> bool:
    return dtype in _SIGNIFICANT_BITS


def exact_up_to(dtype: DType) -> int:
    return min(1 << _SIGNIFICANT_BITS[dtype], EXACT_UP_TO)


def as_ratio(element: Element, dtype: DType) -> Ratio | None:
    """An element of a tensor of `dtype`, or an integer once it is converted to that."""
    if element is None or isinstance(element, Ratio):
        return element
    if not is_tracked(dtype):
        return None
    if isinstance(element, float):
        return _constant(element, dtype) if isfinite(element) else None
    provided = _at_most(element, exact_up_to(dtype))
    return None if provided is False else Ratio(element, 1, provided, narrowest=_narrowest(dtype))


@lru_cache(maxsize=1024)
def _constant(number: float, dtype: DType) -> Ratio | None:
    """The simple fraction that was meant, if there is one. The choice need not be right: its error is kept."""
    actual = Fraction(number)
    if abs(actual.numerator) == 1 or (actual.denominator <= 256 and dtype.bits >= 32):
        return Ratio(actual.numerator, actual.denominator)
    tolerance = abs(actual) / exact_up_to(dtype)
    meant = [*map(actual.limit_denominator, (10, 100, 256)), round(actual, 3)]
    ideal = next((fraction for fraction in meant if abs(fraction - actual) <= tolerance), None)
    if ideal is None:
        return None
    if ideal == actual:
        return Ratio(ideal.numerator, ideal.denominator)
    drift = float((actual - ideal) / abs(ideal))
    low, high = sorted((drift / _SLACK, drift * _SLACK))
    is_whole = ideal.denominator == 1
    error = Rounding(abs(ideal.numerator), low, high, is_whole and drift < 0, is_whole and drift > 0)
    return _bounded(Ratio(ideal.numerator, ideal.denominator, error=error))


def combine(check: CheckAndConvert, operator: str, a: Ratio, b: Ratio, dtype: DType) -> Ratio | None:
    """`a operator b`, rounded to `dtype`."""
    unrounded: Ratio | None = None
    match operator:
        case "+":
            unrounded = _sum(check, a, b)
        case "-":
            unrounded = _sum(check, a, negated(b))
        case "*":
            unrounded = _product(check, a, b, dtype)
        case "/":
            unrounded = _quotient(check, a, b, dtype)
        case "min" | "max":
            unrounded = _extreme(check, minimum if operator == "min" else maximum, a, b)
        case "**" if b.exact and b[:2] == (2, 1):
            unrounded = _product(check, a, a, dtype)
    return unrounded and rounded(check, unrounded, dtype)


def transform(check: CheckAndConvert, operator: str, a: Ratio) -> Ratio | None:
    top, bottom = a.numerator, a.denominator
    whole: Dim | None = None
    match operator:
        case "neg":
            return negated(a)
        case "abs":
            error = a.error and _on_either_side(a.error)
            return a._replace(numerator=maximum(top, -top), error=error)
        case "floor" if not a.may_fall_short:
            whole = top // bottom
        case "ceil" if not a.may_exceed:
            whole = ceildiv(top, bottom)
        case "trunc" if not a.may_fall_short and not a.may_exceed:
            whole = truncated_quotient(check, top, bottom)
        case "round":
            return _nearest(check, a)
    return None if whole is None else Ratio(whole, 1, a.provided, narrowest=a.narrowest)


def square_root(check: CheckAndConvert, a: Ratio, dtype: DType) -> Ratio | None:
    """Of a whole number. A root that is not whole is known only to lie between two that are, and counts as halfway."""
    if not is_tracked(dtype) or not _is_whole(a) or not check.prove_or_assume(a.numerator >= 0):
        return None
    square, root = a.numerator, floor_sqrt(a.numerator)
    result = Ratio(root, 1, a.provided, narrowest=_narrowest(dtype, a.narrowest))
    if not check.proves(is_square := eq(root * root, square)):
        halves = 2 * root + select(is_square, 0, 1)
        result = result._replace(numerator=halves, denominator=2, error=Rounding(1, -1, 1, False, False))
    # Up to here, such a root is more than a unit in the last place from both. A power may err by that much.
    return _provided(result, square <= exact_up_to(dtype) // 4)


def negated(a: Ratio) -> Ratio:
    error = a.error and a.error._replace(
        low=-a.error.high, high=-a.error.low, may_fall_short=a.may_exceed, may_exceed=a.may_fall_short
    )
    return a._replace(numerator=-a.numerator, error=error)


def converted(check: CheckAndConvert, a: Ratio, source: DType, dtype: DType) -> Ratio | None:
    """A float of `source` as one of `dtype`."""
    return a if dtype.bits > source.bits else rounded(check, a, dtype)


def rounded(check: CheckAndConvert, a: Ratio, dtype: DType) -> Ratio | None:
    """The float of `dtype` that is nearest to `a`."""
    if not is_tracked(dtype):
        return None
    a = _reduced(a)._replace(narrowest=_narrowest(dtype, a.narrowest))
    if (whole := _whole_value(check, a)) is not None:
        a = a._replace(numerator=whole, denominator=1, error=None)
    top, bottom = a.numerator, a.denominator
    # Below its normal range a float has fewer bits.
    is_normal = bottom <= (1 << 14 if dtype is dtypes.float16 else 1 << 64 if isinstance(bottom, int) else EXACT_UP_TO)
    if a.exact and _is_power_of_two(bottom):
        return _provided(a, is_normal, _at_most(top, exact_up_to(dtype)))
    error = _error(check, a)
    step = _SLACK * (1 + error.worst) / ((1 << _SIGNIFICANT_BITS[dtype]) + 1)
    error = error._replace(low=error.low - step, high=error.high + step)
    return _provided(a._replace(error=error), is_normal, error.magnitude <= min(_room(error), exact_up_to(dtype)))


def rely_on(check: CheckAndConvert, a: Ratio) -> bool:
    """Assume the sizes for which `a` is right, unless that cannot be done. A note says if real ones may exceed them."""
    if not check.assume_small(a.provided):
        return False
    if a.narrowest is not None and not check.proves(a.provided):
        message = f"a size is computed in {a.narrowest}, which rounds whole numbers above {exact_up_to(a.narrowest)}"
        # It names no operand, so that the nodes of one conversion are shown as one finding.
        note = Diagnostic("size-rounds", message, help="keep the nodes that compute sizes in float32 or in integers")
        if note not in check.diagnostics:
            check.diagnostics.append(note)
    return True


def floor(check: CheckAndConvert, a: Ratio | None) -> Dim | None:
    return a.numerator // a.denominator if a and not a.may_fall_short and rely_on(check, a) else None


def ceil(check: CheckAndConvert, a: Ratio | None) -> Dim | None:
    return ceildiv(a.numerator, a.denominator) if a and not a.may_exceed and rely_on(check, a) else None


def truncate(check: CheckAndConvert, a: Ratio) -> Dim | None:
    """The integer that `a` converts to."""
    if a.may_fall_short and not check.proves(a.numerator <= 0):
        return None
    if a.may_exceed and not check.proves(a.numerator >= 0):
        return None
    return truncated_quotient(check, a.numerator, a.denominator) if rely_on(check, a) else None


def compare(check: CheckAndConvert, relation: str, a: Ratio, b: Ratio) -> Cond | None:
    """When `a relation b` holds of the floats, or None if rounding could decide that."""
    gap = a if b.exact and b.numerator == 0 and b.provided is True else _bounded(_reduced(_sum(check, a, negated(b))))
    if gap is None or relation not in RELATIONS:
        return None
    if gap.error is not None and gap.error.magnitude != gap.numerator:  # if it is, a gap of 0 has no error
        is_open_below = gap.may_fall_short and relation not in (">", "<=")
        is_open_above = gap.may_exceed and relation not in ("<", ">=")
        if (is_open_below or is_open_above) and not check.proves(ne(gap.numerator, 0)):
            return None
    return RELATIONS[relation](gap.numerator, 0) if rely_on(check, gap) else None


# The operations before their rounding. The flags of such a result hold once it is rounded.


def _sum(check: CheckAndConvert, a: Ratio, b: Ratio) -> Ratio:
    over_a, over_b, bottom = _common_denominator(a, b)
    result = _made_from(a.numerator * over_a + b.numerator * over_b, bottom, a, b)
    if a.exact and b.exact:
        return result
    left, right = _error(check, a), _error(check, b)
    low, high = min(left.low, right.low), max(left.high, right.high)
    sides = low < 0, high > 0, True
    for term, other in ((left, b), (right, a)):
        if _is_whole(other) or (other.exact and term.covers_halves):
            sides = term.may_fall_short, term.may_exceed, term.covers_halves
    return result._replace(error=Rounding(left.magnitude * over_a + right.magnitude * over_b, low, high, *sides))


def _extreme(check: CheckAndConvert, choose: Callable[[Dim, Dim], Dim], a: Ratio, b: Ratio) -> Ratio:
    over_a, over_b, bottom = _common_denominator(a, b)
    result = _made_from(choose(a.numerator * over_a, b.numerator * over_b), bottom, a, b)
    if a.exact and b.exact:
        return result
    left, right = _error(check, a), _error(check, b)
    magnitude = maximum(left.magnitude * over_a, right.magnitude * over_b)
    sides = a.may_fall_short or b.may_fall_short, a.may_exceed or b.may_exceed
    low, high = min(left.low, right.low, 0), max(left.high, right.high, 0)
    error = Rounding(magnitude, low, high, *sides, left.covers_halves and right.covers_halves)
    return result._replace(error=error)


def _product(check: CheckAndConvert, a: Ratio, b: Ratio, dtype: DType) -> Ratio:
    result = _made_from(a.numerator * b.numerator, a.denominator * b.denominator, a, b)
    if a.exact and b.exact:
        return result
    left, right = _error(check, a), _error(check, b)
    is_relative = left.magnitude == a.numerator and right.magnitude == b.numerator
    factors = (left, right) if is_relative else (_on_either_side(left), _on_either_side(right))
    low = factors[0].low + factors[1].low + factors[0].low * factors[1].low
    high = factors[0].high + factors[1].high + factors[0].high * factors[1].high
    if not is_relative:
        low = -high
    # A runtime may leave out the roundings of a 16-bit dtype, so they are not counted on to take an error away.
    absorbed = 2.0 ** -(_SIGNIFICANT_BITS[dtype] + 1) / _SLACK if is_relative and dtype.bits >= 32 else 0
    sides = low < -absorbed, high > absorbed, True
    for factor, scale in ((left, b), (right, a)):
        # Such a product is whole only where the other factor is whole, or is a binary fraction.
        if scale.exact and (scale.numerator == 1 or (factor.covers_halves and _is_power_of_two(scale.numerator))):
            sides = factor.may_fall_short, factor.may_exceed, factor.covers_halves
    return result._replace(error=Rounding(left.magnitude * right.magnitude, low, high, *sides))


def _quotient(check: CheckAndConvert, a: Ratio, b: Ratio, dtype: DType) -> Ratio | None:
    if isinstance(b.numerator, int) and b.numerator < 0:
        a, b = negated(a), negated(b)
    if (b.error and b.error.magnitude != b.numerator) or not _is_positive(check, b.numerator):
        return None
    error = b.error
    if error is not None:
        low, high = (-drift / (1 + drift) for drift in (error.high, error.low))
        error = Rounding(b.denominator, low, high, True, True)
    return _product(check, a, b._replace(numerator=b.denominator, denominator=b.numerator, error=error), dtype)


def _is_positive(check: CheckAndConvert, divisor: Dim) -> bool:
    """Of `max(h, w)`, it is assumed that `h + w` is."""
    if check.prove_or_assume(divisor >= 1):
        return True
    has_elements = total(symbol.dim for symbol in symbols_of(divisor)) >= 1
    return check.supposing(has_elements).proves(divisor >= 1) and check.prove_or_assume(has_elements)


def _nearest(check: CheckAndConvert, a: Ratio) -> Ratio | None:
    """Halves go to the even neighbour."""
    if _is_whole(a):
        return a
    shifted = _bounded(_reduced(_sum(check, a, Ratio(1, 2))))
    if shifted is None or shifted.may_fall_short or shifted.may_exceed:
        return None
    top, bottom = shifted.numerator, shifted.denominator
    above = top // bottom
    is_tie_below_odd = not _is_never_whole(top, bottom) and eq(top % (2 * bottom), bottom)
    return Ratio(select(is_tie_below_odd, above - 1, above), 1, shifted.provided, narrowest=a.narrowest)


def _common_denominator(a: Ratio, b: Ratio) -> tuple[Dim, Dim, Dim]:
    """What to multiply each numerator by, and the denominator."""
    if a.denominator == b.denominator:
        return 1, 1, a.denominator
    return b.denominator, a.denominator, a.denominator * b.denominator


def _made_from(top: Dim, bottom: Dim, a: Ratio, b: Ratio) -> Ratio:
    return Ratio(top, bottom, all_of(a.provided, b.provided), narrowest=_narrowest(a.narrowest, b.narrowest))


def _reduced(a: Ratio) -> Ratio:
    """In lower terms, and without the errors that its ideal value rules out."""
    parts = [a.numerator, a.denominator, *([a.error.magnitude] if a.error else [])]
    for factor in (exact_quotient(a.denominator, _content(a.denominator)), gcd(*map(_content, parts))):
        quotients = [exact_quotient(part, factor) for part in parts] if factor and factor != 1 else [None]
        if None not in quotients:
            parts = [quotient for quotient in quotients if quotient is not None]
    top, bottom = parts[:2]
    error = a.error and a.error._replace(magnitude=parts[2])
    if error is not None and (error.may_fall_short or error.may_exceed) and _is_never_whole(top, bottom):
        error = error._replace(may_fall_short=False, may_exceed=False, covers_halves=False)
    return a._replace(numerator=top, denominator=bottom, error=error)


def _whole_value(check: CheckAndConvert, a: Ratio) -> Dim | None:
    """The ideal value, if it is always whole and the float does not miss it."""
    top, bottom = a.numerator, a.denominator
    if a.may_fall_short or a.may_exceed:
        return None
    whole = exact_quotient(top, bottom)
    if whole is None and isinstance(bottom, int) and check.proves(eq(top % bottom, 0)):
        return top // bottom
    return whole


def _content(dim: Dim) -> int:
    return gcd(*terms_of(dim).values())


def _is_never_whole(top: Dim, bottom: Dim) -> bool:
    """As `(10 * n + 1) / 10` is not."""
    terms = terms_of(top)
    step = gcd(_content(bottom), *(coefficient for monomial, coefficient in terms.items() if monomial))
    return terms.get((), 0) % step != 0


def _is_power_of_two(dim: Dim) -> bool:
    return isinstance(dim, int) and dim > 0 and dim.bit_count() == 1


def _is_whole(a: Ratio) -> bool:
    return a.exact and a.denominator == 1


def _error(check: CheckAndConvert, a: Ratio) -> Rounding:
    if a.error is not None:
        return a.error
    top = a.numerator
    return Rounding(top if check.proves(top >= 0) else maximum(top, -top), 0, 0, False, False, covers_halves=True)


def _on_either_side(error: Rounding) -> Rounding:
    is_off = error.may_fall_short or error.may_exceed
    return Rounding(error.magnitude, -error.worst, error.worst, is_off, is_off, error.covers_halves)


def _room(error: Rounding) -> int:
    """The greatest power of two that the magnitude may be, for the error to stay below `1 / denominator`."""
    return EXACT_UP_TO if not error.worst else int(min(2.0 ** -frexp(error.worst * _SLACK)[1], EXACT_UP_TO))


def _bounded(a: Ratio) -> Ratio | None:
    return a if a.error is None else _provided(a, a.error.magnitude <= _room(a.error))


def _provided(a: Ratio, *limits: Cond) -> Ratio | None:
    provided = all_of(a.provided, *limits)
    return None if provided is False else a._replace(provided=provided)


def _at_most(dim: Dim, limit: int) -> Cond:
    return all_of(dim <= limit, dim >= -limit)


def _narrowest(*among: DType | None) -> DType | None:
    narrow = [dtype for dtype in among if dtype is not None and dtype.bits < 32]
    return min(narrow, key=_SIGNIFICANT_BITS.__getitem__, default=None)
