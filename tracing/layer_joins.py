"""Runs a function with the ways through each layer joined at the layer's end, where that changes nothing else."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ..graph.ir import Graph
from .decisions import Decision
from .joining import Joiner
from .layer_calls import Joined, LayerCalls, Place, UnjoinedCall
from .paths import explore
from .runs import End, Run, Subject, run_once
from .state import Reach

MAX_RUNS = 1024  # for all layers together


class _NotJoinableError(Exception):
    pass


class LayerJoins:
    def __init__(self, subject: Subject, reach: Reach) -> None:
        self._subject, self._reach = subject, reach
        self._joined: dict[Place, Joined | None] = {}
        self._run_count = 0
        self.forks: list[Decision] = []  # the tests within joined layers that went both ways

    def run(self, script: Sequence[bool], until: Place | None = None) -> Run:
        while True:
            self._reach.restore()
            try:
                return run_once(self._subject, script, LayerCalls(self._joined, until, script))
            except UnjoinedCall as found:
                place = found.place
            if place not in self._joined:
                try:
                    self._joined[place] = self._join(place)
                except _NotJoinableError:
                    self._joined[place] = None

    def _join(self, place: Place) -> Joined:
        forms: set[Hashable] = set()
        names: set[str] = set()
        counts = [0]
        label = f"layer{self._run_count}_"

        def way(script: Sequence[bool]) -> Run:
            self._run_count += 1
            if self._run_count > MAX_RUNS:
                raise _NotJoinableError
            run = self.run(script, place)
            if run.ending.kind is End.RETURNED:
                forms.add(run.ending.form)
            if run.ending.kind is End.STOPPED or None in forms or len(forms) > 1:
                raise _NotJoinableError
            names.update(list(run.recorder.graph.weights)[place.weights :])
            counts.append(run.recorder.node_count)
            return run

        joiner = Joiner(Graph(), explore(way(place.outcomes), way, start=place), label)
        if any(each.kind is not End.RETURNED for each in joiner.endings):
            raise _NotJoinableError
        self.forks += joiner.forks
        return Joined(joiner.graph, forms.pop(), sorted(names), max(counts))
