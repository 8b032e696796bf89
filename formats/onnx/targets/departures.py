"""The registry of a runtime's departures from the specification.

Each has the name of a probe in `tools/targets/probes.txt`, and the table says which releases have it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from ....abstract import Abstract, Cond
from ....checks import CheckAndConvert
from ..source import OnnxOperation
from .kernels import Use
from .runtime import Runtime

Requirements: TypeAlias = Callable[[CheckAndConvert, Use], None]
Change: TypeAlias = Callable[[OnnxOperation], OnnxOperation]
Reader: TypeAlias = Callable[[Use], "Sequence[Abstract | None] | None"]
Guard: TypeAlias = Callable[[Use], Cond]
Blur: TypeAlias = Callable[[CheckAndConvert, Use, Sequence[Abstract]], Sequence[Abstract]]


class Refusal(NamedTuple):
    departure: str
    state: Requirements
    advice: str | None
    of_kernel: bool  # if so, it lapses where the runtime uses the operator's function body


class Tolerance(NamedTuple):
    departure: str
    change: Change


class Reading(NamedTuple):
    departure: str
    read: Reader


class Leniency(NamedTuple):
    departure: str
    guard: Guard
    codes: frozenset[str]


class Gap(NamedTuple):
    departure: str
    guard: Guard
    needs: str
    blur: Blur | None


class Suspicion(NamedTuple):
    departure: str
    guard: Guard


Departure: TypeAlias = Refusal | Tolerance | Reading | Leniency | Gap | Suspicion
D = TypeVar("D", Refusal, Tolerance, Reading, Leniency, Gap, Suspicion)
F = TypeVar("F")

# By the operator's name, with its domain in front unless that is the default. `domain.*` stands for all of a domain.
DEPARTURES: dict[str, list[Departure]] = defaultdict(list)


def departures_of(kind: type[D], operation: OnnxOperation, runtime: Runtime) -> list[D]:
    if operation.node is None:
        return []
    listed = (*DEPARTURES.get(operation.full_name, ()), *DEPARTURES.get(f"{operation.domain}.*", ()))
    return [each for each in listed if isinstance(each, kind) and runtime.departs(each.departure)]


def _registering(operators: str, make: Callable[[F], Departure]) -> Callable[[F], F]:
    def register(function: F) -> F:
        for name in operators.split():
            DEPARTURES[name].append(make(function))
        return function

    return register


def nothing_known(check: CheckAndConvert, use: Use, results: Sequence[Abstract]) -> Sequence[Abstract]:
    """The `blur` of a gap in which any size may differ."""
    return ()


def refusal(
    departure: str, operators: str, advice: str | None = None, *, of_kernel: bool = True
) -> Callable[[Requirements], Requirements]:
    """The decorated function states what the runtime needs of a node that the specification allows.

    It uses the code `target-load` or `target-run`. `advice` is the help of a finding that has none of its own.
    """
    return _registering(operators, lambda state: Refusal(departure, state, advice, of_kernel))


def tolerance(departure: str, operators: str) -> Callable[[Change], Change]:
    """The decorated function gives the operation that the runtime does in place of the specified one."""
    return _registering(operators, lambda change: Tolerance(departure, change))


def reading(departure: str, operators: str) -> Callable[[Reader], Reader]:
    """The decorated function gives the inputs that the runtime takes these for, or None if they are the same."""
    return _registering(operators, lambda read: Reading(departure, read))


def leniency(departure: str, operators: str, codes: str) -> Callable[[Guard], Guard]:
    """The decorated function says for which inputs the runtime skips the checks with these codes.

    What it then computes is anyone's guess, so such a fault is a warning, and the verdict is undecided.
    """
    return _registering(operators, lambda guard: Leniency(departure, guard, frozenset(codes.split())))


def gap(departure: str, operators: str, needs: str, blur: Blur | None = None) -> Callable[[Guard], Guard]:
    """The decorated function says when the runtime may fail or give another shape, in a way that has no rule.

    `needs` names what would keep the node out of that case. Where the data decides that, the node is only unchecked.
    If a run may then succeed with other shapes, `blur` gives what is true of the results either way.
    """
    return _registering(operators, lambda guard: Gap(departure, guard, needs, blur))


def suspicion(departure: str, operators: str) -> Callable[[Guard], Guard]:
    """The decorated function says when the runtime's inference may refuse the node, or get its shapes wrong.

    `folding.py` then finds out whether it does. A node with a `nonstandard` note is looked into without this.
    """
    return _registering(operators, lambda guard: Suspicion(departure, guard))
