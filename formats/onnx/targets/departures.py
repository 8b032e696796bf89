"""The registry of a runtime's departures from the specification.

Each has the name of a probe in `tools/targets/probes`, and the table says which releases have it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from ....checks import CheckAndConvert
from ..source import OnnxOperation
from .kernels import Use

Requirements: TypeAlias = Callable[[CheckAndConvert, Use], None]
Change: TypeAlias = Callable[[OnnxOperation], OnnxOperation]


class Refusal(NamedTuple):
    departure: str
    state: Requirements
    advice: str | None


class Tolerance(NamedTuple):
    departure: str
    change: Change


# By the operator's name, with its domain in front unless that is the default.
REFUSALS: dict[str, list[Refusal]] = defaultdict(list)
TOLERANCES: dict[str, list[Tolerance]] = defaultdict(list)


def refusal(departure: str, operators: str, advice: str | None = None) -> Callable[[Requirements], Requirements]:
    """The decorated function states what the runtime needs of a node that the specification allows.

    It uses the code `target-load` or `target-run`. `advice` is the help of a finding that has none of its own.
    """

    def register(state: Requirements) -> Requirements:
        for name in operators.split():
            REFUSALS[name].append(Refusal(departure, state, advice))
        return state

    return register


def tolerance(departure: str, operators: str) -> Callable[[Change], Change]:
    """The decorated function gives the operation that the runtime does in place of the specified one."""

    def register(change: Change) -> Change:
        for name in operators.split():
            TOLERANCES[name].append(Tolerance(departure, change))
        return change

    return register
