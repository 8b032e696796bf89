"""Turns a list of calls into one function.

The function is compiled from a line of Python for each call, since a loop over them takes longer than small kernels
do. Its text holds only numbered names, so lists of the same form share their code.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

Function = Callable[..., Any]
Positions = int | tuple[int, ...]  # of one value, or of those in a tuple


class Step(NamedTuple):
    function: Function
    sources: list[int]
    targets: Positions


def replay_of(steps: Sequence[Step], constants: Mapping[int, Any], input_count: int, outputs: Positions) -> Function:
    """The function that takes the first values, runs the steps, and gives the values at `outputs`."""
    if len(steps) == 1 and steps[0].sources == list(range(input_count)) and steps[0].targets == outputs:
        return steps[0].function
    calls = tuple((tuple(step.sources), step.targets) for step in steps)
    make = _maker(calls, tuple(constants), input_count, outputs)
    return make(*(step.function for step in steps), *constants.values())


def with_constants(function: Function, constants: Mapping[int, Any], count: int) -> Function:
    """A function of `count` arguments, with those at some positions fixed."""
    order = [*(index for index in range(count) if index not in constants), *constants]
    place = {index: position for position, index in enumerate(order)}
    step = Step(function, [place[index] for index in range(count)], count)
    fixed = {place[index]: value for index, value in constants.items()}
    return replay_of([step], fixed, count - len(constants), count)


@lru_cache(maxsize=1024)
def _maker(
    calls: tuple[tuple[tuple[int, ...], Positions], ...],
    constants: tuple[int, ...],
    input_count: int,
    outputs: Positions,
) -> Callable[..., Function]:
    """What makes a replay of this form from its functions and constants."""
    functions = "".join(f"f{index}, " for index in range(len(calls)))
    lines = [
        f"def make({functions}{_names(constants)}):",
        f"    def replay({_names(range(input_count))}):",
        *(f"        {_value(to)} = f{index}({_names(sources)})" for index, (sources, to) in enumerate(calls)),
        f"        return {_value(outputs)}",
        "    return replay",
    ]
    namespace: dict[str, Callable[..., Function]] = {}
    exec(compile("\n".join(lines), "<replay>", "exec"), namespace)
    return namespace["make"]


def _names(positions: Iterable[int]) -> str:
    return "".join(f"v{position}, " for position in positions)


def _value(positions: Positions) -> str:
    return f"v{positions}" if isinstance(positions, int) else f"({_names(positions)})"
