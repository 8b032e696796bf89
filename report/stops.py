"""Where a run stops at sizes that are refused, and so which tensors it computes.

Inference simplifies each value under the requirements of the nodes up to its own. So the formula that it recorded is
true exactly where those hold, which is where a run gets that far. The shorter formula that a report prints rests on
all the requirements, and is false at sizes that a later node refuses.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..abstract import on_inputs_only
from ..graph.inference import Analysis
from ..graph.inference.scope import Log, Scope, Site
from ..graph.verdict.conclusion import explains_undecided
from ..graph.verdict.sorting import sort_requirements
from .formulas import Formulas


class Stop(NamedTuple):
    """A node at which a run ends unless a term is true."""

    term: int
    site: Site
    message: str


class Stops:
    def __init__(self, analysis: Analysis, formulas: Formulas) -> None:
        self._formulas = formulas
        self._at: dict[Site, list[Stop]] = defaultdict(list)
        self._inner: dict[Site | None, list[Scope]] = defaultdict(list)
        self._gates: dict[Scope, dict[str, int]] = {}
        self.in_order: list[Stop] = []  # those that end the whole run, whichever branches it takes

        for scope in analysis.scopes():
            self._inner[scope.caller].append(scope)
        for log in {id(scope.log): scope.log for scope in analysis.scopes()}.values():
            for stop in self._stops_in(log, analysis):
                self._place(stop, log)
        self.finishes = self._walk(analysis.scope, Formulas.ALWAYS)  # the term for a run that gets to its end

    def gate(self, scope: Scope, name: str) -> int:
        """The term that is true where a run computes this value."""
        return self._gates.get(scope, {}).get(name, self.finishes)

    def _stops_in(self, log: Log, analysis: Analysis) -> Iterator[Stop]:
        requirements = log.conditions
        if log is analysis.log and not all(on_inputs_only(each.requirement.cond) for each in requirements):
            requirements = sort_requirements(analysis).conditions  # with the sizes that no data could suit
        for recorded in requirements:
            term = self._formulas.term(recorded.requirement.cond)
            first_in_each_scope = {site.scope: site for site in reversed(recorded.sites)}
            for site in reversed(first_in_each_scope.values()):
                yield Stop(term, site, recorded.requirement.message)
        for finding in log.findings:
            error = finding.diagnostic
            if finding.site and error.is_error and not explains_undecided(error):
                yield Stop(Formulas.PAST_ERROR, finding.site, analysis.present_text(error.message))

    def _place(self, stop: Stop, log: Log) -> None:
        """At its node and at those that run it, as far as `log` speaks for their graphs."""
        site: Site | None = stop.site
        while site is not None:
            if site.scope.log is log:
                self._at[site].append(stop)
            site = site.scope.caller

    def _walk(self, scope: Scope, gate: int) -> int:
        both = self._formulas.both
        if scope.guard is not None:
            gate = both(gate, self._formulas.term(scope.guard))
        gates = self._gates[scope] = dict.fromkeys([*scope.graph.inputs, *scope.graph.weights], gate)
        for node in scope.graph.nodes:
            site = Site(scope, node)
            for inner in self._inner.get(site, ()):
                self._walk(inner, gate)
            for stop in self._at.get(site, ()):
                gate = both(gate, stop.term)
                if scope.caller is None:
                    self.in_order.append(stop)
            gates.update(dict.fromkeys(node.outputs, gate))
        return gate
