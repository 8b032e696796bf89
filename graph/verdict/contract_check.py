"""Checks a graph against a contract: at its fixed sizes, and over its ranges."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Literal, NamedTuple

import attrs

from ...abstract import Abstract, Rewriter, Symbol, all_of, map_dims
from ...checks import Diagnostic
from ..inference.analysis import Analysis, analyse
from .conclusion import Conclusion, Verdict, conclude
from .contract import Contract, ContractResult, nearest_sizes

_MAX_EXCEPTIONS = 8  # sizes outside the assumptions, such as 0, that are each checked on their own


class Checked(NamedTuple):
    analysis: Analysis
    conclusion: Conclusion
    contract: ContractResult | None = None


@attrs.define(slots=False)
class ContractCheck:
    contract: Contract
    inputs: Mapping[str, Abstract]  # those given in place of the declared ones
    read_values: bool = True

    def run(self) -> Checked:
        contract = self.contract
        analysis, conclusion, _ = checked = self._at(contract.fixed) if contract.fixed else self._symbolic
        if not contract.terms:
            return checked
        if conclusion.verdict is Verdict.INVALID:
            return self._violated(checked, contract.fixed, None)
        status, sizes = self._search(contract, conclusion, _MAX_EXCEPTIONS)
        if sizes is not None:
            return self._violated(checked, sizes, self._at(sizes).conclusion)
        if status == "undecided":
            message = f"whether the model works for all of {', '.join(contract.terms)} could not be proved"
            conclusion = attrs.evolve(
                conclusion, diagnostics=(*conclusion.diagnostics, Diagnostic("undecided", message))
            )
            conclusion = attrs.evolve(conclusion, verdict=Verdict.UNDECIDED)
        return Checked(analysis, conclusion, ContractResult(status, contract.terms, fixed=_named(contract.fixed)))

    @cached_property
    def _symbolic(self) -> Checked:
        return self._at({})

    def _at(self, sizes: Mapping[Symbol, int]) -> Checked:
        graph, fix = self.contract.graph, Rewriter(sizes)
        given = {**({n: v for n, v in graph.inputs.items() if n not in graph.weights} if sizes else {}), **self.inputs}
        inputs = {name: map_dims(value, fix) for name, value in given.items()}
        analysis = analyse(graph, inputs, fix(self.contract.premise), read_values=self.read_values)
        return Checked(analysis, conclude(analysis))

    def _search(
        self, contract: Contract, conclusion: Conclusion, exceptions: int
    ) -> tuple[Literal["holds", "undecided"], dict[Symbol, int] | None]:
        """Sizes in the contract at which the model surely fails, or else how sure it is that there are none."""
        found, is_proved = contract.counterexample(conclusion)
        corners = [{s: each[end] for s, each in contract.ranges.items()} for end in (0, -1)]
        is_open = conclusion.verdict is Verdict.UNDECIDED
        for sizes in [found] if found else corners if is_open and contract.ranges else []:
            sizes = contract.fixed | sizes
            if Rewriter(sizes)(contract.premise) is not False and self._at(sizes).conclusion.verdict is Verdict.INVALID:
                return "undecided", sizes
        empty = next(
            (symbol for symbol, size in (found or {}).items() if size == 0 and symbol in contract.ranges), None
        )
        if empty is None or not exceptions:
            return "holds" if is_proved and not is_open else "undecided", None
        # Only an assumption broke, so the empty size gets a check of its own, and the rest of the range another.
        at_zero, above = contract.split(empty)
        zero_case = self._at(at_zero.fixed).conclusion
        if zero_case.verdict is Verdict.INVALID:
            return "undecided", contract.fixed | (found or {})
        outcomes = [self._search(at_zero, zero_case, exceptions // 2), self._search(above, conclusion, exceptions - 1)]
        return max(outcomes, key=lambda outcome: (outcome[1] is not None, outcome[0] == "undecided"))

    def _violated(self, checked: Checked, sizes: Mapping[Symbol, int], failure: Conclusion | None) -> Checked:
        """`failure` is the check at a counterexample from the ranges; without it, `checked` has failed itself."""
        contract, general = self.contract, self._symbolic.conclusion
        changes, advice = [], None
        if general.verdict is not Verdict.INVALID:
            changes = nearest_sizes(general, all_of(contract.graph.premise, contract.premise), sizes)
            broken = [each.main_case for each in general.conditions if Rewriter(sizes)(each.predicate) is False]
            needs = f"this model needs {' and '.join(broken)}" if broken else ""
            advice = "; ".join(filter(None, [needs, _offer(changes)])) or None
        errors = [each for each in (failure or checked.conclusion).diagnostics if each.is_error]
        if failure is None:
            helped = [
                attrs.evolve(e, help=advice) if advice and e in errors else e for e in checked.conclusion.diagnostics
            ]
        else:
            message = f"at {_listed(sizes)}, {errors[0].message}"
            first = attrs.evolve(errors[0], code="contract-violated", message=message, help=advice)
            helped = [first, *checked.conclusion.diagnostics]
        nearest = tuple(_named({**sizes, **change}) for change in changes)
        result = ContractResult(
            "violated", contract.terms, _named(sizes) or None, nearest, fixed=_named(contract.fixed)
        )
        return Checked(checked.analysis, attrs.evolve(checked.conclusion, diagnostics=tuple(helped)), result)


def _named(sizes: Mapping[Symbol, int]) -> dict[str, int]:
    return {symbol.name: size for symbol, size in sizes.items()}


def _listed(sizes: Mapping[Symbol, int]) -> str:
    return ", ".join(f"{symbol.name}={size}" for symbol, size in sizes.items())


def _offer(changes: list[dict[Symbol, int]]) -> str:
    if len(changes) == 1 and len(changes[0]) == 1:
        return f"the nearest size that works is {_listed(changes[0])}"
    return f"the nearest sizes that work are {' and '.join(map(_listed, changes))}" if changes else ""
