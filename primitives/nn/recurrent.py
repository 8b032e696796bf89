"""Recurrent layers, and reversing padded sequences."""

from __future__ import annotations

from typing import NamedTuple

import attrs
from attrs.validators import optional

from ...abstract import AbstractTensor, DType, Shape, dtypes
from ...checks import At, CheckAndConvert, at_least, is_bool, is_int, is_number, make_error, one_of
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.ranges import require_between


class Activation(NamedTuple):
    name: str
    alpha: float = 0.0
    beta: float = 0.0


class Cell(NamedTuple):
    gates: str  # a letter for each, in the usual order of the weights' rows
    activations: tuple[str, ...]  # the usual ones, for one direction


# The usual alpha and beta of each activation, as far as it takes them.
ACTIVATIONS: dict[str, tuple[float, ...]] = {
    "relu": (),
    "tanh": (),
    "sigmoid": (),
    "softsign": (),
    "softplus": (),
    "leakyrelu": (0.01,),
    "thresholdedrelu": (1.0,),
    "elu": (1.0,),
    "affine": (1.0, 0.0),
    "scaledtanh": (1.0, 1.0),
    "hardsigmoid": (0.2, 0.5),
}
CELLS = {
    "rnn": Cell("h", ("tanh",)),
    "gru": Cell("zrh", ("sigmoid", "tanh")),
    "lstm": Cell("iofc", ("sigmoid", "tanh", "tanh")),
}


@attrs.frozen
class Recurrent(Primitive):
    """One layer of a plain RNN, a GRU or an LSTM. Gives every step's output, then each last state.

    `x` is [steps, batch, features]; `w` and `r` are [directions, gates * hidden, features or hidden]; `bias` holds
    that of `w` and then that of `r`. The output is [steps, directions, batch, hidden], and a state is
    [directions, batch, hidden]. With `batch_first`, batch is the first axis of `x`, the output and the states.
    """

    cell: str = attrs.field(validator=one_of(*CELLS))
    hidden_size: int | None = attrs.field(default=None, validator=optional([is_int, at_least(1)]))
    direction: str = attrs.field(default="forward", validator=one_of("forward", "reverse", "bidirectional"))
    batch_first: bool = attrs.field(default=False, validator=is_bool)
    activations: tuple[Activation, ...] = attrs.field(default=())  # for each direction in turn; or the usual ones
    clip: float | None = attrs.field(default=None, validator=optional([is_number, at_least(0)]))
    gate_order: str = attrs.field(default="")  # the letters of the cell's gates, if the rows are in another order
    couple_gates: bool = attrs.field(default=False, validator=is_bool)  # LSTM: forget is 1 - input
    linear_before_reset: bool = attrs.field(default=False, validator=is_bool)  # GRU

    signature = (
        Operand("x", dtypes.FLOATS),
        Operand("w"),
        Operand("r"),
        Operand("bias", optional=True),
        Operand("lengths", dtypes.INDICES, optional=True, bounded=True),
        Operand("initial_h", optional=True),
        Operand("initial_c", optional=True),
        Operand("peepholes", optional=True),
    )

    def __attrs_post_init__(self) -> None:
        cell, subject = CELLS[self.cell], self.cell.upper()
        count = len(cell.activations) * self.directions
        if len(self.activations) not in (0, count):
            raise make_error(
                "invalid-attribute", f"{subject} needs {count} activations, but got {len(self.activations)}"
            )
        for name, *_ in self.activations:
            if name not in ACTIVATIONS:
                known = ", ".join(ACTIVATIONS)
                raise make_error("invalid-attribute", f"{subject} needs activations among {known}, but got {name!r}")
        if self.gate_order and sorted(self.gate_order) != sorted(cell.gates):
            raise make_error(
                "invalid-attribute", f"{subject} has the gates {cell.gates!r}, but got {self.gate_order!r}"
            )

    @property
    def directions(self) -> int:
        return 2 if self.direction == "bidirectional" else 1

    @property
    def state_count(self) -> int:
        return 2 if self.cell == "lstm" else 1

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> tuple[DType, ...]:
        x, w, r, bias, _, *rest = operands
        return (check.same_dtype((x, w, r, bias, *rest)),) * (1 + self.state_count)

    def infer_shape(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        w: AbstractTensor,
        r: AbstractTensor,
        bias: AbstractTensor | None,
        lengths: AbstractTensor | None,
        initial_h: AbstractTensor | None,
        initial_c: AbstractTensor | None,
        peepholes: AbstractTensor | None,
    ) -> tuple[Shape, ...]:
        if self.cell != "lstm":
            check.attribute(initial_c is None and peepholes is None, "an LSTM cell for `initial_c` or `peepholes`")
        first, second, features = check.shape(x, (None, None, None))
        steps, batch = (second, first) if self.batch_first else (first, second)
        directions, hidden = self.directions, self.hidden_size or check.rank(r, 3)[2]
        rows = len(CELLS[self.cell].gates) * hidden
        state = Shape((batch, directions, hidden) if self.batch_first else (directions, batch, hidden))
        for operand, expected in (
            (w, (directions, rows, features)),
            (r, (directions, rows, hidden)),
            (bias, (directions, 2 * rows)),
            (lengths, (batch,)),
            (initial_h, state.dims),
            (initial_c, state.dims),
            (peepholes, (directions, 3 * hidden)),
        ):
            if operand is not None and not check.failed:  # one wrong attribute would fail them all
                check.shape(operand, expected)
        if lengths is not None:
            require_between(check, lengths, 0, steps, at=At(x, int(self.batch_first)), code="invalid-value")
        return state.insert(int(self.batch_first), steps), *[state] * self.state_count


@attrs.frozen
class ReverseSequence(Primitive):
    """Reverse the first `lengths[i]` steps of each sequence in a batch."""

    time_axis: int = attrs.field(default=0, validator=is_int)
    batch_axis: int = attrs.field(default=1, validator=is_int)

    signature = (Operand("x"), Operand("lengths", dtypes.INDICES, bounded=True))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, lengths: AbstractTensor) -> Shape:
        shape = check.min_rank(x, 2)
        time = check.axis("time_axis", self.time_axis, rank=x.ndim, of=x)
        batch = check.axis("batch_axis", self.batch_axis, rank=x.ndim, of=x)
        check.attribute(time != batch, "different axes for time and batch", got=(self.time_axis, self.batch_axis))
        check.shape(lengths, (shape[batch],))
        require_between(check, lengths, 0, shape[time], at=At(x, time), code="invalid-value")
        return shape
