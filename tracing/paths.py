"""Runs a function once for each way that its open tests can go.

Python cannot be forked in the middle of a call. So each run starts from the top, with a script of the outcomes that
lead to a way not yet taken. The runs make a tree, in which each stretch of nodes is kept once.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise

import attrs

from ..checks import Diagnostic
from ..graph.ir import Node, Weight
from .decisions import Decision
from .layer_calls import Place
from .runs import End, Ending, Run

MAX_PATHS = 128  # runs that do not end in an exception
MAX_RUNS = 512
MAX_NODES = 300_000  # in the tree, all of which are inferred once more
_RUNS_FOR_MORE_FAULTS = 16  # A path that has a fault fails whichever way its later tests go.
_TOP = Place((), 0, 0, 0)
_SETTLE = "fix some sizes with `--dim`, or state an assumption that settles a test"


@attrs.define(eq=False)
class Stretch:
    """What the function does from one open test to the next, or to its end."""

    nodes: Sequence[Node]
    weights: dict[str, Weight]
    end: Fork | Ending
    raises: Ending | None = None  # if every way on from here ends in an exception, one of them
    is_limit: bool = False  # whether it stands for the ways that a limit has left out


@attrs.define(eq=False)
class Fork:
    decision: Decision
    then: Stretch
    otherwise: Stretch


_Way = tuple[Fork, list[Decision], list[Node]]  # one not yet taken, with the decisions and the nodes before it


def stretches(root: Stretch) -> Iterator[Stretch]:
    """Each before those that follow it."""
    pending = [root]
    while pending:
        yield (stretch := pending.pop())
        if isinstance(stretch.end, Fork):
            pending += stretch.end.otherwise, stretch.end.then


def stop_at(decision: Decision, message: str, remedy: str = _SETTLE) -> Stretch:
    reason = Diagnostic("undecided-branch", message, location=decision.test.location, help=remedy)
    return Stretch((), {}, Ending(End.STOPPED, reasons=[reason]))


def explore(
    first: Run, run: Callable[[Sequence[bool]], Run], max_paths: int = MAX_PATHS, start: Place = _TOP
) -> Stretch:
    """The tree of all the runs from `start` on. Where a limit ends the search, the ways not taken end as stopped."""
    pending, after_faults = deque[_Way](), deque[_Way]()
    node_count, run_count, path_count = 0, 1, int(first.ending.kind is not End.RAISED)

    def grow(made: Run, known: int) -> Stretch:
        """The part of a run after its first `known` decisions. Its other ways are left for later."""
        nonlocal node_count
        taken, graph = made.recorder.decisions.taken, made.recorder.graph
        weights = list(graph.weights.items())
        node_end, weight_end = len(graph.nodes), len(weights)
        end: Fork | Ending = made.ending
        forks = []
        for index in reversed(range(known - 1, len(taken))):
            nodes, used = start.nodes, start.weights
            if index >= len(start.outcomes):
                nodes, used = taken[index].node_count, taken[index].weight_count
            stretch = Stretch(graph.nodes[nodes:node_end], dict(weights[used:weight_end]), end)
            node_count += len(stretch.nodes)
            if index >= known:
                end, node_end, weight_end = Fork(taken[index], stretch, stretch), nodes, used
                forks.append((end, taken[: index + 1], graph.nodes))
        for each in reversed(forks):
            (after_faults if _has_ruled_out_its_sizes(each[1]) else pending).append(each)
        return stretch

    root = grow(first, len(start.outcomes))
    facts = first.recorder.scope.facts  # all runs draw on one budget for proofs
    while run_count < MAX_RUNS and path_count <= max_paths and node_count < MAX_NODES and not facts.is_exhausted:
        if not (queue := pending or (run_count < _RUNS_FOR_MORE_FAULTS and after_faults)):
            break
        fork, way, nodes = queue.popleft()
        other = run([*(each.outcome for each in way[:-1]), False])
        run_count, path_count = run_count + 1, path_count + (other.ending.kind is not End.RAISED)
        if _repeats(other, way, nodes):
            fork.otherwise = grow(other, len(way))
        else:
            message = "the code did not do the same again when it was run for the other way of this test"
            fork.otherwise = stop_at(fork.decision, message, "keep its state in attributes, or settle the test")
    for fork, _, _ in after_faults:
        fork.otherwise = Stretch((), {}, Ending(End.STOPPED))
    if pending:
        limit = stop_at(pending[0][0].decision, f"the check stopped at its limit, after {run_count} runs of the code")
        limit.is_limit = True
        for fork, _, _ in pending:
            fork.otherwise = limit
    _mark_raising(root)
    return root


def _has_ruled_out_its_sizes(way: list[Decision]) -> bool:
    """Whether a fault came right after a test on the sizes."""
    return any(test.is_on_sizes and following.error_count > test.error_count for test, following in pairwise(way))


def _repeats(run: Run, way: list[Decision], nodes: list[Node]) -> bool:
    """Whether it got to the last test of `way` by making the same nodes."""
    taken, count = run.recorder.decisions.taken, way[-1].node_count
    if len(taken) < len(way):
        return False
    pairs = [(a.test, b.test) for a, b in zip(taken, way, strict=False)]
    pairs += islice(zip(run.recorder.nodes, nodes, strict=False), count)  # type: ignore[arg-type]
    is_same = all(a.operation.name == b.operation.name and a.inputs == b.inputs for a, b in pairs)
    return is_same and taken[len(way) - 1].node_count == count


def _mark_raising(root: Stretch) -> None:
    for stretch in reversed(list(stretches(root))):
        end = stretch.end
        if isinstance(end, Ending):
            stretch.raises = end if end.kind is End.RAISED else None
        elif end.then.raises and end.otherwise.raises:
            # A way that goes on past a guard says more than the guard does.
            stretch.raises = max(end.then, end.otherwise, key=_length).raises


def _length(stretch: Stretch) -> tuple[bool, int]:
    return isinstance(stretch.end, Fork), len(stretch.nodes)
