"""Convolution and pooling."""

from __future__ import annotations

import attrs

from .....abstract import AbstractTensor, Cond, Dim, Expr, any_of, ceildiv, dtypes, maximum, ne, product
from .....checks import AbortRule, At, CheckAndConvert
from .....primitives.nn.pooling import Pooling
from .....primitives.nn.windows import Sliding, Window
from ...source import OnnxOperation
from ..departures import gap, leniency, nothing_known, refusal, suspicion, tolerance
from ..kernels import Use

_POOLING = "MaxPool AveragePool LpPool"


@refusal("dilated-same-conv", "Conv")
def explicit_pads_for_dilation(check: CheckAndConvert, use: Use) -> None:
    conv, (x, weight) = use.operation.action, use.inputs[:2]
    if not (isinstance(conv, Sliding) and conv.same and any(each > 1 for each in conv.dilations)):
        return
    pads = same_pads(conv, x, weight) if isinstance(x, AbstractTensor) and isinstance(weight, AbstractTensor) else []
    is_fixed = pads and all(isinstance(each, int) for each in pads)
    explicit = f"write `pads = {pads}` in place of `auto_pad`, as `primcheck fix MODEL -o OUT` does"
    advice = explicit if is_fixed else "pad with a Pad node, and drop `auto_pad`"
    check.report("target-run", f"{check.subject} cannot have both SAME padding and dilation", help=advice)


