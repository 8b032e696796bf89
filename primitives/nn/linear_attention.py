"""Sequence layers that carry a state of fixed size from one call to the next."""

from __future__ import annotations

import attrs
from attrs.validators import optional

from ...abstract import AbstractTensor, Dim, DType, Shape, any_of, dtypes, eq
from ...checks import At, CheckAndConvert, at_least, is_bool, is_int, is_number, make_error, one_of
from ..core.primitive import Primitive
from ..core.signature import Operand


@attrs.frozen
class LinearAttention(Primitive):
    """Attention as a recurrence on a [key width, value width] state for each head.

    Inputs are [batch, length, heads * width]. Gives the output, the last state and, with `every_state`, each step's.
    Query heads may share a state, or with `v_num_heads`, states may share a query and key head.
    """

    q_num_heads: int = attrs.field(validator=[is_int, at_least(1)])
    kv_num_heads: int = attrs.field(validator=[is_int, at_least(1)])
    v_num_heads: int | None = attrs.field(default=None, validator=optional([is_int, at_least(1)]))
    update_rule: str = attrs.field(default="gated_delta", validator=one_of("linear", "gated", "delta", "gated_delta"))
    scale: float | None = attrs.field(default=None, validator=optional(is_number))
    every_state: bool = attrs.field(default=False, validator=is_bool)

    signature = (
        Operand("query", dtypes.FLOATS),
        Operand("key"),
        Operand("value"),
        Operand("past_state", dtypes.FLOATS, optional=True),
        Operand("decay", optional=True),
        Operand("beta", optional=True),
    )

    def __attrs_post_init__(self) -> None:
        if self.v_num_heads is not None and self.q_num_heads != self.kv_num_heads:
            raise make_error("invalid-attribute", "LinearAttention with `v_num_heads` needs as many query as key heads")
        if self.output_heads % self.kv_num_heads:
            message = f"a multiple of its {self.kv_num_heads} key heads, but got {self.output_heads} heads"
            raise make_error("invalid-attribute", f"LinearAttention needs {message}")

    @property
    def state_heads(self) -> int:
        return self.v_num_heads or self.kv_num_heads

    @property
    def output_heads(self) -> int:
        return self.v_num_heads or self.q_num_heads

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> tuple[DType, ...]:
        query, key, value, past_state, decay, beta = operands
        dtype = check.same_dtype((query, key, value, decay, beta))
        return dtype, *[dtype if past_state is None else past_state.dtype] * (1 + self.every_state)

    def infer_shape(
        self,
        check: CheckAndConvert,
        query: AbstractTensor,
        key: AbstractTensor,
        value: AbstractTensor,
        past_state: AbstractTensor | None,
        decay: AbstractTensor | None,
        beta: AbstractTensor | None,
    ) -> tuple[Shape, ...]:
        batch, length, hidden = check.rank(query, 3)
        heads = self.state_heads
        key_width = _head_width(check, query, hidden, self.q_num_heads)
        check.shape(key, (batch, length, self.kv_num_heads * key_width))
        value_width = _head_width(check, value, check.shape(value, (batch, length, None))[2], heads)
        state = Shape((batch, heads, key_width, value_width))
        if past_state is not None:
            check.shape(past_state, state.dims)
        gates = ("decay", decay, "gated", heads * key_width), ("beta", beta, "delta", 1)
        for name, gate, rule, other_width in gates:
            is_used = rule in self.update_rule
            needs = "`{}` for the rule {}" if is_used else "no `{}` for the rule {}"
            if (
                check.require((gate is not None) == is_used, "arity", needs, name, self.update_rule)
                and gate is not None
            ):
                width = check.shape(gate, (batch, length, None))[2]
                fits = any_of(eq(width, heads), eq(width, other_width))
                wanted = "`{}` to have size {} or {} on axis 2", name, heads, other_width
                check.require(fits, "dim-mismatch", *wanted, got=width, at=[At(gate, 2)])
        output = Shape((batch, length, self.output_heads * value_width))
        return output, state, *[state.insert(1, length)] * self.every_state


def _head_width(check: CheckAndConvert, x: AbstractTensor, hidden: Dim, heads: int) -> Dim:
    what, at = f"the width of {check.name_of(x)}", [At(x, 2)]
    return check.divide(what, check.at_least(what, hidden, 1, at=at), heads, at=at)


@attrs.frozen
class CausalConvWithState(Primitive):
    """A depthwise convolution of [batch, channels, length] over earlier samples, and the samples that it next needs."""

    dilation: int = attrs.field(default=1, validator=[is_int, at_least(1)])
    activation: str = attrs.field(default="none", validator=one_of("none", "silu", "swish"))

    signature = (
        Operand("x", dtypes.FLOATS),
        Operand("weight"),
        Operand("bias", optional=True),
        Operand("past_state", optional=True),
    )

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> tuple[DType, ...]:
        return (check.same_dtype(operands),) * 2

    def infer_shape(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        weight: AbstractTensor,
        bias: AbstractTensor | None,
        past_state: AbstractTensor | None,
    ) -> tuple[Shape, ...]:
        shape = check.rank(x, 3)
        taps = check.at_least("the kernel size", check.shape(weight, (shape[1], 1, None))[2], 1, at=[At(weight, 2)])
        state = shape.set(2, (taps - 1) * self.dilation)
        if bias is not None:
            check.shape(bias, (shape[1],))
        if past_state is not None:
            check.shape(past_state, state.dims)
        return shape, state
