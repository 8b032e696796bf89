"""How a rule requires floats to be finite, positive, or in a range."""

from __future__ import annotations

from collections.abc import Callable
from math import isfinite
from typing import Any, TypeAlias

from ...abstract import AbstractTensor, Cond, Element, Ratio, all_of, implies
from ...checks import At, CheckAndConvert
from .ratios import rely_on

# Whether `top / bottom` is allowed, for a positive `bottom`. The allowed numbers must form one interval, with ends
# that are whole or infinite: only then do bounds settle it, and rounding cannot.
Allows: TypeAlias = Callable[[Any, Any], Cond]


def require_floats(check: CheckAndConvert, x: AbstractTensor, allows: Allows, needs: str) -> None:
    """Require every element of a float tensor to be allowed, and so not NaN. What is not known is skipped."""
    check.accounts_for(x)
    if x.rank is not None and 0 in x.shape.dims:
        return
    if x.extent is not None:
        _require_extent(check, x, allows, needs)
        return
    outcomes = [_outcome(check, item, allows) for item in x.elements or (None,)]
    for index, (item, holds) in enumerate(zip(x.elements or (), outcomes, strict=False)):
        got, at = item if isinstance(item, float) else None, [At(x, index, "element")]
        if holds is not None and not check.require(holds, "invalid-value", "{}", needs, got=got, at=at):
            return
    if None in outcomes:
        check.skip("{}", needs, on=[x])


def _require_extent(check: CheckAndConvert, x: AbstractTensor, allows: Allows, needs: str) -> None:
    assert x.extent is not None
    low, high = (_outcome(check, end, allows) for end in x.extent[:2])
    if low is None or high is None:
        check.skip("{}", needs, on=[x])
    elif x.extent.attained and x.rank is not None:
        check.require(check.unless_empty(x.shape, all_of(low, high)), "invalid-value", "{}", needs, at=[At(x)])
    elif not check.prove_or_assume(all_of(low, high)):
        check.skip("{}", needs, on=[x])


def _outcome(check: CheckAndConvert, item: Element, allows: Allows) -> Cond | None:
    if isinstance(item, Ratio):
        top, bottom = item.numerator, item.denominator
        holds = allows(top, bottom)
        # A float that may miss a whole ideal value is judged only where a step to that side changes nothing.
        steps = [step for step, may in ((-1, item.may_fall_short), (1, item.may_exceed)) if may]
        beside = [allows(2 * top + step, 2 * bottom) for step in steps]
        is_settled = all(check.proves(all_of(implies(holds, other), implies(other, holds))) for other in beside)
        return holds if is_settled and rely_on(check, item) else None
    return None if item is None else allows(item, 1)


def require_finite(check: CheckAndConvert, x: AbstractTensor, needs: str) -> None:
    require_floats(check, x, lambda top, bottom: not isinstance(top, float) or isfinite(top), needs)


def require_shares(check: CheckAndConvert, x: AbstractTensor, needs: str) -> None:
    """Require every element in [0, 1]."""
    require_floats(check, x, lambda top, bottom: all_of(top >= 0, top <= bottom), needs)
