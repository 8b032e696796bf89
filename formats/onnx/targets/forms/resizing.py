"""The axes that Resize can interpolate along, and the scales that it overlooks."""

from __future__ import annotations

from itertools import repeat
from math import ceil, prod

from .....abstract import AbstractTensor, Cond, Dim, Element, Ratio, all_of, any_of, eq
from .....checks import AbortRule, At, CheckAndConvert
from .....primitives.nn.resizing import Resize
from .....primitives.propagation import ratios
from ..departures import leniency, refusal
from ..kernels import Use

_ADVICE = "resize the other axes in a node of their own, after a Transpose or a Reshape"


@refusal("interpolating-every-axis", "Resize Upsample", _ADVICE)
def linear_in_space(check: CheckAndConvert, use: Use) -> None:
    x = use.tensor(0)
    if _resize_of(use).mode != "linear" or x.ndim in (2, 3):
        return
    if _has_rank(check, x, "linear", (4, 5), "2 to 5"):
        channels_last = x.ndim == 4 and _keeps(check, use, 0, 3)
        needs = "to keep the batch and the channels in linear mode"
        check.require(any_of(_keeps(check, use, 0, 1), channels_last), "target-run", needs, at=[At(x)])


@refusal("cubic-of-other-axes", "Resize", _ADVICE)
def cubic_in_a_plane(check: CheckAndConvert, use: Use) -> None:
    resize, x = _resize_of(use), use.tensor(0)
    if resize.mode != "cubic" or x.ndim == 2:
        return
    if _has_rank(check, x, "cubic", (4,), "2 or 4"):
        enlarges = resize.antialias or all_of(*(_scale_is(check, use, axis, ">=") for axis in (1, 2)))
        allowed = any_of(_keeps(check, use, 0, 1), all_of(_keeps(check, use, 0, 3), enlarges))
        check.require(allowed, "target-run", "to keep the first two axes in cubic mode", at=[At(x)])


@refusal("cubic-of-channels-last", "Resize", "transpose the channels to axis 1 first")
def cubic_with_channels_first(check: CheckAndConvert, use: Use) -> None:
    resize, x = _resize_of(use), use.tensor(0)
    if resize.mode == "cubic" and x.ndim == 4 and not resize.antialias:
        check.require(_keeps(check, use, 0, 1), "target-run", "to keep the first two axes in cubic mode", at=[At(x)])


@leniency("nothing-to-compute", "Resize Upsample", "dim-mismatch")
def scales_to_nothing(use: Use) -> Cond:
    """It objects to more scales than axes only if the result has elements."""
    x, scales = use.tensor(0), _scales_of(use)
    if scales is None or _resize_of(use).axes:
        return False
    if x.rank is None:
        return True
    if scales.shape.static is None or prod(scales.shape.static) <= x.rank:
        return False
    return any_of(*map(_may_vanish, x.shape, scales.elements or repeat(None)))


def _may_vanish(size: Dim, scale: Element) -> Cond:
    if not isinstance(scale, float):
        return True  # it is not known
    return scale > 0 and size < ceil(1 / scale)


def _scales_of(use: Use) -> AbstractTensor | None:
    """None for a node that is given sizes."""
    scales = next(iter(use.operation.abstract_operands(use.inputs)[2:]), None)
    return scales if isinstance(scales, AbstractTensor) and scales.shape.static != (0,) else None


def _resize_of(use: Use) -> Resize:
    resize = use.operation.action
    if not isinstance(resize, Resize):  # a plugin has replaced the rule
        raise AbortRule
    return resize


def _has_rank(check: CheckAndConvert, x: AbstractTensor, mode: str, ranks: tuple[int, ...], wanted: str) -> bool:
    needs = "a rank of {} in {} mode", wanted, mode
    return check.require(x.ndim in ranks, "target-run", *needs, got=x.ndim, at=[At(x, None, "rank")])


def _keeps(check: CheckAndConvert, use: Use, *axes: int) -> Cond:
    return all_of(*(_scale_is(check, use, axis, "==") for axis in axes))


def _scale_is(check: CheckAndConvert, use: Use, axis: int, relation: str) -> Cond:
    """How the scale of an axis compares with 1. If that is not known, it is listed as not checked."""
    x, resize = use.tensor(0), _resize_of(use)
    axes = [each % x.ndim for each in resize.axes] or list(range(x.ndim))
    if axis not in axes:
        return True
    if (scales := _scales_of(use)) is None:
        before, after = x.shape[axis], use.result.shape[axis]
        return eq(after, before) if relation == "==" else after >= before
    scale = ratios.as_ratio(scales.elements[axes.index(axis)], scales.dtype) if scales.elements else None
    holds = scale and ratios.compare(check, relation, scale, Ratio(1, 1))
    if holds is None:
        check.skip("a scale of 1 for the batch and the channels", on=[scales])
    return True if holds is None else holds