def same_pads(conv: Sliding, x: AbstractTensor, weight: AbstractTensor) -> list[Dim]:
    """The begins and the ends that SAME padding stands for. With a stride they depend on the input's size."""
    if x.rank is None or weight.rank is None:
        return []
    begins, ends = [], []
    for length, window in zip(x.shape[2:], conv.windows(weight.shape.dims[2:]), strict=True):
        excess = maximum(_same_padding(length, window), 0)
        begins.append((excess + (conv.same == "lower")) // 2)
        ends.append(excess - begins[-1])
    return begins + ends


def _same_padding(length: Dim, window: Window) -> Dim:
    """On both sides together. It is negative if the last window ends before the axis does."""
    return (ceildiv(length, window.stride) - 1) * window.stride + window.extent - length


@gap("same-with-a-small-kernel", "ConvTranspose", "explicit `pads`, or a kernel as large as the stride", nothing_known)
def leaves_out_the_last_stride(use: Use) -> Cond:
    conv = use.operation.action
    if not isinstance(conv, Sliding) or not conv.same:
        return False
    return any_of(*(each.extent < each.stride for each in conv.windows(use.tensor(1).shape.dims[2:])))


@refusal("images-only", "LRN", "reshape the input to rank 4, and the result back")
def images(check: CheckAndConvert, use: Use) -> None:
    x = use.tensor(0)
    check.require(x.ndim == 4, "target-run", "an input of rank 4", got=x.ndim, at=[At(x, None, "rank")])


@refusal("even-response-window", "LRN")
def odd_size(check: CheckAndConvert, use: Use) -> None:
    check.require(use.node["size"] % 2 == 1, "target-load", "an odd `size`", got=use.node["size"])


def _pool_of(use: Use) -> Pooling:
    pool = use.operation.action
    if not isinstance(pool, Pooling):  # a plugin has replaced the rule
        raise AbortRule
    return pool


def _axes_of(use: Use) -> list[tuple[int, Dim, Window]]:
    pool, x = _pool_of(use), use.tensor(0)
    count = len(pool.kernel_shape)
    lengths = (len(pool.strides), count), (len(pool.dilations), count), (len(pool.pads), 2 * count)
    if x.ndim != 2 + count or any(given not in (0, wanted) for given, wanted in lengths):
        raise AbortRule  # the specified rule reports it
    return [(axis, x.shape[axis], each) for axis, each in enumerate(pool.windows(pool.kernel_shape), start=2)]


@refusal("pooling-of-many-axes", _POOLING, "pool in two nodes, with a Reshape before each")
def three_axes_at_most(check: CheckAndConvert, use: Use) -> None:
    count = len(_pool_of(use).kernel_shape)
    check.require(count <= 3, "target-run", "at most 3 spatial axes", got=count)


@refusal("pooling-of-many-axes", "GlobalLpPool", "reshape the input to rank 3")
def three_axes_at_most_in_all(check: CheckAndConvert, use: Use) -> None:
    x = use.tensor(0)
    check.require(x.ndim <= 5, "target-run", "at most 3 spatial axes", got=x.ndim - 2, at=[At(x, None, "rank")])


@refusal("unpooling-of-many-axes", "MaxUnpool")
def three_axes_at_most_to_unpool(check: CheckAndConvert, use: Use) -> None:
    count = len(use.node["kernel_shape"])
    check.require(count <= 3, "target-run", "at most 3 spatial axes", got=count)


@leniency("unpooling-by-count", "MaxUnpool", "dim-mismatch")
def has_room_for_as_many_elements(use: Use) -> Cond:
    if not use.node.has_input(2):
        return False
    stated = use.tensor(2).elements
    sizes = [each for each in stated or () if isinstance(each, int | Expr)]
    if stated is None or len(sizes) < len(stated):
        return True
    lengths = [(length - 1) * window.stride + window.least_length for _, length, window in _axes_of(use)]
    return product(sizes) >= product([*use.tensor(0).shape[:2], *lengths])


@refusal("same-with-a-small-window", "MaxPool AveragePool", "drop `auto_pad`, since these windows need no padding")
def no_negative_padding(check: CheckAndConvert, use: Use) -> None:
    if _pool_of(use).same and _has_the_plain_kernel(use):
        for axis, length, window in _axes_of(use):
            needs = "the last window of SAME pooling to reach the end of axis {}", axis
            check.require(_same_padding(length, window) >= 0, "target-run", *needs, at=[At(use.tensor(0), axis)])


def _has_the_plain_kernel(use: Use) -> bool:
    """The other kernels shift the windows instead."""
    if use.operation.name == "AveragePool":
        return use.node.version < 19
    is_plain = len(use.outputs) == 1 and not use.node.get("storage_order", 0) and set(_pool_of(use).dilations) <= {1}
    return is_plain and use.tensor(0).dtype in (dtypes.float32, dtypes.float16)


@gap("dilated-same-pooling", _POOLING, "explicit `pads` for a dilated window")
def pads_as_if_not_dilated(use: Use) -> Cond:
    return bool(_pool_of(use).same) and any(window.extent != window.size for _, _, window in _axes_of(use))


@gap("window-past-the-input", _POOLING, "a last window that starts inside the input", nothing_known)
def counts_a_window_in_the_padding(use: Use) -> Cond:
    if not _pool_of(use).ceil_mode or _pool_of(use).same:
        return False
    counts = {axis: ceildiv(n + w.before + w.after - w.extent, w.stride) + 1 for axis, n, w in _axes_of(use)}
    return any_of(*(ne(count, use.result.shape[axis]) for axis, count in counts.items()))


@suspicion("mistaken-shape", _POOLING)
def has_an_odd_last_window(use: Use) -> Cond:
    """Inference gives a number only for a size that is one."""
    fixed = [(n, window) for _, n, window in _axes_of(use) if isinstance(n, int)]
    overhangs = any_of(*(n + w.before + w.after < w.extent for n, w in fixed))
    return bool(fixed) and any_of(overhangs, counts_a_window_in_the_padding(use))


@tolerance("overhanging-window", _POOLING)
def keep_an_overhanging_window(operation: OnnxOperation) -> OnnxOperation:
    return _overhanging(operation, "kept")


@tolerance("overhanging-window-dropped", _POOLING)
def drop_an_overhanging_window(operation: OnnxOperation) -> OnnxOperation:
    return _overhanging(operation, "dropped")


def _overhanging(operation: OnnxOperation, overhang: str) -> OnnxOperation:
    pool = operation.action
    return (
        attrs.evolve(operation, action=attrs.evolve(pool, overhang=overhang))
        if isinstance(pool, Pooling)
        else operation
    )
