"""Carries the freed sizes through a Reshape.

At the exported sizes, each axis covers a stretch of the flat order: from the product of the sizes before it, to that
product times its own size. A freed size belongs to the entry of the target whose stretch holds its own. That leaves a
choice in two cases: a size of 1 covers nothing, and a size that is split may vary in any one of its parts.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from math import prod
from typing import NamedTuple

from ..abstract import Dim, Expr, exact_quotient, product, symbols_of
from .choices import ConflictError
from .layouts import Factor, Layout, merged, size_of
from .step import Step, listed


class _Stretch(NamedTuple):
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end // self.start

    def holds(self, part: _Stretch) -> bool:
        return part.start % self.start == 0 and part.end % part.start == 0 and self.end % part.end == 0


class _Part(NamedTuple):
    """A factor that varies, and where it lies."""

    stretch: _Stretch
    factor: Factor
    axis: int


def mend_reshape(step: Step) -> None:
    sizes, old, target = step.sizes, step.dims(0), step.integers(1)
    if target is None or not any(map(sizes.varies, old)):
        return
    if not step.attribute("allowzero"):
        target = [old[axis] if entry == 0 and axis < len(old) else entry for axis, entry in enumerate(target)]
    if not all(map(sizes.has_value, (*old, *target))) or not sizes.value(product(old)):
        return
    exported = _exported_target(step, target)
    entries = _stretches([sizes.value(dim) for dim in exported])
    placed = [_placed(step, part, target, entries) for part in _varying_parts(step)]
    parts = [part for part in placed if part is not None]
    new = list(target)
    for axis, dim in enumerate(exported):
        own = product(size_of(part.factor) for part in parts if part.axis == axis)
        if not sizes.freed_in(own) <= sizes.freed_in(target[axis]):
            new[axis] = _with_size(step, dim, own)
    step.layouts = {
        part.axis: _layout(entries[part.axis], [each for each in parts if each.axis == part.axis]) for part in parts
    }
    if any(entry not in (-1, dim) for entry, dim in zip(target, new, strict=True)):
        _write_target(step, [exported[axis] if dim == -1 else dim for axis, dim in enumerate(new)])


def _exported_target(step: Step, target: Sequence[Dim]) -> list[Dim]:
    """The result's shape at the exported sizes."""
    dims = [step.sizes.as_exported(entry) for entry in target]
    if -1 in dims:
        whole = step.sizes.as_exported(product(step.dims(0)))
        dims[dims.index(-1)] = whole // -product(dims)
    return dims


def _stretches(sizes: Sequence[int]) -> list[_Stretch]:
    return [_Stretch(prod(sizes[:axis]), prod(sizes[: axis + 1])) for axis in range(len(sizes))]


def _varying_parts(step: Step) -> Iterator[_Part]:
    start = 1
    for axis in range(len(step.dims(0))):
        for factor in step.draft.layout(step.inputs[0], axis):
            end = start * step.sizes.value(size_of(factor))
            if step.sizes.varies(size_of(factor)):
                yield _Part(_Stretch(start, end), factor, axis)
            start = end


def _placed(step: Step, part: _Part, target: Sequence[Dim], entries: Sequence[_Stretch]) -> _Part | None:
    """The part of the result that varies with a part of the input."""
    dim = size_of(part.factor)
    options = _merges(step, part, entries) if part.stretch.size == 1 else _splits(step, part, entries)
    stated = [each for each in options if step.sizes.freed_in(dim) <= symbols_of(target[each.axis])]
    if stated:
        return stated[0]
    if not options:
        if step.sizes.freed_in(dim) <= symbols_of(product(target)):
            return None  # the target follows the size by itself
        raise ConflictError(f"the shape {listed(target)} cuts across {dim}, so no entry stands for it")
    left_over = [each for each in options if target[each.axis] == -1 and part.stretch.size > 1]
    axes = [each.axis for each in left_over or options]
    axis = step.choose(f"which entry of {listed(target)} follows {dim}", dim, axes, [each.axis for each in options])
    return next(each for each in options if each.axis == axis)


def _splits(step: Step, part: _Part, entries: Sequence[_Stretch]) -> list[_Part]:
    """Each piece of the part that lies in one entry, as the only piece that varies."""
    dim, whole, found = size_of(part.factor), part.stretch, []
    for axis, entry in enumerate(entries):
        piece = _Stretch(max(whole.start, entry.start), min(whole.end, entry.end))
        if piece.start < piece.end and entry.holds(piece) and whole.holds(piece):
            if piece == whole:
                return [part._replace(axis=axis)]
            found.append(_Part(piece, dim // (whole.size // piece.size), axis))
    # If several sizes were merged in an unknown order, nothing says which piece has which.
    return found if len(step.sizes.freed_in(dim)) == 1 else []


def _merges(step: Step, part: _Part, entries: Sequence[_Stretch]) -> list[_Part]:
    """The entries that may have taken in a size of 1, the likeliest first."""
    at, before = part.stretch.start, _stretches([step.sizes.value(dim) for dim in step.dims(0)])
    touching = [axis for axis, entry in enumerate(entries) if entry.holds(part.stretch)]
    ones = [axis for axis in touching if entries[axis].size == 1]
    wider = [axis for axis in touching if entries[axis].size > 1]
    # In a row of ones, each axis has the entry at its own place in the row.
    place = min(sum(each == part.stretch for each in before[: part.axis]), max(len(ones) - 1, 0))
    # A batch is mostly merged as the outer factor, unless the axis after it is kept as it was.
    is_next_kept = bool(wider) and entries[wider[-1]] in before and entries[wider[-1]] != before[part.axis]
    is_last_of_its_axis = before[part.axis].start < at == before[part.axis].end
    if not is_next_kept and not is_last_of_its_axis:
        wider.reverse()
    return [part._replace(axis=axis) for axis in (*ones[place:], *ones[:place], *wider)]


def _with_size(step: Step, exported: Dim, varying: Dim) -> Dim:
    rest = exact_quotient(exported, step.sizes.as_exported(varying))
    if rest is None:
        raise ConflictError(f"an entry of the shape is {exported}, which does not hold {varying}")
    return rest * varying


def _layout(entry: _Stretch, parts: Sequence[_Part]) -> Layout:
    factors: list[Factor] = []
    reached = entry.start
    for part in parts:
        factors += [part.stretch.start // reached, part.factor]
        reached = part.stretch.end
    return merged([*factors, entry.end // reached])


def _write_target(step: Step, new: Sequence[Dim]) -> None:
    """Write the shape with 0 and -1 where they will do, since a constant costs no nodes."""
    old = step.dims(0)
    target = [0 if isinstance(dim, Expr) and old[axis : axis + 1] == (dim,) else dim for axis, dim in enumerate(new)]
    computed = [axis for axis, dim in enumerate(target) if isinstance(dim, Expr)]
    # Where a size is split, a -1 would also take sizes that do not divide evenly.
    if len(computed) == 1 and product(new) == product(old):
        target[computed[0]] = -1
    step.set_integers(1, "shape", target, shown=new)
    if step.attribute("allowzero"):
        step.set_attribute("allowzero", None)


def flatten(step: Step) -> None:
    rank = len(step.dims(0))
    axes = [step.draft.layout(step.inputs[0], axis) for axis in range(rank)]
    cut = step.attribute("axis", 1)
    step.layouts = {0: merged(chain(*axes[:cut])), 1: merged(chain(*axes[cut:]))}
