"""Turns one run of a composite's body into a list of kernel calls, for operands of the same shapes and dtypes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..primitives.base import Adapter, Composite, Primitive, interpreting
from .registry import as_arrays, body_operands, kernel_for, run_body

Function = Callable[..., Any]


class _Step(NamedTuple):
    function: Function
    primitive: Primitive
    sources: list[int]  # positions in the list of values
    targets: list[int]


class _Recorder:
    """The interpreter that runs a body and notes which array went where."""

    def __init__(self, operands: Sequence[Any]) -> None:
        self.values: list[Any] = []  # the operands, then constants and results; it also keeps their ids alive
        self.positions: dict[int, int] = {}
        self.constants: dict[int, Any] = {}
        self.steps: list[_Step] = []
        self.is_faithful = True
        self.operands = [self._define(operand) for operand in operands]

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        operands = body_operands(primitive, args, keywords)
        function = kernel_for(primitive, operands).function
        if isinstance(primitive, Composite | Adapter) and is_body(function):
            return primitive.body(*operands)
        sources = [self.position_of(operand) for operand in operands]
        result = as_arrays(function(primitive, *operands))
        first = len(self.values)
        results = tuple(map(self._define, result if isinstance(result, tuple) else (result,)))
        self.steps.append(_Step(function, primitive, sources, list(range(first, len(self.values)))))
        return results if isinstance(result, tuple) else results[0]

    def position_of(self, value: Any) -> int:
        if id(value) in self.positions:
            return self.positions[id(value)]
        constant = self._define(value)
        if isinstance(constant, np.ndarray):
            constant.flags.writeable = False  # a result may be a view of it
        self.constants[len(self.values) - 1] = constant
        return len(self.values) - 1

    def _define(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            value = value.view()  # one array may come twice, and each use needs an identity of its own
            self.positions[id(value)] = len(self.values)
        elif value is not None:
            self.is_faithful = False
        self.values.append(value)
        return value


def is_body(function: Function) -> bool:
    """Whether a kernel is the one that runs a composite's body."""
    return isinstance(function, partial) and function.func is run_body


def record(composite: Composite | Adapter, operands: Sequence[Any]) -> tuple[Any, Function | None]:
    """The body's result, and a kernel that repeats its steps, if they can be repeated.

    They hold for operands of the same shapes and dtypes, and the same elements where those decide a shape.
    The caller must know that no other elements decide a shape that the body reads.
    """
    recorder = _Recorder(operands)
    with interpreting(recorder):
        result = composite.body(*recorder.operands)
    outputs = [recorder.position_of(each) for each in (result if isinstance(result, tuple) else (result,))]
    if not recorder.is_faithful:
        return result, None
    rest = [recorder.constants.get(position) for position in range(len(operands), len(recorder.values))]
    steps, is_tuple = recorder.steps, isinstance(result, tuple)
    if len(steps) == 1 and steps[0].targets == outputs and not is_tuple:
        return result, _single_step(steps[0], len(operands), rest)

    def replay(op: Primitive, *arrays: Any) -> Any:
        values = [*arrays, *rest]
        for function, primitive, sources, targets in steps:
            made = as_arrays(function(primitive, *[values[source] for source in sources]))
            values[targets[0] : targets[-1] + 1] = made if type(made) is tuple else (made,)
        return tuple(values[output] for output in outputs) if is_tuple else values[outputs[0]]

    return result, replay


def _single_step(step: _Step, count: int, rest: list[Any]) -> Function:
    """Most composites pass their operands on, with a few constants after them."""
    function, primitive, sources, _ = step
    if sources[:count] == list(range(count)) and all(source >= count for source in sources[count:]):
        constants = [rest[source - count] for source in sources[count:]]
        return lambda op, *arrays: function(primitive, *arrays, *constants)
    return lambda op, *arrays: function(primitive, *map((*arrays, *rest).__getitem__, sources))
