"""The result of a check."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import attrs

from ..abstract import Abstract, Predicate, evaluate
from ..checks import Diagnostic
from ..graph import Analysis, Graph
from ..graph.conclusion import Condition, Verdict
from ..graph.contract import ContractResult


@attrs.frozen(eq=False, slots=False, repr=False)
class Report:
    verdict: Verdict
    diagnostics: tuple[Diagnostic, ...] = ()
    conditions: tuple[Condition, ...] = ()
    assumptions: tuple[Predicate, ...] = ()  # `str` gives each one's text
    contract: ContractResult | None = None  # if sizes or relations were given
    path: str | None = None
    _analysis: Analysis | None = None  # None for an unreadable file

    @property
    def graph(self) -> Graph | None:
        return self._analysis and self._analysis.graph

    @property
    def symbols(self) -> Mapping[str, str]:
        """Each input size's identifier, and the name that the model declares for it."""
        return self._analysis.graph.symbols if self._analysis else {}

    @property
    def inputs(self) -> dict[str, Abstract]:
        """The inputs as declared or given, apart from those that have a default."""
        if self._analysis is None:
            return {}
        graph, values = self._analysis.graph, self._analysis.scope.values
        return {name: values[name] or declared for name, declared in graph.inputs.items() if name not in graph.weights}

    @property
    def outputs(self) -> dict[str, Abstract]:
        return self._analysis.outputs if self._analysis else {}

    @cached_property
    def values(self) -> dict[str, Abstract]:
        """Every value of the main graph: weights, inputs, and the nodes' outputs in order."""
        analysis = self._analysis
        return {name: analysis.value(name) for name in analysis.scope.values if name} if analysis else {}

    def accepts(self, **sizes: int) -> bool:
        """Whether the model works at these input sizes."""
        return self.verdict != Verdict.INVALID and all(evaluate(each.predicate, sizes) for each in self.conditions)
