"""Index tables: Gather, GatherND and ScatterND with constant indices, and the offset of each sample in a flat index."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from ..abstract import Dim, product
from . import arithmetic
from .choices import ConflictError
from .constants import extend
from .layouts import Layout, length, size_of
from .slices import position
from .step import Step, listed


def mend_gather(step: Step) -> None:
    dims, draft = step.dims(0), step.draft
    if not dims:
        return
    axis = step.attribute("axis", 0) % len(dims)
    factors = [size_of(factor) for factor in draft.layout(step.inputs[0], axis)]
    if not draft.is_constant(step.inputs[1]):
        _offset_samples(step, factors)
    elif not step.sizes.varies(dims[axis]):
        _follow_range(step)
    elif step.tensor(1).shape.size == 1 and (index := step.integers(1)):
        step.set_integers(1, "index", [position(step, "the index", axis, index[0])])
    elif all(map(step.sizes.has_value, factors)):
        _mend_flat_table(step, factors)


def _follow_range(step: Step) -> None:
    """The rows 0, 1, ... of a table may be one for each position of a sequence."""
    shape = step.dims(1)
    count = shape[-1] if shape else 0
    known = [dim for dim in step.known_sizes(count) if not step.sizes.has_batch(dim)] if isinstance(count, int) else []
    if not known or not ((array := step.draft.array(step.inputs[1])) == np.arange(array.shape[-1])).all():
        return
    dim = step.choose("the number of indices", known[0], [count], known[:2])
    if dim != count and (found := extend(step.draft, array, {array.ndim - 1: (dim,)}, broadcasts=False)):
        step.set_input(1, found.name)
        step.note(f"indices {listed(shape)} -> {listed(step.dims(1))}, {found.how}")


def _mend_flat_table(step: Step, factors: Sequence[Dim]) -> None:
    draft, table = step.draft, step.draft.array(step.inputs[1])
    counts = [step.sizes.value(dim) for dim in factors]
    if len(factors) == 1 and step.sizes.varies_otherwise(factors[0]) and 2 * np.abs(table).max(initial=0) < counts[0]:
        return  # a few positions near an end
    columns, shape = _coordinates(step, np.unravel_index(table % np.prod(counts), counts), factors)
    terms = []
    for number, column in enumerate(columns):
        stride = product(factors[number + 1 :])
        terms.append(column if stride == 1 else draft.add("Mul", column, arithmetic.size(draft, stride)))
    _set_table(step, arithmetic.expanded(draft, reduce(partial(draft.add, "Add"), terms), shape))


def mend_coordinates(step: Step) -> None:
    """GatherND and ScatterND, whose indices have a column for each of the first axes of the data."""
    draft, shape = step.draft, step.dims(1)
    if not shape or not draft.is_constant(step.inputs[1]) or step.attribute("batch_dims"):
        return
    table = draft.array(step.inputs[1])
    dims = step.dims(0)[: table.shape[-1]]
    if not any(map(step.sizes.varies, dims)) or not all(map(step.sizes.has_value, dims)):
        return
    columns, whole = _coordinates(step, list(np.moveaxis(table, -1, 0)), dims)
    columns = [arithmetic.reshaped(draft, arithmetic.expanded(draft, each, whole), [*whole, 1]) for each in columns]
    _set_table(step, draft.add("Concat", *columns, axis=len(whole)))


def _set_table(step: Step, name: str) -> None:
    old = step.dims(1)
    step.set_input(1, arithmetic.cast(step.draft, name, step.tensor(1).dtype))
    step.note(f"indices {listed(old)} -> {listed(step.dims(1))}, a range")


def _coordinates(step: Step, columns: Sequence[np.ndarray], dims: Sequence[Dim]) -> tuple[list[str], list[Dim]]:
    """Each column for any sizes, where column `i` has positions in `dims[i]`; and the shape that they broadcast to."""
    draft, sizes, shape = step.draft, step.sizes, columns[0].shape
    follows: dict[int, Layout] = {}
    counted: dict[int, int] = {}  # the columns that count along an axis of the table, and that axis
    for number, (column, dim) in enumerate(zip(columns, dims, strict=True)):
        if not sizes.varies(dim):
            continue
        axes = [axis for axis in range(len(shape)) if axis not in follows and _counts(column, axis, sizes.value(dim))]
        if axes:
            counted[number] = step.choose(f"the axis of the indices that follows {dim}", dim, axes)
            follows[counted[number]] = (dim,)
        elif sizes.has_batch(dim) or 2 * np.abs(column).max(initial=0) >= sizes.value(dim):
            raise ConflictError(f"the constant `{step.inputs[1]}` has positions in {dim} that are not a range")
    names = []
    for number, column in enumerate(columns):
        if number in counted:
            names.append(arithmetic.positions(draft, dims[number], counted[number], len(shape)))
        elif found := extend(draft, np.array(column, np.int64), follows, broadcasts=True):
            names.append(found.name)
        else:
            raise ConflictError(f"the constant `{step.inputs[1]}` is an index table with no pattern that is known")
    return names, [length(follows[axis]) if axis in follows else size for axis, size in enumerate(shape)]


def _counts(column: np.ndarray, axis: int, size: int) -> bool:
    return column.shape[axis] == size and bool((np.moveaxis(column, axis, -1) == np.arange(size)).all())


def _offset_samples(step: Step, factors: Sequence[Dim]) -> None:
    """At a batch of 1 the offset of each sample in a flattened axis is 0, and a simplifier drops its addition."""
    draft, sizes, indices = step.draft, step.sizes, step.inputs[1]
    batch = sizes.batch
    if batch is None or sizes.exported[batch] != 1 or batch.dim not in factors[:1]:
        return
    layouts = [draft.layout(indices, axis) for axis in range(len(step.dims(1)))]
    parts = [size_of(factor) for layout in layouts for factor in layout or (1,)]
    if batch.dim not in parts or not step.choose("whether each sample needs an offset", batch.dim, [True, False]):
        return
    stride = product(factors[1:])
    starts = arithmetic.positions(draft, batch.dim, parts.index(batch.dim), len(parts))
    offsets = arithmetic.cast(draft, draft.add("Mul", starts, arithmetic.size(draft, stride)), step.tensor(1).dtype)
    moved = draft.add("Add", arithmetic.reshaped(draft, indices, parts), offsets)
    step.set_input(1, arithmetic.reshaped(draft, moved, step.dims(1)))
    draft.copy_layouts(indices, step.inputs[1])
    step.note(f"each sample's indices are moved on by {stride}")
