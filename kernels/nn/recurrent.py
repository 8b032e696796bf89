"""Kernels for recurrent layers, and for reversing padded sequences."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...primitives.nn.recurrent import CELLS, Activation, Recurrent, ReverseSequence
from ..index_bounds import require_between
from ..math.linalg import matrix_product
from ..precision import widened
from ..registry import kernel

States = tuple[np.ndarray, ...]

_ACTIVATIONS: dict[str, Callable[[np.ndarray, float, float], Any]] = {
    "relu": lambda x, alpha, beta: np.maximum(x, 0),
    "tanh": lambda x, alpha, beta: np.tanh(x),
    "sigmoid": lambda x, alpha, beta: 0.5 + 0.5 * np.tanh(0.5 * x),  # which cannot overflow
    "softsign": lambda x, alpha, beta: x / (1 + np.abs(x)),
    "softplus": lambda x, alpha, beta: np.logaddexp(0, x),
    "leakyrelu": lambda x, alpha, beta: np.where(x >= 0, x, alpha * x),
    "thresholdedrelu": lambda x, alpha, beta: np.where(x > alpha, x, 0),
    "elu": lambda x, alpha, beta: np.where(x >= 0, x, alpha * np.expm1(np.minimum(x, 0))),
    "affine": lambda x, alpha, beta: alpha * x + beta,
    "scaledtanh": lambda x, alpha, beta: alpha * np.tanh(beta * x),
    "hardsigmoid": lambda x, alpha, beta: np.clip(alpha * x + beta, 0, 1),
}


class _Cell:
    """One direction of a layer."""

    def __init__(self, op: Recurrent, direction: int, w: np.ndarray, r: np.ndarray, bias: Any, peepholes: Any) -> None:
        usual = CELLS[op.cell]
        count, hidden = len(usual.activations), r.shape[2]
        self.op = op
        self.activations = op.activations[direction * count :] or tuple(map(Activation, usual.activations))
        self.gates = {gate: slice(i * hidden, (i + 1) * hidden) for i, gate in enumerate(op.gate_order or usual.gates)}
        self.w, self.r = widened(w[direction]).T, widened(r[direction]).T
        biases = np.zeros(2 * r.shape[1], self.r.dtype) if bias is None else widened(bias[direction])
        self.w_bias, self.r_bias = np.split(biases, 2)
        self.peepholes = None if peepholes is None else widened(peepholes[direction]).reshape(3, hidden)
        steps: dict[str, Callable[..., States]] = {"rnn": self._rnn, "gru": self._gru, "lstm": self._lstm}
        self.step = steps[op.cell]

    def _activate(self, index: int, x: np.ndarray, *, clipped: bool = True) -> Any:
        name, alpha, beta = self.activations[index]
        if clipped and self.op.clip is not None:
            x = np.clip(x, -self.op.clip, self.op.clip)
        return _ACTIVATIONS[name](x, alpha, beta)

    def _rnn(self, given: np.ndarray, h: np.ndarray) -> States:
        return (self._activate(0, given + h @ self.r + self.r_bias),)

    def _gru(self, given: np.ndarray, h: np.ndarray) -> States:
        def recalled(gate: str, state: np.ndarray) -> Any:
            return state @ self.r[:, self.gates[gate]] + self.r_bias[self.gates[gate]]

        update, reset = (self._activate(0, given[:, self.gates[gate]] + recalled(gate, h)) for gate in "zr")
        memory = reset * recalled("h", h) if self.op.linear_before_reset else recalled("h", reset * h)
        candidate = self._activate(1, given[:, self.gates["h"]] + memory)
        return (candidate + update * (h - candidate),)

    def _lstm(self, given: np.ndarray, h: np.ndarray, c: np.ndarray) -> States:
        sums = given + h @ self.r + self.r_bias

        def gate(name: str, cell: np.ndarray) -> Any:
            total = sums[:, self.gates[name]]
            return self._activate(
                0, total if self.peepholes is None else total + self.peepholes["iof".index(name)] * cell
            )

        admit = gate("i", c)
        keep = 1 - admit if self.op.couple_gates else gate("f", c)
        c = keep * c + admit * self._activate(1, sums[:, self.gates["c"]])
        return gate("o", c) * self._activate(2, c, clipped=False), c

    def run(self, x: np.ndarray, states: States, lengths: np.ndarray | None, backward: bool, out: np.ndarray) -> States:
        """Write each step's output into `out`, and return the last states. A sequence's padding changes neither."""
        given = matrix_product(x, self.w) + self.w_bias  # for all steps at once
        for time in reversed(range(len(x))) if backward else range(len(x)):
            stepped = self.step(given[time], *states)
            if lengths is None:
                states, out[time] = stepped, stepped[0]
            else:
                running = (time < lengths)[:, None]
                states = tuple(np.where(running, new, old) for new, old in zip(stepped, states, strict=True))
                out[time] = np.where(running, stepped[0], 0)
        return states


@kernel(Recurrent)
def recurrent(
    op: Recurrent,
    x: np.ndarray,
    w: np.ndarray,
    r: np.ndarray,
    bias: np.ndarray | None,
    lengths: np.ndarray | None,
    initial_h: np.ndarray | None,
    initial_c: np.ndarray | None,
    peepholes: np.ndarray | None,
) -> tuple[np.ndarray, ...]:
    def swap(array: np.ndarray) -> np.ndarray:
        return array.swapaxes(0, 1) if op.batch_first else array

    source = widened(swap(x))
    steps, batch, _ = source.shape
    if lengths is not None:
        require_between(op, "lengths", lengths, 0, steps, "invalid-value")
    states = np.zeros((op.state_count, op.directions, batch, r.shape[2]), source.dtype)
    for index, initial in enumerate((initial_h, initial_c)):
        if initial is not None:
            states[index] = swap(initial)
    output = np.empty((steps, *states.shape[1:]), x.dtype)
    for direction in range(op.directions):
        backward = direction == 1 or op.direction == "reverse"
        cell = _Cell(op, direction, w, r, bias, peepholes)
        states[:, direction] = cell.run(source, tuple(states[:, direction]), lengths, backward, output[:, direction])
    if lengths is not None:
        states[:, :, lengths == 0] = 0  # a sequence with no steps has no last state, and runtimes give zeros
    return np.moveaxis(output, 2, 0) if op.batch_first else output, *(swap(state).astype(x.dtype) for state in states)


@kernel(ReverseSequence)
def reverse_sequence(op: ReverseSequence, x: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    axes = op.batch_axis, op.time_axis
    sequences = np.moveaxis(x, axes, (0, 1))
    batch, steps = sequences.shape[:2]
    require_between(op, "lengths", lengths, 0, steps, "invalid-value")
    times, ends = np.arange(steps), lengths[:, None]
    sources = np.where(times < ends, ends - 1 - times, times)
    return np.moveaxis(sequences[np.arange(batch)[:, None], sources], (0, 1), axes)
