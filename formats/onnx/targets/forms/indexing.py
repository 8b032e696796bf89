"""Indices, axes and positions that a runtime reads in its own way."""

from __future__ import annotations

from collections.abc import Sequence
from math import log2, prod

import attrs

from .....abstract import Abstract, AbstractTensor, Cond, Element, any_of, ceildiv, dtypes, eq, ne
from .....checks import At, CheckAndConvert
from ..departures import gap, leniency, nothing_known, reading, refusal, suspicion
from ..kernels import Use

_LARGEST_ENDS = (2**31 - 1, 2**63 - 1)
_EXACT_IN_DOUBLE = 2**53
_LOSSES = "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss"
_REDUCTIONS = "ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceSumSquare ReduceLogSumExp"


@reading("backwards-to-the-largest-end", "Slice")
def back_to_the_start(use: Use) -> Sequence[Abstract | None] | None:
    ends, steps = use.tensor(2), use.tensor(4)
    if ends.elements is None or steps.elements is None:
        return None
    read = [_end_as_read(end, step) for end, step in zip(ends.elements, steps.elements, strict=False)]
    if len(read) != len(ends.elements) or tuple(read) == ends.elements:
        return None
    return [*use.inputs[:2], ends.holding(read), *use.inputs[3:]]


def _end_as_read(end: Element, step: Element) -> Element:
    if not isinstance(end, int) or end not in _LARGEST_ENDS or (isinstance(step, int) and step > 0):
        return end
    return -end if isinstance(step, int) else None


@reading("coordinates-of-a-scalar", "NonZero")
def scalar_as_a_vector(use: Use) -> Sequence[Abstract | None] | None:
    x = use.tensor(0)
    return [attrs.evolve(x, shape=(1,))] if x.rank == 0 else None


@suspicion("mistaken-shape", "Slice NonZero")
def is_inferred_as_specified(use: Use) -> Cond:
    return (back_to_the_start if use.operation.name == "Slice" else scalar_as_a_vector)(use) is not None


@suspicion("folded-operand", "Range DFT STFT")
def has_a_vector_for_a_scalar(use: Use) -> Cond:
    positions = {"Range": (0, 1, 2), "DFT": (1, 2), "STFT": (1, 3)}[use.operation.name]
    return any(use.tensor(position).rank != 0 for position in positions if use.node.has_input(position))


@suspicion("folded-operand", "Pad")
def has_narrow_axes(use: Use) -> Cond:
    return use.tensor(3).dtype is dtypes.int32


@reading("split-as-a-matrix", "SplitToSequence")
def split_as_a_vector(use: Use) -> Sequence[Abstract | None] | None:
    split = use.tensor(1)
    if split.ndim < 2 or split.shape.size == 0:
        return None
    return [use.inputs[0], AbstractTensor((split.shape.size,), split.dtype, elements=split.elements)]


@reading("saturating-reduction", "ReduceSum ReduceProd ReduceMean ReduceL1 ReduceL2 ReduceSumSquare")
def large_integers_as_unknown(use: Use) -> Sequence[Abstract | None] | None:
    """The runtime accumulates integers in float64, and clamps the result to the dtype."""
    x, name = use.tensor(0), use.operation.name
    if x.dtype.is_float or x.elements is None:
        return None
    magnitudes = [abs(element) for element in x.elements if isinstance(element, int) and element]
    power = 2 if name in ("ReduceL2", "ReduceSumSquare") else 1
    largest = prod(magnitudes) if name == "ReduceProd" else sum(each**power for each in magnitudes)
    return [x.bare(), *use.inputs[1:]] if largest > min(_EXACT_IN_DOUBLE, x.dtype.limits[1]) else None


@reading("power-in-doubles", "Pow")
def large_powers_as_unknown(use: Use) -> Sequence[Abstract | None] | None:
    """The runtime raises integers to a power in float64, and does not wrap the result around."""
    x, y = use.tensor(0), use.tensor(1)
    if x.dtype.is_float:
        return None
    bases, exponents = ([each for each in z.elements or () if isinstance(each, int | float)] for z in (x, y))
    bits = log2(max([1, *map(abs, bases)])) * max([0, *exponents])
    return [x.bare(), y] if bits >= log2(min(_EXACT_IN_DOUBLE, x.dtype.limits[1])) else None


@refusal("left-out-by-name", "Squeeze MaxUnpool", "remove the empty name from the node's inputs")
def no_empty_last_name(check: CheckAndConvert, use: Use) -> None:
    check.require(use.node.inputs[-1], "target-run", "its last input to be given or dropped, and not left empty")


@refusal("scalar-as-a-matrix", "CumSum CumProd Trilu com.microsoft.Trilu Clip DFT", "reshape it to a scalar")
def no_matrix_for_a_scalar(check: CheckAndConvert, use: Use) -> None:
    for position in filter(use.node.has_input, (1, 2) if use.operation.name == "Clip" else (1,)):
        x = use.tensor(position)
        needs = "{} to have rank 0 or 1", check.name_of(x)
        check.require(x.ndim < 2, "target-run", *needs, got=x.ndim, at=[At(x, None, "rank")])


@refusal("one-hot-of-a-scalar", "OneHot", "unsqueeze the index, and squeeze the result")
def indices_with_an_axis(check: CheckAndConvert, use: Use) -> None:
    check.require(use.tensor(0).ndim > 0, "target-run", "`indices` to have rank 1 or more")


