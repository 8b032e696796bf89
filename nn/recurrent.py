"""Recurrent layers, and single steps of them."""

from __future__ import annotations

from typing import Any, ClassVar

from .. import ops
from ..abstract import DType, dtypes
from ..eager import Tensor
from ..ops.narrowing import no_rule, of_rank, of_shape
from ..primitives.nn.recurrent import Activation, Recurrent
from .arguments import choice, count, require
from .cell import Cell
from .linear import by_fan_in
from .normalization import in_dtype_of
from .parameter import parameter
from .precision import float_dtype, operand

__all__ = ["GRU", "LSTM", "RNN", "GRUCell", "LSTMCell", "RNNCell"]


class _Gated(Cell):
    _gates: ClassVar[str]  # a letter for each, in the order of the weights' rows

    def __init__(self, input_size: int, hidden_size: int, has_bias: bool) -> None:
        super().__init__()
        self.input_size = count(self, "input_size", input_size)
        self.hidden_size = count(self, "hidden_size", hidden_size)
        self.has_bias = has_bias

    def _add_weights(self, suffix: str, features: int, dtype: DType) -> None:
        rows, init = len(self._gates) * self.hidden_size, by_fan_in(None, self.hidden_size)
        shapes: dict[str, tuple[int, ...]] = {"weight_ih": (rows, features), "weight_hh": (rows, self.hidden_size)}
        if self.has_bias:
            shapes |= {"bias_ih": (rows,), "bias_hh": (rows,)}
        for name, shape in shapes.items():
            setattr(self, name + suffix, parameter(init, shape, dtype))


class _Layers(_Gated):
    """Takes x [steps, batch, features], a first state, and each sequence's length. Gives the outputs and last state."""

    _kind: ClassVar[str]

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        has_bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__(input_size, hidden_size, has_bias)
        require(self, 0 <= dropout < 1, "`dropout` in [0, 1)", dropout)
        self.num_layers = count(self, "num_layers", num_layers)
        self.batch_first, self.dropout, self.bidirectional = batch_first, dropout, bidirectional
        self._directions = ("", "_reverse") if bidirectional else ("",)
        self._activations: tuple[Activation, ...] = ()
        for layer in range(num_layers):
            for direction in self._directions:
                features = len(self._directions) * hidden_size if layer else input_size
                self._add_weights(f"_l{layer}{direction}", features, dtype)

    def _stacked(self, x: Tensor, name: str, layer: int) -> Tensor:
        return ops.stack(in_dtype_of(x, *(getattr(self, f"{name}_l{layer}{each}") for each in self._directions)))

    def construct(self, x: Tensor, hx: Any = None, seq_length: Tensor | None = None) -> tuple[Tensor, Any]:
        name, directions = type(self).__name__, len(self._directions)
        if float_dtype.get() is not None:
            raise no_rule(f"{name} under `to_float`")
        x = of_shape(name, x, (None, None, self.input_size))
        x = x.swapaxes(0, 1) if self.batch_first else x
        steps, batch, _ = x.shape
        given = () if hx is None else hx if self._kind == "lstm" else (hx,)
        firsts = [of_shape(name, each, (self.num_layers * directions, batch, self.hidden_size)) for each in given]
        primitive = Recurrent(
            self._kind,
            self.hidden_size,
            "bidirectional" if self.bidirectional else "forward",
            activations=self._activations,
            gate_order=self._gates,
            linear_before_reset=self._kind == "gru",
        )
        lasts = []
        for layer in range(self.num_layers):
            w, r = (self._stacked(x, each, layer) for each in ("weight_ih", "weight_hh"))
            biases = [self._stacked(x, each, layer) for each in ("bias_ih", "bias_hh") if self.has_bias]
            first = [each[layer * directions : (layer + 1) * directions] for each in firsts]
            x = ops.dropout(x, self.dropout, self.training and layer > 0)
            outputs, *last = primitive(x, w, r, ops.concat(biases, 1) if biases else None, seq_length, *first)
            x = outputs.swapaxes(1, 2).reshape(steps, batch, directions * self.hidden_size)
            lasts.append(last)
        states = tuple(ops.concat(each) for each in zip(*lasts, strict=True))
        return x.swapaxes(0, 1) if self.batch_first else x, states if self._kind == "lstm" else states[0]


class RNN(_Layers):
    """Layers of a plain recurrent network. `nonlinearity` is "tanh" or "relu"."""

    _kind, _gates = "rnn", "h"

    def __init__(self, *args: Any, nonlinearity: str = "tanh", **options: Any) -> None:
        super().__init__(*args, **options)
        activation = Activation(choice(self, "nonlinearity", nonlinearity, "tanh", "relu"))
        self._activations = (activation,) * len(self._directions)


class GRU(_Layers):
    """Layers of gated recurrent units."""

    _kind, _gates = "gru", "rzh"


class LSTM(_Layers):
    """Layers of long short-term memory. Their state is a pair."""

    _kind, _gates = "lstm", "ifco"


class _Step(_Gated):
    """One step, on x [batch, features] and a state [batch, hidden]."""

    def __init__(self, input_size: int, hidden_size: int, has_bias: bool = True, dtype: DType = dtypes.float32) -> None:
        super().__init__(input_size, hidden_size, has_bias)
        self._add_weights("", input_size, dtype)

    def _projected(self, x: Tensor, side: str) -> tuple[Tensor, ...]:
        """What the input or the state adds to each gate."""
        weight, bias = (operand(getattr(self, f"{each}_{side}", None)) for each in ("weight", "bias"))
        return ops.dense(of_rank(type(self).__name__, x, 2), weight, bias).chunk(len(self._gates), 1)


class RNNCell(_Step):
    """One step of RNN."""

    _gates = RNN._gates

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        has_bias: bool = True,
        nonlinearity: str = "tanh",
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__(input_size, hidden_size, has_bias, dtype)
        self.nonlinearity = choice(self, "nonlinearity", nonlinearity, "tanh", "relu")

    def construct(self, x: Tensor, hx: Tensor) -> Tensor:
        total = self._projected(x, "ih")[0] + self._projected(hx, "hh")[0]
        return total.tanh() if self.nonlinearity == "tanh" else ops.relu(total)


class GRUCell(_Step):
    """One step of GRU."""

    _gates = GRU._gates

    def construct(self, x: Tensor, hx: Tensor) -> Tensor:
        (reset, update, new), (h_reset, h_update, h_new) = self._projected(x, "ih"), self._projected(hx, "hh")
        candidate = (new + (reset + h_reset).sigmoid() * h_new).tanh()
        return ops.lerp(candidate, hx, (update + h_update).sigmoid())


class LSTMCell(_Step):
    """One step of LSTM."""

    _gates = LSTM._gates

    def construct(self, x: Tensor, hx: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        hidden, memory = hx
        let_in, keep, candidate, let_out = map(ops.add, self._projected(x, "ih"), self._projected(hidden, "hh"))
        memory = keep.sigmoid() * memory + let_in.sigmoid() * candidate.tanh()
        return let_out.sigmoid() * memory.tanh(), memory
