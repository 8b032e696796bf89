"""Index tables: the constant indices of the gathers and scatters, and the offset of each sample in a flat index."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from ..abstract import Dim, product
from . import arithmetic
from .choices import ConflictError
from .constants import extend
from .layouts import Layout, length, size_of
from .operands import extend_operand
from .slices import position
from .step import Step, listed


def mend_gather(step: Step) -> None:
    dims, draft = step.dims(0), step.draft
    if not dims:
        return
    axis = step.attribute("axis", 0) % len(dims)
    factors = [size_of(factor) for factor in draft.layout(step.inputs[0], axis)]
    if not draft.is_constant(step.inputs[1]):
        _offset_samples(step, [axis])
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
    if len(factors) == 1 and not step.sizes.has_batch(factors[0]) and _are_near_an_end(step, table, factors[0]):
        return
    columns, shape = _coordinates(step, np.unravel_index(table % np.prod(counts), counts), factors)
    terms = []
    for number, column in enumerate(columns):
        stride = product(factors[number + 1 :])
        terms.append(column if stride == 1 else draft.add("Mul", column, arithmetic.size(draft, stride)))
    _set_table(step, arithmetic.expanded(draft, reduce(partial(draft.add, "Add"), terms), shape))


def mend_coordinates(step: Step) -> None:
    """GatherND and ScatterND, whose indices have a column for each of the first axes of the data."""
    draft, shape = step.draft, step.dims(1)
    if not shape or not isinstance(shape[-1], int) or shape[-1] > len(step.dims(0)) or step.attribute("batch_dims"):
        return
    if not draft.is_constant(step.inputs[1]):
        _offset_samples(step, range(shape[-1]))
        return
    table = draft.array(step.inputs[1])
    if step.has_input(2) and draft.is_constant(step.inputs[0]):
        _give_batch_to_target(step, table)
    dims = step.dims(0)[: table.shape[-1]]
    if not any(map(step.sizes.varies, dims)) or not all(map(step.sizes.has_value, dims)):
        return
    columns, whole = _coordinates(step, list(np.moveaxis(table, -1, 0)), dims)
    columns = [arithmetic.reshaped(draft, arithmetic.expanded(draft, each, whole), [*whole, 1]) for each in columns]
    _set_table(step, draft.add("Concat", *columns, axis=len(whole)))


def _give_batch_to_target(step: Step, table: np.ndarray) -> None:
    """`out[:, :n] = x` was exported with a constant for `out`, which has a row for each sample of `x`."""
    for axis, (size, dim) in enumerate(
        zip(step.dims(0), step.dims(2)[: min(table.shape[-1], table.ndim - 1)], strict=False)
    ):
        is_batch = step.sizes.has_batch(dim) and not step.sizes.varies_otherwise(dim)
        if is_batch and size == step.sizes.as_exported(dim) and _counts(table[..., axis], axis, step.sizes.value(dim)):
            extend_operand(step, 0, {axis: step.draft.layout(step.inputs[2], axis)}, broadcasts=False)


def mend_element_indices(step: Step) -> None:
    """GatherElements and ScatterElements. Their indices may be smaller than the data, so no requirement tells."""
    draft, sizes, dims, shape = step.draft, step.sizes, step.dims(0), step.dims(1)
    if not dims or len(dims) != len(shape):
        return
    along, name = step.attribute("axis", 0) % len(dims), step.inputs[1]
    stale = [axis for axis, dim in enumerate(dims) if sizes.varies(dim) and shape[axis] == sizes.as_exported(dim)]
    follows = {axis: draft.layout(step.inputs[0], axis) for axis in stale if axis != along}
    if (
        sizes.varies_otherwise(dims[along])
        and draft.is_constant(name)
        and not _are_near_an_end(step, draft.array(name), dims[along])
    ):
        raise ConflictError(f"the constant `{name}` has positions in {dims[along]}, with no pattern that is known")
    if follows and not extend_operand(step, 1, follows, broadcasts=False):
        raise ConflictError(f"the indices `{name}` are fixed at {listed(shape)}, and the data is {listed(dims)}")


def _are_near_an_end(step: Step, positions: np.ndarray, dim: Dim) -> bool:
    """Such positions mean the same at any length."""
    return step.sizes.has_value(dim) and bool(2 * np.abs(positions).max(initial=0) < step.sizes.value(dim))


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
        elif sizes.has_batch(dim) or not _are_near_an_end(step, column, dim):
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


def _offset_samples(step: Step, axes: Sequence[int]) -> None:
    """Make computed indices count from each sample's own start on these axes of the data.

    At a batch of 1 that start is 0, and a simplifier drops its addition.
    """
    draft, batch, indices = step.draft, step.sizes.batch, step.inputs[1]
    if batch is None or step.sizes.exported[batch] != 1:
        return
    layouts = [draft.layout(step.inputs[0], axis) for axis in axes]
    strides = [length(layout[1:]) if layout[:1] == (batch.dim,) else 0 for layout in layouts]
    own = [draft.layout(indices, axis) or (1,) for axis in range(len(step.dims(1)))]
    parts = [size_of(factor) for layout in own for factor in layout]
    if not any(each != 0 for each in strides) or batch.dim not in parts:
        return
    if step.choose("whether each sample needs an offset", batch.dim, [True, False]):
        starts = arithmetic.positions(draft, batch.dim, parts.index(batch.dim), len(parts))
        offsets = arithmetic.cast(
            draft, draft.add("Mul", starts, arithmetic.vector(draft, strides)), step.tensor(1).dtype
        )
        moved = draft.add("Add", arithmetic.reshaped(draft, indices, parts), offsets)
        step.set_input(1, arithmetic.reshaped(draft, moved, step.dims(1)))
        draft.copy_layouts(indices, step.inputs[1])
        step.note(f"each sample's indices are moved on by {listed(strides)}")
