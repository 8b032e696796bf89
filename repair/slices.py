"""Positions on an axis that varies: the bounds of Slice, the cuts of Split, and a single index of Gather."""

from __future__ import annotations

from itertools import accumulate, pairwise

from ..abstract import Dim
from .choices import ConflictError
from .layouts import boundaries
from .step import Step, listed

_TO_THE_END = (1 << 63) - 1
_FEWEST_WITH_A_LAST = 4  # on a shorter axis, the last position is as likely to be counted from the start


def position(step: Step, subject: str, axis: int, written: Dim) -> Dim:
    """What a position on an axis of the first operand stands for. A negative result counts from the end."""
    sizes, dim = step.sizes, step.dims(0)[axis]
    length = sizes.as_exported(dim)
    if not isinstance(written, int) or not isinstance(length, int):
        return written
    if written == -length - 1 and sizes.varies(dim):  # where a flip ends
        return step.follow_whole_axis(subject, dim, -dim - 1, written)
    if written == 0 or abs(written) > length:
        return written
    same_sign = 1 if written > 0 else -1
    known = [same_sign * each for each in step.known_sizes(abs(written))]
    if not sizes.varies(dim):  # a table that is cut to the length of a sequence
        known = [each for each in known if not sizes.has_batch(each)][:2]
        return step.choose(subject, known[0], [written], known) if known and abs(written) > 1 else written
    known = [each for each in known if sizes.freed_in(each) <= sizes.freed_in(dim) and each != same_sign * dim][:2]
    if abs(written) == length:
        return step.follow_whole_axis(subject, dim, dim if written > 0 else 0, written)
    index = written % length
    cuts = boundaries(step.draft.layout(step.inputs[0], axis))
    if at_cut := [_plainest(cut, dim) for cut in cuts if sizes.as_exported(cut) == index]:
        return step.choose(subject, dim, at_cut[:1], [written])
    mirrored = written - same_sign * length
    halved = [dim // 2] if 2 * index == length else []
    if 2 * abs(written) < length or (abs(written) == 1 and sizes.varies_otherwise(dim) and length > 2):
        return step.choose(subject, dim, [written], [*known, mirrored])
    if written == length - 1 and length >= _FEWEST_WITH_A_LAST and not known:
        return step.choose(subject, dim, [mirrored], [written])
    likely = known[:1] if known and written > 0 else [*known[:1], *halved, mirrored, written]
    return step.choose(subject, dim, likely, [*known, *halved, mirrored, written])


def _plainest(cut: Dim, dim: Dim) -> Dim:
    return cut - dim if isinstance(cut - dim, int) else cut


def mend_slice(step: Step) -> None:
    dims, starts, ends = step.dims(0), step.integers(1, "starts"), step.integers(2, "ends")
    axes = step.integers(3, "axes") if step.has_input(3) or step.attribute("axes") else list(range(len(starts or ())))
    if not dims or starts is None or ends is None or axes is None:
        return
    for operand, what, bounds in ((1, "starts", starts), (2, "ends", ends)):
        new = list(bounds)
        for entry, axis in enumerate(axes):
            if isinstance(axis, int):
                new[entry] = position(step, f"entry {entry} of the {what}", axis % len(dims), bounds[entry])
        if step.has_input(operand):
            step.set_integers(operand, what, new)
        elif new != bounds:
            _set_attribute(
                step,
                what,
                bounds,
                [_TO_THE_END if each in dims and each != bounds[i] else each for i, each in enumerate(new)],
            )


def _set_attribute(step: Step, what: str, old: list[Dim], new: list[Dim]) -> None:
    if not all(isinstance(each, int) for each in new):
        advice = "convert the model to opset 13 or a newer one first"
        raise ConflictError(f"`{what}` would be {listed(new)}, but in this opset it is an attribute", advice)
    step.set_attribute(what, new)
    step.note(f"{what} {listed(old)} -> {listed(new)}")


def mend_split(step: Step) -> None:
    dims, lengths = step.dims(0), step.integers(1, "split")
    if not dims or not lengths or any(map(step.sizes.varies, lengths)):
        return
    axis = step.attribute("axis", 0) % len(dims)
    if not step.sizes.varies(dim := dims[axis]):
        return
    cuts = [position(step, f"cut {number}", axis, cut) for number, cut in enumerate(accumulate(lengths[:-1]))]
    cuts = [dim + cut if step.draft.scope.facts.proves(cut < 0) else cut for cut in cuts]
    new = [end - start for start, end in pairwise([0, *cuts, dim])]
    if step.has_input(1):
        step.set_integers(1, "split", new)
    elif len(set(new)) == 1:
        step.set_attribute("split", None)
        step.note(f"split {listed(lengths)} -> {len(new)} equal parts")
    else:
        _set_attribute(step, "split", lengths, new)
