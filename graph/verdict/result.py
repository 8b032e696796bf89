"""The result of a check, as data. `report` lays it out."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Self

import attrs

from ...abstract import Cond, Predicate, Rewriter, UsuallyTensor, all_of, map_dims, negate
from ...checks import Diagnostic, Facts
from ...checks.prover.search import find_sizes
from ..inference import Analysis
from ..inference.analysis import analyse_in
from ..inference.flags import flag_cases
from ..inference.setting import Setting
from ..ir import Graph
from .conclusion import FAILS_ON_DATA, Conclusion, Condition, ElementCondition, Unchecked, Verdict, conclude
from .contract import ContractResult, parse_sizes


@attrs.frozen
class Silence:
    """A comment, or an entry of the configuration, that asks for a finding to be set aside."""

    file: str
    line: int | None = None  # None for the configuration
    reason: str = ""

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


@attrs.frozen
class Silenced:
    finding: Diagnostic
    by: Silence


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
    element_conditions: tuple[ElementCondition, ...] = ()
    silenced: tuple[Silenced, ...] = ()  # they are not among the diagnostics, but the verdict takes them in

    @classmethod
    def of(
        cls, analysis: Analysis, found: Conclusion, contract: ContractResult | None = None, path: str | None = None
    ) -> Self:
        stated = found.verdict, found.diagnostics, found.conditions, found.assumptions
        return cls(*stated, contract, path, analysis, found.unchecked, found.element_conditions)

    @cached_property
    def cases(self) -> dict[str, Result]:
        """The check for each setting of the flags that the branches tell apart, under a text such as `sr == 16000`."""
        settings = flag_cases(self.analysis) if self.analysis and self.verdict is not Verdict.INVALID else {}
        analyses = {text: analyse_in(setting) for text, setting in settings.items()}
        return {text: Result.of(analysis, conclude(analysis)) for text, analysis in analyses.items()}

    @property
    def graph(self) -> Graph | None:
        return self.analysis.graph if self.analysis else None

    @property
    def target(self) -> str | None:
        """The runtime that the verdict is about, as in `onnxruntime 1.32`. None for the specification."""
        return self.analysis.graph.target if self.analysis else None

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
        inputs = {
            name: values[name] or declared for name, declared in graph.inputs.items() if name not in graph.weights
        }
        return {name: map_dims(value, self.analysis.with_short_names) for name, value in inputs.items()}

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
        """Whether the model works at these sizes, on the worst data too.

        Sizes that are left out may be any that meet the assumptions.
        ValueError if a name is not a free size of the model, or if the answer is undecided.
        """
        if self.analysis is None:
            return False
        fixed, _ = parse_sizes(self.analysis.setting, sizes)
        pinned = self.contract.fixed if self.contract else {}
        for symbol, size in fixed.items():
            if pinned.get(symbol.name, size) != size:
                own = f"{symbol.name}={pinned[symbol.name]}"
                raise ValueError(f"this report is for {own}; check without fixing it to ask about others")
        setting = self.analysis.setting.at(fixed)
        if setting.is_ruled_out:
            return False
        answer = self._answer_of_conditions(setting)
        if answer is not None:
            return answer
        exact = conclude(analyse_in(setting))
        if exact.verdict is Verdict.UNDECIDED and exact.failure is None:
            raise ValueError("whether the model works at these sizes is undecided; see the report's diagnostics")
        return exact.failure is None

    def _answer_of_conditions(self, setting: Setting) -> bool | None:
        """None where the conditions do not tell the whole story, and only a check at these very sizes can."""
        at_sizes = Rewriter(setting.fixed)
        assumed = all_of(setting.premise, at_sizes(all_of(*self.assumptions)))
        findings = (*self.diagnostics, *(each.finding for each in self.silenced))
        if self.verdict is not Verdict.INVALID and not any(each.code == FAILS_ON_DATA for each in findings):
            needed = at_sizes(all_of(*(each.predicate for each in self.conditions)))
            if _is_met(all_of(assumed, needed)):
                return None if self.verdict is Verdict.UNDECIDED else True
            if not Facts().given(assumed).proves(negate(needed)):
                return None
        return False if _is_met(assumed) else None


def _is_met(cond: Cond) -> bool:
    """Whether sizes are found that meet it."""
    return cond if isinstance(cond, bool) else find_sizes(cond) is not None
