"""Operands that give the size of an axis outright: those of Expand, Tile, Resize, Range and the like."""

from __future__ import annotations

from collections.abc import Sequence

from ..abstract import Dim
from ..primitives.nn.pooling import Pooling
from . import arithmetic
from .choices import ConflictError
from .layouts import joined, merged
from .step import Step, listed

_MAX_CANDIDATES = 3


def _new_axis(step: Step, subject: str, count: Dim, from_end: int, beside: Sequence[Dim]) -> Dim:
    """The size of an axis that the node makes out of nothing. `beside` are the result's other sizes."""
    if not isinstance(count, int) or count < 2:  # a batch of 1 is added where a node needs it
        return count
    sizes, draft = step.sizes, step.draft
    has_batch = any(map(sizes.has_batch, beside))
    known = [dim for dim in step.known_sizes(count) if not (has_batch and sizes.has_batch(dim))]
    known = sorted(known, key=lambda dim: (not _is_at(step, dim, from_end), dim in beside))[:_MAX_CANDIDATES]
    if not known:
        return count
    about = next(filter(sizes.varies_otherwise, known), known[0])
    # What is made of constants alone is mended where it is used, unless a later node shows that it cannot be.
    if all(map(draft.is_constant, filter(None, step.inputs))):
        return step.choose(subject, about, [count], known)
    in_place = [dim for dim in known if _is_at(step, dim, from_end)][:1]
    return step.choose(subject, about, [*in_place, count] if in_place else [count, known[0]], known)


def _is_at(step: Step, dim: Dim, from_end: int) -> bool:
    name, axis = step.draft.homes[dim]
    return axis - len(step.draft.dims(name)) == from_end


def mend_expand(step: Step) -> None:
    target, old = step.integers(1), step.dims(0)
    if target is None:
        return
    aligned = (*[1] * len(target), *old)[len(old) :]
    new = [
        1 if isinstance(entry, int) and step.sizes.varies(dim) else entry
        for entry, dim in zip(target, aligned, strict=True)
    ]
    for axis, dim in enumerate(aligned):
        if dim == 1:
            new[axis] = _new_axis(step, f"entry {axis} of the shape", new[axis], axis - len(new), [*old, *new])
    step.set_integers(1, "shape", new)


def mend_constant_of_shape(step: Step) -> None:
    if (dims := step.integers(0)) is not None:
        for axis, dim in enumerate(dims):
            dims[axis] = _new_axis(step, f"entry {axis} of the shape", dim, axis - len(dims), dims)
        step.set_integers(0, "shape", dims)


def mend_affine_grid(step: Step) -> None:
    if (dims := step.integers(1)) is not None:
        for axis in range(2, len(dims)):
            dims[axis] = _new_axis(step, f"entry {axis} of the size", dims[axis], axis - len(dims), dims)
        step.set_integers(1, "size", dims)


def mend_lengths(step: Step) -> None:
    """A length for each sample that is the whole time axis."""
    reverses = step.proto.op_type == "ReverseSequence"
    position, axis = (1, step.attribute("time_axis", 0)) if reverses else (4, step.attribute("layout", 0))
    lengths = step.integers(position) if step.has_input(position) and step.dims(0) else None
    if lengths and step.sizes.varies(time := step.dims(0)[axis]) and set(lengths) == {step.sizes.as_exported(time)}:
        whole = arithmetic.expanded(step.draft, arithmetic.size(step.draft, time), [step.dims(0)[1 - axis]])
        step.set_input(position, arithmetic.cast(step.draft, whole, step.tensor(position).dtype))
        step.note(f"lengths {listed(lengths)} -> {time} for each sample")


def mend_range(step: Step) -> None:
    start, limit, delta = (step.integers(position) for position in range(3))
    if start == [0] and limit and delta == [1]:
        step.set_integers(1, "limit", [_new_axis(step, "the limit", limit[0], -1, ())])


def mend_tile(step: Step) -> None:
    repeats, old = step.integers(1), step.dims(0)
    if repeats is None or len(repeats) != len(old):
        return
    for axis, count in enumerate(repeats):
        repeats[axis] = _new_axis(step, f"entry {axis} of the repeats", count, axis - len(old), [*old, *repeats])
    step.set_integers(1, "repeats", repeats)
    step.layouts = {
        axis: merged((count, *step.draft.layout(step.inputs[0], axis))) for axis, count in enumerate(repeats)
    }


def mend_top_k(step: Step) -> None:
    """A `k` that is the whole axis is a sort."""
    k, dims = step.integers(1), step.dims(0)
    if k and dims and k[0] == step.sizes.as_exported(dim := dims[step.attribute("axis", -1)]):
        step.set_integers(1, "k", [step.follow_whole_axis("k", dim, dim, k[0])])


def mend_resize(step: Step) -> None:
    target, old = step.integers(3), step.dims(0)
    if not target or not old:
        return
    axes = [axis % len(old) for axis in step.attribute("axes", range(len(old)))]
    step.set_integers(3, "sizes", [_resized(step, axis, size) for axis, size in zip(axes, target, strict=True)])


def _resized(step: Step, axis: int, size: Dim) -> Dim:
    """An exporter writes `sizes` where the source gave them, which mostly are those of another tensor."""
    sizes, rank, dim = step.sizes, len(step.dims(0)), step.dims(0)[axis]
    subject = f"the size of axis {axis}"
    if not isinstance(size, int):
        return size
    if sizes.as_exported(dim) == size:
        if not sizes.varies_otherwise(dim):
            return dim
        if step.inputs[0] in step.draft.graph.inputs:
            raise ConflictError(f"it resizes an input to the {size} that it had, which may be a fixed size or {dim}")
        return step.follow_whole_axis(subject, dim, dim, size)
    known = [each for each in step.known_sizes(size) if not sizes.has_batch(each)]
    if not sizes.varies(dim):
        known = [each for each in known if _is_at(step, each, axis - rank)][:_MAX_CANDIDATES]
        return step.choose(subject, known[0], known[:1], [*known, size]) if known else size
    if _is_pooled_evenly(step, axis):
        raise ConflictError(
            f"axis {axis} is resized after an AveragePool that tiles it, "
            "which is also how a pooling to a fixed size is exported"
        )
    known = [each for each in known if sizes.freed_in(each) == sizes.freed_in(dim)][:_MAX_CANDIDATES]
    scaled = dim * size // sizes.value(dim) if sizes.has_value(dim) else size
    return step.choose(subject, dim, known[:1] or [scaled, size], [*known, scaled, size])


def _is_pooled_evenly(step: Step, axis: int) -> bool:
    name, draft = step.inputs[0], step.draft
    dim = draft.dims(name)[axis]
    while (node := draft.producer(name)) is not None:
        before = [each for each in node.inputs if each and draft.dims(each)[axis : axis + 1] == (dim,)]
        if not before:
            pool = node.operation.action
            return (
                node.operation.name == "AveragePool" and isinstance(pool, Pooling) and pool.kernel_shape == pool.strides
            )
        name = before[0]
    return False


def concat(step: Step) -> None:
    rank, draft = len(step.dims(0)), step.draft
    if rank and all(len(draft.dims(name)) == rank for name in step.inputs):
        along = step.attribute("axis", 1) % rank
        step.layouts = {along: joined([draft.layout(name, along) for name in step.inputs])}
