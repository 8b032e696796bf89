"""The actions that run graphs of their own. A graph may read the values of those around it."""

from __future__ import annotations

import attrs

from .model import Control, Graph


@attrs.frozen(eq=False)
class Branch(Control):
    """Takes a condition, and gives the outputs of one of two graphs, which have no inputs."""

    then: Graph
    otherwise: Graph

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return self.then, self.otherwise


@attrs.frozen(eq=False)
class WithBody(Control):
    body: Graph

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return (self.body,)


@attrs.frozen(eq=False)
class Call(WithBody):
    """Runs `body` on the operands. Those left out are left out inside it too."""


@attrs.frozen(eq=False)
class Loop(WithBody):
    """Takes (trip count or None, condition or None, *carried), and gives (*carried, *stacked).

    The body takes (turn, condition, *carried), and gives (condition, *carried, *slices).
    With no condition operand, the body's condition still ends the loop, as runtimes have it.
    """


@attrs.frozen(eq=False)
class Scan(WithBody):
    """Takes (*state, *scanned), and gives (*state, *stacked). The body does the same on one slice of each."""

    input_axes: tuple[int, ...]  # one for each scanned operand
    input_reversed: tuple[bool, ...]
    output_axes: tuple[int, ...]  # one for each stacked result
    output_reversed: tuple[bool, ...]


@attrs.frozen(eq=False)
class MapSequence(WithBody):
    """Runs `body` on each item of the sequence operands, passing tensor operands whole, and gives sequences."""