@refusal("int32-crop-shape", "CenterCropPad", "cast it to int64", of_kernel=False)
def shape_in_int64(check: CheckAndConvert, use: Use) -> None:
    """The function that it is expanded into mixes `shape` with int64 sizes."""
    check.require(use.tensor(1).dtype is not dtypes.int32, "target-load", "`shape` to be int64", got=dtypes.int32)


@refusal("axes-that-are-no-vector", "Squeeze", "reshape `axes` to a vector")
def vector_of_axes(check: CheckAndConvert, use: Use) -> None:
    if use.node.has_input(1):
        axes = use.tensor(1)
        check.require(axes.ndim == 1, "target-run", "`axes` to be a vector", got=axes, at=[At(axes, None, "rank")])


@refusal("empty-last-part", "Split", "give the sizes as `split`")
def something_in_each_part(check: CheckAndConvert, use: Use) -> None:
    if (count := use.node.get("num_outputs")) is not None:
        x = use.tensor(0)
        size, at = x.shape[use.node["axis"]], [At(x, use.node["axis"] % x.ndim)]
        has_a_last_part = size > (count - 1) * ceildiv(size, count)
        check.require(has_a_last_part, "target-run", "a size that leaves no part of {} empty", count, got=size, at=at)


@refusal("cropping-past-the-input", "Pad", "slice the input first")
def crops_no_more_than_there_is(check: CheckAndConvert, use: Use) -> None:
    x = use.tensor(0)
    pads = check.integers(use.tensor(1)) if use.node.has_input(1) else use.node.get("pads", ())
    axes = check.constants(use.tensor(3)) if use.node.has_input(3) else range(x.ndim)
    for axis, border in zip([*(axes or ())] * 2, pads, strict=False):
        if border is not None:  # where the data decides it, the node is unchecked already
            size, at = x.shape[axis], [At(x, axis % x.ndim)]
            fits = check.unless_empty(x.shape, size + border >= 0)
            check.require(fits, "target-run", "at least {} elements to crop", -border, got=size, at=at)


@gap("clash-on-loading", "PRelu", "a slope that does not enlarge its input")
def is_enlarged_by_its_slope(use: Use) -> Cond:
    x, y = use.tensor(0), use.result
    return x.ndim != y.ndim or any_of(*map(ne, x.shape, y.shape))


@leniency("repeated-batch", "GatherND", "dim-mismatch")
def has_batch_axes(use: Use) -> Cond:
    return bool(use.node.get("batch_dims", 0)) and _batches_differ(use)


@leniency("first-of-many", "SequenceAt SequenceInsert SequenceErase NonMaxSuppression SplitToSequence", "rank-mismatch")
def has_several_for_one(use: Use) -> Cond:
    scalars = use.inputs[2:] if use.operation.name == "NonMaxSuppression" else use.inputs[1:][-1:]
    return any_of(*(ne(x.shape.size, 1) for x in scalars if isinstance(x, AbstractTensor) and x.rank is not None))


@gap("dropping-a-split-axis", "SplitToSequence", "`keepdims` left at 1 beside a scalar `split`", nothing_known)
def drops_the_axis_of_given_parts(use: Use) -> Cond:
    return use.node.has_input(1) and not use.node["keepdims"] and use.tensor(1).rank == 0


@gap("empty-split", "SplitToSequence", "a `split` that is not empty", nothing_known)
@leniency("empty-split", "SplitToSequence", "dim-mismatch rank-mismatch")
def has_no_sizes(use: Use) -> Cond:
    return use.node.has_input(1) and eq(use.tensor(1).shape.size, 0)


@leniency("fewer-labels", _LOSSES, "dim-mismatch")
@leniency("label-from-the-end", _LOSSES, "index-out-of-range")
def is_expanded_into_gathers(use: Use) -> Cond:
    return True


@leniency("window-as-a-column", "STFT", "rank-mismatch")
def has_a_window_of_more_axes(use: Use) -> Cond:
    return use.tensor(2).ndim > 1


@leniency("compress-of-a-scalar", "Compress", "rank-mismatch")
@leniency("axis-of-a-scalar", f"ArgMax ArgMin {_REDUCTIONS}", "axis-out-of-range rank-mismatch")
def is_given_a_scalar(use: Use) -> Cond:
    return use.tensor(0).rank == 0


@leniency("regions-of-more-axes", "RoiAlign", "rank-mismatch")
def has_more_axes(use: Use) -> Cond:
    return use.tensor(0).ndim > 4


@leniency("axis-named-twice", "Pad Squeeze MeanVarianceNormalization", "invalid-attribute")
def names_an_axis_twice(use: Use) -> Cond:
    position, rank = 3 if use.operation.name == "Pad" else 1, use.tensor(0).rank
    given = use.tensor(position).elements if use.node.has_input(position) else use.node.get("axes")
    axes = [axis % rank if rank else axis for axis in given or () if isinstance(axis, int)]
    return len(set(axes)) < len(axes)


@leniency("one-size-for-all", "CenterCropPad", "dim-mismatch invalid-value")
def has_one_size(use: Use) -> Cond:
    return use.tensor(1).shape.static == (1,)


def _batches_differ(use: Use) -> Cond:
    a, b = use.tensor(0), use.tensor(1)
    return bool(a.ndim and b.ndim) and ne(a.shape[0], b.shape[0])
