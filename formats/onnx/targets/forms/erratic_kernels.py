"""Kernels that may fail, crash or give another shape when a tensor has no elements."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .....abstract import Abstract, AbstractTensor, Cond, Dim, all_of, any_of, dtypes, eq, select
from .....checks import CheckAndConvert
from ..departures import gap, nothing_known
from ..kernels import Use
from .empty_tensors import has_an_empty_input, is_empty, works_on_nothing

_ERRATIC = (
    "Attention CausalConvWithState ConvTranspose DeformConv GroupNormalization GRU LinearAttention "
    "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss"
)
_REDUCTIONS = (
    "ArgMax ArgMin ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
    "ReduceSum ReduceSumSquare"
)
_PRODUCTS = (
    "MatMul MatMulInteger QLinearMatMul com.microsoft.DynamicQuantizeMatMul com.microsoft.FusedMatMul "
    "com.microsoft.MatMulIntegerToFloat com.microsoft.TransposeMatMul"
)
_NOT_EMPTY = "an input that is not empty"


def _has_zero(sizes: Iterable[Dim]) -> Cond:
    return any_of(*(eq(size, 0) for size in sizes))


def _beside_the_axis(use: Use) -> list[Dim]:
    x = use.tensor(0)
    return [size for axis, size in enumerate(x.shape) if use.node.get("axis") not in (axis, axis - x.ndim)]


@gap("fails-on-nothing", _ERRATIC, "inputs that are not empty")
def has_an_empty_operand(use: Use) -> Cond:
    return any_of(*map(is_empty, use.inputs[: 3 if use.operation.name == "Attention" else 2]))


@gap("fails-on-nothing", "com.microsoft.*", _NOT_EMPTY)
@gap("crashes-on-nothing", "LpNormalization", _NOT_EMPTY)
@gap("old-crashes-on-nothing", "LRN OneHot RotaryEmbedding", _NOT_EMPTY)
@gap("greatest-of-nothing", "ReduceMax", _NOT_EMPTY)
def has_nothing_to_work_on(use: Use) -> Cond:
    return works_on_nothing(use)


@gap("fails-on-nothing", "AffineGrid", "a result that is not empty")
def makes_nothing(use: Use) -> Cond:
    return is_empty(use.result)


@gap("fails-on-nothing", "Pad", "a result that is not empty")
def copies_into_nothing(use: Use) -> Cond:
    return use.node.get("mode", "constant") != "constant" and is_empty(use.result)


@gap("fails-on-nothing", "LSTM", "a batch that is not empty")
@gap("crashes-on-nothing", "Conv", "at least one channel")
@gap("greatest-of-nothing", "Gemm", "an inner size of at least 1")
def has_an_empty_second_axis(use: Use) -> Cond:
    axis = 0 if use.node.get("transA", 0) else 1
    return _has_zero(use.tensor(0).shape[axis : axis + 1])


@gap("fails-on-nothing", "QLinearConv", "at least one filter")
def has_no_filters(use: Use) -> Cond:
    return _has_zero(use.tensor(3).shape[:1])


@gap("fails-on-nothing", "InstanceNormalization", "images that are not empty, in float16")
def has_empty_half_images(use: Use) -> Cond:
    return use.tensor(0).dtype is dtypes.float16 and _has_zero(use.tensor(0).shape[2:])


@gap("fails-on-nothing", "Unique", "sizes of at least 1 beside its axis")
@gap("crashes-on-nothing", "TopK", "sizes of at least 1 beside its axis")
def is_empty_beside_the_axis(use: Use) -> Cond:
    return use.node.get("axis") is not None and _has_zero(_beside_the_axis(use))


@gap("old-crashes-on-nothing", "RNN", "at least one step")
def has_no_steps(use: Use) -> Cond:
    return _has_zero(use.tensor(0).shape[:1])


@gap("old-crashes-on-nothing", "Einsum", "inputs that are not empty")
def contracts_nothing(use: Use) -> Cond:
    return has_an_empty_input(use)


def _reduced_axes(use: Use) -> Sequence[object] | None:
    """As the node names them; None if not even their number is known."""
    if use.node.has_input(1):
        return () if is_empty(use.tensor(1)) is True else use.tensor(1).elements
    return (use.node["axis"],) if "axis" in use.node.attributes else use.node.get("axes", ())


def _with_negative_axes_kept(check: CheckAndConvert, use: Use, results: Sequence[Abstract]) -> Sequence[Abstract]:
    x, axes = use.tensor(0), _reduced_axes(use)
    if not axes or not use.node.get("keepdims") or not all(isinstance(axis, int) for axis in axes):
        return [AbstractTensor(None, use.result.dtype)]
    sizes = [
        select(is_empty(x), x.shape[axis], size) if axis - x.ndim in axes else size
        for axis, size in enumerate(use.result.shape)
    ]
    return [AbstractTensor(sizes, use.result.dtype)]


@gap("reducing-nothing", _REDUCTIONS, f"{_NOT_EMPTY}, or axes of 0 or more", _with_negative_axes_kept)
def misreads_its_axes(use: Use) -> Cond:
    """On an empty input, it overlooks negative axes and `noop_with_empty_axes`."""
    if (axes := _reduced_axes(use)) == ():
        return use.node.is_nonzero("noop_with_empty_axes") and is_empty(use.inputs[0])
    are_plain = axes is not None and all(isinstance(axis, int) and axis >= 0 for axis in axes)
    return not are_plain and is_empty(use.inputs[0])


def _factors(use: Use) -> tuple[AbstractTensor, AbstractTensor]:
    return use.tensor(0), use.tensor(3 if use.operation.name == "QLinearMatMul" else 1)


def _broadcasts_batches(use: Use) -> bool:
    a, b = _factors(use)
    return b.ndim != 2 and a.shape[:-2] != b.shape[:-2]


@gap("multiplying-nothing", _PRODUCTS, "batch axes that are not empty, where they broadcast")
def broadcasts_to_no_batch(use: Use) -> Cond:
    a, b = _factors(use)
    if b.ndim == 1:  # then the rows count as a batch too
        return _has_zero(a.shape[:-1])
    return _broadcasts_batches(use) and _has_zero(a.shape[:-2] + b.shape[:-2])


@gap("multiplying-nothing", "MatMul", "an inner size of at least 1, where batch axes broadcast", nothing_known)
def broadcasts_an_empty_sum(use: Use) -> Cond:
    return all_of(_broadcasts_batches(use), _has_zero(use.tensor(0).shape[-1:]))
