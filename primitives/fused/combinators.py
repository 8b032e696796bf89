"""Ways to fuse other primitives: with a bias, an activation, or quantization on both sides."""

from __future__ import annotations

from math import inf
from typing import Any

import attrs

from ...abstract import AbstractTensor, DType, Shape, dtypes
from ...checks import At, CheckAndConvert, is_number
from ..array.indexing import Gather
from ..array.layout import Reshape, Transpose
from ..core.operands import Given, optional, required, shape_if_given
from ..core.primitive import Composite, Primitive, dtype_of
from ..core.signature import Operand, Variadic
from ..math.elementwise import Add, Mul
from ..math.linalg import MatMul
from ..nn.quantization import Dequantize, Quantize, require_scalars
from ..propagation.float_ranges import require_floats


@attrs.frozen
class BiasThen(Composite):
    """`activation(x + bias)`, with a bias for each position on the last axis."""

    activation: Primitive

    signature = (*required("x"), *optional("bias"))

    def require(self, check: CheckAndConvert, x: AbstractTensor, bias: Given) -> None:
        shape_if_given(check, bias, check.min_rank(x, 1)[-1])

    def body(self, x: Any, bias: Any) -> Any:
        return self.activation(x if bias is None else Add()(x, bias))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, bias: Given) -> DType:
        return x.dtype


class FirstElement(Composite):
    """A scale or a zero point for a whole tensor, in an operator that ignores any further elements."""

    signature = required("x")

    def require(self, check: CheckAndConvert, x: AbstractTensor) -> None:
        check.at_least(f"the number of elements in {check.name_of(x)}", x.shape.size, 1, at=[At(x)])
        if x.ndim > 1 or check.proves(x.shape.size > 1):
            message = f"{check.subject} reads only the first element of {check.name_of(x)}, which should be a scalar"
            check.report("nonstandard", message, [At(x)])

    def body(self, x: Any) -> Any:
        return x if x.ndim == 0 else Gather()(Reshape()(x, (-1,)), 0)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return x.dtype


@attrs.frozen
class Requantized(Composite):
    """Dequantize, apply `inner`, and quantize the result with `scale` and `zero_point`.

    `operands` has three entries for each operand of `inner`: itself, its scale and its zero point.
    One without a scale is passed on as it is.
    """

    inner: Primitive
    scalars_only: bool = False  # else a scale or zero point may also be a vector of one element
    reads_first: bool = False  # or have any shape, and only its first element counts

    signature = (Operand("scale"), Operand("zero_point", optional=True), Variadic("operands", optional=True))

    def require(self, check: CheckAndConvert, scale: Given, zero_point: Given, *operands: Given) -> None:
        for parameter in (scale, zero_point, *operands[1::3], *operands[2::3]) if self.scalars_only else ():
            shape_if_given(check, parameter)

    def body(self, scale: Any, zero_point: Any, *operands: Any) -> Any:
        scales, zero_points = (map(self._parameter, operands[start::3]) for start in (1, 2))
        triples = list(zip(operands[0::3], scales, zero_points, strict=True))
        reals = [triple[0] if triple[1] is None else Dequantize(None)(*triple) for triple in triples]
        codes = next(x for x, its_scale, _ in triples if its_scale is not None)
        dtype = dtype_of(codes) if zero_point is None else None
        return Quantize(None, dtype=dtype)(self.inner(*reals), self._parameter(scale), self._parameter(zero_point))

    def _parameter(self, x: Any) -> Any:
        return FirstElement()(x) if self.reads_first and x is not None else x

    def infer_type(self, check: CheckAndConvert, scale: Given, zero_point: Given, *operands: Given) -> DType:
        return dtypes.unknown_dtype if zero_point is None else zero_point.dtype


class RequantizedSoftmax(Requantized):
    """It looks its exponentials up in a table, which takes the greatest code for the greatest number."""

    def require(self, check: CheckAndConvert, scale: Given, zero_point: Given, *operands: Any) -> None:
        require_scalars(check, operands[1])
        require_floats(check, operands[1], lambda top, bottom: top > 0, "an input scale above 0")


