"""The result of a check, as data. `report` lays it out."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import attrs

from ...abstract import Predicate, Rewriter, UsuallyTensor, all_of
from ...checks import Diagnostic
from ...checks.prover.search import find_sizes
from ..inference import Analysis
from ..ir import Graph
from .conclusion import Condition, Unchecked, Verdict
from .contract import Contract, ContractResult
from .contract_check import ContractCheck


@attrs.frozen(eq=False, slots=False, repr=False)
class Result:
    verdict: Verdict
    diagnostics: tuple[Diagnostic, ...] = ()
    conditions: tuple[Condition, ...] = ()
    assumptions: tuple[Predicate, ...] = ()  # `str` gives each one's text
    contract: ContractResult | None = None  # if sizes or relations were given
    path: str | None = None
    analysis: Analysis | None = None  # None for an unreadable file
    unchecked: tuple[Unchecked, ...] = ()  # the requirements that rest on the data

    @property
    def graph(self) -> Graph | None:
        return self.analysis.graph if self.analysis else None

    @property
    def symbols(self) -> Mapping[str, str]:
        """Each input size's identifier, and the name that the model declares for it."""
        return self.analysis.graph.symbols if self.analysis else {}

    @property
    def inputs(self) -> dict[str, UsuallyTensor]:
        """The inputs as declared or given, apart from those that have a default."""
        if self.analysis is None:
            return {}
        graph, values = self.analysis.graph, self.analysis.scope.values
        return {name: values[name] or declared for name, declared in graph.inputs.items() if name not in graph.weights}

    @property
    def outputs(self) -> dict[str, UsuallyTensor]:
        return self.analysis.outputs if self.analysis else {}

    @cached_property
    def values(self) -> dict[str, UsuallyTensor]:
        """Every value of the main graph: weights, inputs, and the nodes' outputs in order."""
        analysis = self.analysis
        return {name: analysis.value(name) for name in analysis.scope.values if name} if analysis else {}

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(each for each in self.diagnostics if each.is_error)

    def accepts(self, /, **sizes: int) -> bool:
        """Whether the model works at these sizes, for some choice of those that are left out.

        ValueError if a name is not a free size of the model, or if the answer is undecided.
        """
        if self.analysis is None:
            return False
        graph = self.analysis.graph
        fixed = Contract(attrs.evolve(graph, premise=True), sizes, ()).fixed
        pinned = self.contract.fixed if self.contract else {}
        if other := next(
            (symbol.name for symbol, size in fixed.items() if pinned.get(symbol.name, size) != size), None
        ):
            raise ValueError(f"this report is for {other}={pinned[other]}; check without fixing it to ask about others")
        if self.verdict is Verdict.INVALID:
            return False
        at_sizes = Rewriter(fixed)
        rest = at_sizes(all_of(self.analysis.premise, *(each.predicate for each in self.conditions)))
        if self.verdict is Verdict.UNDECIDED or at_sizes(all_of(*self.assumptions)) is False:
            # The conditions do not tell the whole story here, but a check at these very sizes may.
            given = {name: value for name, value in self.inputs.items() if value != graph.inputs[name]}
            exact = ContractCheck(Contract(graph, sizes, ()), given).run().conclusion
            if exact.verdict is Verdict.UNDECIDED and rest is not False:
                raise ValueError("whether the model works at these sizes is undecided; see the report's diagnostics")
            return exact.verdict in (Verdict.VALID, Verdict.CONDITIONAL)
        return rest is True or find_sizes(rest) is not None
