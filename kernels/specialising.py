"""Prepares a kernel for repeated calls that differ only in their data.

The *data* of a call are the operands that are present and do not decide its shape. A specialised
kernel is a function of those alone, for the same shapes and dtypes. The other operands are built into it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..primitives.core.primitive import Adapter, Composite, Primitive, interpreting
from ..primitives.core.signature import parameter_of
from .registry import Kernel, as_arrays, body_operands, kernel_for, run_body
from .replays import Function, Step, replay_of, with_constants


def data_positions(primitive: Primitive, operands: Sequence[Any]) -> list[int]:
    signature = primitive.signature
    return [i for i, x in enumerate(operands) if x is not None and not parameter_of(signature, i).decides_shape]


def run_and_specialise(primitive: Primitive, operands: Sequence[Any], *, replay: bool) -> tuple[Any, Function]:
    """The result for these operands, and the specialised kernel.

    With `replay`, a body becomes the list of kernel calls that it made. That is sound only if no shape
    on the way depends on the elements of the data.
    """
    kernel = kernel_for(primitive, operands)
    if replay and isinstance(primitive, Composite | Adapter) and is_body(kernel):
        result, function = _record(primitive, operands)
        return result, function or _specialise(kernel, primitive, operands)
    return as_arrays(kernel.function(primitive, *operands)), _specialise(kernel, primitive, operands)


def is_body(kernel: Kernel) -> bool:
    return isinstance(kernel.function, partial) and kernel.function.func is run_body


def _specialise(kernel: Kernel, primitive: Primitive, operands: Sequence[Any]) -> Function:
    if kernel.specialise is not None and (specialised := kernel.specialise(primitive, *operands)) is not None:
        return specialised
    positions = data_positions(primitive, operands)
    constants = {index: frozen(x) for index, x in enumerate(operands) if index not in positions}
    return with_constants(partial(kernel.function, primitive), constants, len(operands))


def giving_arrays(function: Function, result: Any) -> Function:
    """`function`, which has given `result`, with an array wherever NumPy gives a scalar."""
    if isinstance(result, np.ndarray):
        return function if result.ndim else lambda *arrays: np.asarray(function(*arrays))
    return lambda *arrays: as_arrays(function(*arrays))


def frozen(value: Any) -> Any:
    """A copy that neither its owner nor the holder of a result can change."""
    if isinstance(value, np.ndarray):
        value = value.copy()
        value.flags.writeable = False
    return value


class _Tracked(np.ndarray):
    """Marks the data in a body. What NumPy computes from it keeps the mark, and so is not taken for a constant."""


def _unmarked(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, _Tracked) else value


class _Recorder:
    """The interpreter that runs a body and notes which array went where."""

    def __init__(self) -> None:
        self.values: list[Any] = []  # the data, then constants and results; it also keeps their ids in use
        self.positions: dict[int, int] = {}
        self.constants: dict[int, Any] = {}
        self.steps: list[Step] = []
        self.is_faithful = True

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        operands = body_operands(primitive, args, keywords)
        if isinstance(primitive, Composite | Adapter) and is_body(kernel_for(primitive, operands)):
            return primitive.body(*operands)
        sources = [self.position_of(operands[index]) for index in data_positions(primitive, operands)]
        result, function = run_and_specialise(primitive, list(map(_unmarked, operands)), replay=False)
        first = len(self.values)
        results = tuple(map(self.define, result if isinstance(result, tuple) else (result,)))
        targets = tuple(range(first, len(self.values))) if isinstance(result, tuple) else first
        self.steps.append(Step(giving_arrays(function, result), sources, targets))
        return results if isinstance(result, tuple) else results[0]

    def position_of(self, value: Any) -> int:
        if id(value) not in self.positions:
            position = len(self.values)
            self.is_faithful &= not isinstance(value, _Tracked)
            self.constants[position] = _unmarked(self.define(frozen(value)))
            return position
        return self.positions[id(value)]

    def define(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            value = value.view(_Tracked)  # also a new identity, since one array may come twice
            self.positions[id(value)] = len(self.values)
        else:
            self.is_faithful = False
        self.values.append(value)
        return value


def _record(composite: Composite | Adapter, operands: Sequence[Any]) -> tuple[Any, Function | None]:
    recorder, data = _Recorder(), data_positions(composite, operands)
    with interpreting(recorder):
        result = composite.body(*[recorder.define(x) if index in data else x for index, x in enumerate(operands)])
    is_tuple = isinstance(result, tuple)
    outputs = [recorder.position_of(each) for each in (result if is_tuple else (result,))]
    result = tuple(map(_unmarked, result)) if is_tuple else _unmarked(result)
    if not recorder.is_faithful:
        return result, None
    chosen = tuple(outputs) if is_tuple else outputs[0]
    return result, replay_of(recorder.steps, recorder.constants, len(data), chosen)
