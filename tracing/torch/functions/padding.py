"""Padding, and the windows of an image as columns."""

from __future__ import annotations

from typing import Any

from .... import ops
from ....abstract import AbstractTensor, dtypes, maximum, minimum
from ....checks import AbortRule, At, CheckAndConvert, make_error
from ....ops.narrowing import no_rule
from ...tensor import TracedTensor
from ..demands import demands, is_empty, is_refused, on_batch, per_axis
from ..promotion import fitted, number_of
from ..strides import Layout, contiguous, like_images, plain
from ..table import stands_for


@demands
def _borders(check: CheckAndConvert, input: AbstractTensor, sizes: AbstractTensor, *, mode: str) -> None:
    """`sizes` holds both borders of the last axis, then those of the one before it, and so on."""
    widths = [check.data_size() if each is None else each for each in check.integers(sizes)]
    count = len(widths) // 2
    shape = check.min_rank(input, count) if mode == "constant" else check.rank(input, count + 1, count + 2)
    if mode in ("reflect", "replicate"):
        check.dtype(input, dtypes.NUMBERS)
        for axis in range(input.ndim - count - 1, input.ndim):
            check.at_least(f"the size on axis {axis}", shape[axis], 1, at=[At(input, axis)])
    for index, (before, after) in enumerate(zip(widths[::2], widths[1::2], strict=True)):
        axis = input.ndim - 1 - index
        size, at = shape[axis], [At(input, axis)]
        if mode in ("reflect", "replicate"):
            check.at_least(f"the padded size on axis {axis}", size + before + after, 1, at=at)
        else:
            needs = "enough elements on axis {} to crop by {}", axis, (before, after)
            check.require(size + minimum(before, 0) + minimum(after, 0) >= 0, "invalid-value", *needs, got=size, at=at)
    if check.failed:
        raise AbortRule


@demands
def _copied_once(check: CheckAndConvert, input: AbstractTensor, sizes: AbstractTensor, *, mode: str) -> None:
    widths = [check.data_size() if each is None else each for each in check.integers(sizes)]
    for index, border in enumerate(zip(widths[::2], widths[1::2], strict=True)):
        axis = input.ndim - 1 - index
        size, least = input.shape[axis], maximum(*border) + (mode == "reflect")
        needs = "a size of at least {} on axis {} to pad by {} in mode {}", least, axis, border, mode
        if not check.require(size >= least, "invalid-value", *needs, got=size, at=[At(input, axis)]):
            return


@stands_for("nn.pad", "F.pad", layout=Layout.PLAIN)
def pad(input: Any, pad: Any, mode: str = "constant", value: Any = None) -> Any:
    widths, value = tuple(map(number_of, pad)), number_of(value)
    if len(widths) % 2 or (mode != "constant" and len(widths) not in (2, 4, 6)):
        message = f"pad needs two borders for each axis, and in mode {mode!r} for up to 3, but got {len(widths)}"
        raise make_error("invalid-value", message)
    if mode != "constant" and value:
        raise make_error("invalid-attribute", f"pad takes no `value` in mode {mode!r}")
    if mode == "circular" and is_empty(input):
        raise no_rule("circular padding of an empty tensor")
    if not widths:
        return input.copy()
    x: Any = _borders("pad", input, widths, mode)
    if mode in ("reflect", "circular") and is_refused(_copied_once, "pad", x, widths, mode):
        mode = "constant"
    fill = None if value is None or mode != "constant" else fitted("pad", value, x.dtype)
    result: Any = ops.pad(x, widths, mode, fill)
    if mode == "circular":
        return contiguous(result)
    # A call that only crops gives a clone, whose axes keep their order in memory.
    grows = any(type(width) is int and width > 0 for width in widths)
    return like_images(result, input) if mode == "constant" and grows else plain(result, input)


@stands_for("torch.constant_pad_nd", layout=Layout.PLAIN)
def constant_pad(input: TracedTensor, widths: Any, value: Any = 0) -> Any:
    return pad(input, widths, "constant", value)


@demands
def _filled(check: CheckAndConvert, input: AbstractTensor, *, rank: int) -> None:
    """Only the batch may be empty."""
    check.dtype(input, dtypes.FLOATS | dtypes.COMPLEX | dtypes.BOOL)
    for axis in range(len(check.rank(input, rank - 1, rank)) - rank + 1, input.ndim):
        check.at_least(f"the size on axis {axis}", input.shape[axis], 1, at=[At(input, axis)])
    if check.failed:
        raise AbortRule


def _window(subject: str, *values: Any) -> list[Any]:
    names = ("kernel_size", "dilation", "padding", "stride")
    return [per_axis(subject, name, value, 2) for name, value in zip(names, values, strict=True)]


@stands_for("F.unfold", layout=Layout.CONTIGUOUS)
def unfold(input: TracedTensor, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1) -> Any:
    window = _window("unfold", kernel_size, dilation, padding, stride)
    return on_batch(_filled("unfold", input, 4), 4, lambda x: ops.unfold(x, *window))


@stands_for("F.fold", layout=Layout.CONTIGUOUS)
def fold(
    input: TracedTensor, output_size: Any, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Any:
    sizes, window = (
        per_axis("fold", "output_size", output_size, 2),
        _window("fold", kernel_size, dilation, padding, stride),
    )
    return on_batch(_filled("fold", input, 3), 3, lambda x: ops.fold(x, sizes, *window))
