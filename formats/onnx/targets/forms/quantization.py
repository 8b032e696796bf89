"""The scales and zero points of the standard's quantizing operators."""

from __future__ import annotations

from .....abstract import AbstractTensor, Cond, all_of, dtypes, eq
from .....checks import At, CheckAndConvert
from ..departures import leniency, refusal
from ..kernels import Use

# The positions of the second factor, and of each factor's scale and zero point.
_FACTORS = {"MatMulInteger": (1, (2,), (3,)), "QLinearMatMul": (3, (1, 2), (4, 5))}


@refusal("blocks-with-one-scale", "QuantizeLinear DequantizeLinear", "drop `block_size`")
def no_blocks_for_one_scale(check: CheckAndConvert, use: Use) -> None:
    if use.node.get("block_size") and (scale := use.tensor(1)).shape.static in ((), (1,)):
        check.require(False, "target-run", "a `block_size` of 0 with one scale for all", at=[At(scale)])


@refusal("quantizing-in-blocks", "QuantizeLinear DequantizeLinear")
def no_blocks(check: CheckAndConvert, use: Use) -> None:
    """It overlooks `block_size`, which does no harm only to one scale, or to one for each element of a vector."""
    if use.node.get("block_size") and (scale := use.tensor(1)).shape.static not in ((), (1,)):
        is_by_axis = scale.ndim == 1 and eq(scale.shape.size, use.tensor(0).shape.size)
        check.require(is_by_axis, "target-run", "a scale by axis, and not by block", at=[At(scale)])


@refusal("other-quantizing-precision", "QuantizeLinear", "drop `precision`")
def precision_of_32_or_16_bits(check: CheckAndConvert, use: Use) -> None:
    dtype = use.node.dtype("precision", takes_zero=True)
    is_known = dtype in (None, dtypes.float32, dtypes.float16)
    check.require(is_known, "target-load", "a `precision` of float32 or float16", got=dtype)


@leniency("early-scale-by-channel", "QuantizeLinear DequantizeLinear", "dim-mismatch")
def has_a_scale_by_channel_before_opset_13(use: Use) -> Cond:
    x, scale = use.tensor(0), use.tensor(1)
    if "axis" in use.node.attributes or scale.ndim != 1:
        return False
    return x.rank is None or (x.rank > 1 and eq(scale.shape[0], x.shape[1]))


@refusal("zero-point-by-channel", "ConvInteger", "quantise the weight as one tensor")
def one_zero_point(check: CheckAndConvert, use: Use) -> None:
    if use.node.has_input(3):
        zero = use.tensor(3)
        check.require(eq(zero.shape.size, 1), "target-run", "one zero point for the whole weight", at=[At(zero)])


def _given(use: Use, positions: tuple[int, ...]) -> list[AbstractTensor]:
    return [use.tensor(each) for each in positions if use.node.has_input(each)]


@refusal("quantized-by-row", "MatMulInteger QLinearMatMul", "quantise the first factor as one tensor")
def one_for_the_first_factor(check: CheckAndConvert, use: Use) -> None:
    for x in _given(use, _FACTORS[use.operation.name][1]):
        needs = "{} to be a scalar or a vector of one element", check.name_of(x)
        check.require(x.ndim <= 1 and eq(x.shape.size, 1), "target-run", *needs, got=x, at=[At(x)])


@refusal("broadcast-quantization", "MatMulInteger QLinearMatMul", "expand it to that shape")
def one_for_each_column(check: CheckAndConvert, use: Use) -> None:
    position, _, parameters = _FACTORS[use.operation.name]
    for x in _given(use, parameters):
        if x.ndim > 1:
            b = use.tensor(position)
            columns = b.shape.set(-2, 1) if b.ndim > 1 else b.shape
            fits = x.ndim == columns.rank and all_of(*map(eq, x.shape, columns))
            needs = "{} to be a scalar, a vector or of the shape {}", check.name_of(x), columns
            check.require(fits, "target-run", *needs, got=x.shape, at=[At(x)])