@attrs.frozen
class RequantizedMean(Requantized):
    """The mean of each channel. One factor takes its sum to the result's scale, and that must be in [2**-32, 2**8)."""

    channel_axis: int = 1

    def require(self, check: CheckAndConvert, scale: Any, zero_point: Given, *operands: Any) -> None:
        x, x_scale, _ = operands
        needs = "scales whose ratio, for each element of a channel, is from 2**-32 to 2**8"
        before, after = ((each.elements or (None,))[0] for each in (x_scale, scale))
        if not isinstance(before, float) or not isinstance(after, float):
            check.skip(needs, on=[x_scale, scale])
            return
        count = check.min_rank(x, 3).remove(self.channel_axis)[1:].size
        ratio = before / after if after else 0
        fits = 0 < ratio < inf and count > int(ratio / 2**8)
        if check.require(fits, "invalid-value", needs, got=(before, after)):
            is_small = count <= int(ratio * 2**32)
            check.require(check.assume_small(is_small) or is_small, "invalid-value", needs, got=(before, after))


class AddResidual(Add):
    """The sum of two tensors of one shape."""

    def infer_shape(self, check: CheckAndConvert, *operands: AbstractTensor) -> Shape:
        return check.same_shape(operands)


@attrs.frozen
class Activated(Composite):
    """`activation(inner(*operands) + residual)`, of which only `inner` must be there."""

    inner: Primitive
    activation: Primitive | None = None
    parameters: tuple[float, ...] = ()  # the activation's further operands

    signature = (*optional("residual"), Variadic("operands", optional=True))

    def body(self, residual: Any, *operands: Any) -> Any:
        result = self.inner(*operands)
        if residual is not None:
            result = AddResidual()(result, residual)
        return result if self.activation is None else self.activation(result, *self.parameters)

    def infer_type(self, check: CheckAndConvert, residual: Given, x: AbstractTensor, *_: Given) -> DType:
        return x.dtype


@attrs.frozen
class ChannelsLast(Composite):
    """`inner`, where the result and the first `count` operands have their channels on the last axis."""

    inner: Primitive
    count: int = 1

    signature = (Variadic("operands", optional=True, at_least=1),)

    def require(self, check: CheckAndConvert, *operands: Any) -> None:
        for x in operands[: self.count]:
            check.min_rank(x, 3)

    def body(self, *operands: Any) -> Any:
        moved = [Transpose((0, x.ndim - 1, *range(1, x.ndim - 1)))(x) for x in operands[: self.count]]
        result = self.inner(*moved, *operands[self.count :])
        return Transpose((0, *range(2, result.ndim), 1))(result)


@attrs.frozen
class ScaledMatMul(Composite):
    """`alpha` times a matrix product. A factor whose `rows_first` is set has its batch axes between the other two."""

    product: MatMul
    alpha: float = attrs.field(default=1.0, validator=is_number)
    rows_first: tuple[bool, bool] = (False, False)

    signature = required("a", "b")

    def require(self, check: CheckAndConvert, a: AbstractTensor, b: AbstractTensor) -> None:
        if any(self.rows_first):
            check.min_rank(a, 3)
            check.same_rank((a, b))

    def body(self, *factors: Any) -> Any:
        pairs = zip(factors, self.rows_first, strict=True)
        result = self.product(*(Transpose((*range(1, x.ndim - 1), 0, x.ndim - 1))(x) if on else x for x, on in pairs))
        return result if self.alpha == 1 else Mul()(result, self.alpha)

    def infer_type(self, check: CheckAndConvert, a: AbstractTensor, b: AbstractTensor) -> DType:
        return a.dtype


@attrs.frozen
class MatMulThen(Composite):
    """`then(a @ b, *operands)`."""

    then: Primitive

    signature = (*required("a", "b"), Variadic("operands", optional=True))

    def body(self, a: Any, b: Any, *operands: Any) -> Any:
        return self.then(MatMul()(a, b), *operands)

    def infer_type(self, check: CheckAndConvert, a: AbstractTensor, *_: Given) -> DType:
        return a.dtype


@attrs.frozen
class WithConstants(Composite):
    """`inner`, whose last operands are these numbers, in the dtype of the others."""

    inner: Primitive
    constants: tuple[float, ...]

    signature = (Variadic("operands", optional=True, decides_shape=True, any_value=True),)

    def body(self, *operands: Any) -> Any:
        return self.inner(*(x for x in operands if x is not None), *self.constants)


@attrs.frozen
class OfRank(Composite):
    """`inner`, held to an operand of one rank."""

    inner: Primitive
    rank: int

    signature = required("x")

    def require(self, check: CheckAndConvert, x: AbstractTensor) -> None:
        check.rank(x, self.rank)

    def body(self, x: Any) -> Any:
        return self.inner(x)
