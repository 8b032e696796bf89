"""Checks a graph against a contract: at its fixed sizes, and over its ranges."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import attrs

from ...abstract import Predicate, Rewriter, Symbol, all_of
from ...abstract.symbolic.predicates import conjuncts
from ...checks import Diagnostic, Facts, Severity
from ...checks.prover.search import find_sizes
from ..inference.analysis import Analysis, analyse_in
from .conclusion import Conclusion, ElementCondition, Unchecked, Verdict, conclude
from .contract import (
    MAX_SAMPLES,
    MAX_TRIED_NODES,
    Contract,
    ContractResult,
    cost_of_check,
    named_sizes,
    nearest_sizes,
    sizes_text,
)

_MAX_EXCEPTIONS = 8  # sizes outside the assumptions, such as 0, that are each checked on their own
_MAX_NAMED = 4  # broken conditions, in the advice


class Checked(NamedTuple):
    analysis: Analysis
    conclusion: Conclusion
    contract: ContractResult | None = None


class _Outcome(NamedTuple):
    """Of a search through a part of the contract."""

    holds: bool = False  # whether that is proved
    failing: Mapping[Symbol, int] | None = None  # sizes at which a check has failed
    error: Diagnostic | None = None  # the first of that check


class ContractCheck:
    def __init__(self, contract: Contract) -> None:
        self.contract = contract
        # What the checks of single sizes have rested on. The report must name it too.
        self._assumed: list[Predicate] = []
        self._unchecked: list[Unchecked] = []

    def run(self) -> Checked:
        contract, checked = self.contract, self._reported
        conclusion = checked.conclusion
        if not contract.terms:
            return checked
        if not contract.has_sizes():
            return self._undecided(f"no sizes were found that meet all of {', '.join(contract.terms)}")
        if conclusion.verdict is Verdict.INVALID and self._meets_assumptions(conclusion):
            return self._violated(contract.fixed, None)
        if conclusion.failure is not None and self._meets_assumptions(conclusion):
            return self._violated(contract.fixed, conclusion.failure)
        outcome = self._search(contract, conclusion, _MAX_EXCEPTIONS)
        if outcome == _Outcome() and (outcome := self._try_every_size()).holds:
            conclusion = self._within_ranges(conclusion)
        if outcome.failing is not None:
            return self._violated(outcome.failing, outcome.error)
        if outcome.holds:
            return self._held(conclusion)
        return self._undecided(f"whether the model works for all of {', '.join(contract.terms)} could not be proved")

    @cached_property
    def symbolic(self) -> Checked:
        """The check with no size fixed."""
        analysis = analyse_in(self.contract.setting)
        return Checked(analysis, conclude(analysis))

    @cached_property
    def _reported(self) -> Checked:
        if not self.contract.fixed:
            return self.symbolic
        analysis = analyse_in(self.contract.setting.at(self.contract.fixed))
        return Checked(analysis, conclude(analysis))

    @cached_property
    def _granted(self) -> list[Predicate]:
        return self.contract.granted(self._reported.conclusion)

    def _at(self, sizes: Mapping[Symbol, int]) -> Conclusion:
        """Undecided for sizes that the premise rules out."""
        setting = self.contract.setting.at(sizes)
        return Conclusion(Verdict.UNDECIDED) if setting.is_ruled_out else conclude(analyse_in(setting))

    def _failure_at(self, sizes: Mapping[Symbol, int]) -> _Outcome:
        error = self._at(sizes).failure
        if error is None or not self.contract.at(sizes).has_sizes():
            return _Outcome()
        return _Outcome(failing=sizes, error=error)

    def _meets_assumptions(self, conclusion: Conclusion) -> bool:
        """Whether some sizes in the contract do, so that the verdict speaks of them."""
        contract = self.contract
        return not contract.ranges or find_sizes(all_of(contract.domain, *conclusion.assumptions)) is not None

    def _search(self, contract: Contract, conclusion: Conclusion, exceptions: int) -> _Outcome:
        """Looks through `contract` with the conclusion for its fixed sizes."""
        # What was assumed of a size that is now fixed is for `conclusion` to assume anew, or to refute.
        kept = (each for each in self._granted if each.symbols.isdisjoint(contract.fixed))
        granted = all_of(*kept, *contract.free_assumptions(conclusion))
        found, is_proved = contract.counterexample(conclusion, granted)
        is_open = not _works(conclusion)
        corners = [{s: each[end] for s, each in contract.ranges.items()} for end in (0, -1) if contract.ranges]
        for sizes in [found] if found else corners if is_open else []:
            if (outcome := self._failure_at(contract.fixed | sizes)).failing is not None:
                return outcome
        empty = [symbol for symbol, size in (found or {}).items() if size == 0 and symbol in contract.ranges]
        empty = empty if found else contract.assumed_not_empty(conclusion)
        if not empty or not exceptions:
            return _Outcome(holds=is_proved and not is_open and not empty)
        # Only an assumption broke, so the empty size gets a check of its own, and the rest of the range another.
        at_zero = self._search_anew(contract.at({empty[0]: 0}), exceptions // 2)
        if at_zero.failing is not None:
            return at_zero
        above = self._search(contract.after_first(empty[0]), conclusion, exceptions - 1)
        return above._replace(holds=above.holds and at_zero.holds)

    def _search_anew(self, contract: Contract, exceptions: int) -> _Outcome:
        conclusion = self._at(contract.fixed)
        if conclusion.failure is not None:
            sizes = find_sizes(all_of(contract.domain, *conclusion.assumptions), extra=contract.ranges)
            return _Outcome() if sizes is None else self._failure_at(contract.fixed | sizes)
        self._assumed += contract.free_assumptions(conclusion)
        self._unchecked += [*conclusion.unchecked, *self._unstated_ranges(contract, conclusion)]
        return self._search(contract, conclusion, exceptions)

    def _unstated_ranges(self, part: Contract, conclusion: Conclusion) -> list[Unchecked]:
        """The nodes that need more of an input's elements, in this part, than the reported element conditions say."""
        reported = {each.input: each for each in self._reported.conclusion.element_conditions}
        at_sizes, facts = Rewriter(part.fixed), Facts().given(part.domain)

        def is_stated(needed: ElementCondition) -> bool:
            if (stated := reported.get(needed.input)) is None:
                return False
            within = all_of(stated.min >= needed.min, stated.max <= needed.max)
            return facts.can_evaluate(within) and facts.proves(at_sizes(within))

        values = {value for each in conclusion.element_conditions if not is_stated(each) for value in each.values}
        return [each for each in conclusion.element_needs if each.value in values]

    def _try_every_size(self) -> _Outcome:
        contract = self.contract
        cost = cost_of_check(contract.setting.graph)
        if not contract.ranges:
            return _Outcome()
        if contract.count * cost > MAX_TRIED_NODES:
            return self._try_some_sizes(min(MAX_SAMPLES, MAX_TRIED_NODES // cost))
        for sizes in contract.points():
            if not (outcome := self._search_anew(contract.at(sizes), 0)).holds:
                return outcome
        return _Outcome(holds=True)

    def _try_some_sizes(self, count: int) -> _Outcome:
        contract, chance = self.contract, random.Random(0)
        for _ in range(count):
            sizes = {
                symbol: chance.randrange(each[0], each[-1] + 1, each.step) for symbol, each in contract.ranges.items()
            }
            if (outcome := self._failure_at(contract.fixed | sizes)).failing is not None:
                return outcome
        return _Outcome()

    def _with_rounding_warned_of(
        self, diagnostics: Iterable[Diagnostic], sizes: Mapping[Symbol, int]
    ) -> tuple[Diagnostic, ...]:
        """Rounding in a 16-bit float is a warning where `sizes` are above a limit that the formulas assume."""
        general, at_sizes = self.symbolic.conclusion, Rewriter(sizes)
        at_least_sizes = Rewriter(dict.fromkeys(sizes, 1))
        if not any(at_sizes(each) is False and at_least_sizes(each) is not False for each in general.assumptions):
            return tuple(diagnostics)
        notes = (each for each in general.diagnostics if each.code == "size-rounds")
        others = (each for each in diagnostics if each.code != "size-rounds")
        return (*others, *(attrs.evolve(note, severity=Severity.WARNING) for note in notes))

    def _within_ranges(self, conclusion: Conclusion) -> Conclusion:
        """What is known once every size has been tried. It says nothing of other sizes, so it assumes the ranges."""
        if _works(conclusion):
            return conclusion
        ranges = (part for part in conjuncts(self.contract.box) if isinstance(part, Predicate))
        return attrs.evolve(
            conclusion,
            verdict=Verdict.CONDITIONAL if conclusion.conditions else Verdict.VALID,
            diagnostics=tuple(
                each for each in conclusion.diagnostics if not each.is_error and each.code != "undecided"
            ),
            assumptions=tuple(dict.fromkeys([*ranges, *conclusion.assumptions])),
        )

    def _held(self, conclusion: Conclusion) -> Checked:
        contract = self.contract
        assumptions = list(conclusion.assumptions)
        for each in dict.fromkeys(self._assumed):
            if not Facts().given(all_of(contract.domain, *assumptions)).proves(each):
                assumptions.append(each)
        listed = {entry.value for entry in conclusion.unchecked}
        unlisted = {entry.value: entry for entry in self._unchecked if entry.value not in listed}
        conclusion = attrs.evolve(
            conclusion, assumptions=tuple(assumptions), unchecked=(*conclusion.unchecked, *unlisted.values())
        )
        apart = (contract.uncovered_sizes(each.predicate) for each in conclusion.conditions)
        uncovered = tuple(sorted({symbol.name for symbols in apart for symbol in symbols}))
        result = ContractResult(
            "holds", contract.terms, fixed=named_sizes(contract.fixed), domain=contract.domain, uncovered=uncovered
        )
        return Checked(self._reported.analysis, conclusion, result)

    def _undecided(self, why: str) -> Checked:
        contract, (analysis, conclusion, _) = self.contract, self._reported
        note = Diagnostic("undecided", why)
        largest = contract.fixed | {symbol: each[-1] for symbol, each in contract.ranges.items()}
        diagnostics = self._with_rounding_warned_of(conclusion.diagnostics, largest)
        conclusion = attrs.evolve(conclusion, verdict=Verdict.UNDECIDED, diagnostics=(*diagnostics, note))
        return Checked(
            analysis,
            conclusion,
            ContractResult("undecided", contract.terms, fixed=named_sizes(contract.fixed), domain=contract.domain),
        )

    def _violated(self, sizes: Mapping[Symbol, int], error: Diagnostic | None) -> Checked:
        """`error` is from the check at a counterexample in the ranges; without it, the reported check has failed."""
        contract, (analysis, conclusion, _) = self.contract, self._reported
        changes = self._nearest(sizes)
        advice = "; ".join(filter(None, [self._needs(sizes), _offer(changes)])) or None
        if error is None:
            helped = [
                attrs.evolve(each, help=advice) if advice and each.is_error else each for each in conclusion.diagnostics
            ]
        else:
            message = f"at {_listed(sizes)}, {error.message}" if sizes else error.message
            first = attrs.evolve(error, code="contract-violated", severity=Severity.ERROR, message=message, help=advice)
            helped = [first, *conclusion.diagnostics]
        nearest = tuple(named_sizes({**sizes, **change}) for change in changes)
        result = ContractResult(
            "violated",
            contract.terms,
            named_sizes(sizes) or None,
            nearest,
            fixed=named_sizes(contract.fixed),
            domain=contract.domain,
        )
        diagnostics = self._with_rounding_warned_of(helped, sizes)
        return Checked(analysis, attrs.evolve(conclusion, diagnostics=diagnostics), result)

    def _needs(self, sizes: Mapping[Symbol, int]) -> str:
        """The conditions that `sizes` break."""
        general, at_sizes = self.symbolic.conclusion, Rewriter(sizes)
        if general.verdict is Verdict.INVALID:
            return ""
        broken = [each.statement for each in general.conditions if at_sizes(each.predicate) is False]
        if len(broken) > _MAX_NAMED + 1:
            broken[_MAX_NAMED:] = [f"{len(broken) - _MAX_NAMED:,} more conditions"]
        return f"this model needs {' and '.join(broken)}" if broken else ""

    def _nearest(self, sizes: Mapping[Symbol, int]) -> list[dict[Symbol, int]]:
        """Changes to `sizes` that make the model work. The conditions suggest them, and a check confirms each."""
        general = self.symbolic.conclusion
        if general.verdict is Verdict.INVALID:
            return []
        setting = self.contract.setting
        other_ranges = setting.relations is True or self.contract.at(sizes).box
        changes = nearest_sizes(general, all_of(setting.premise, other_ranges), sizes)
        return [change for change in changes if self._works_at({**sizes, **change})]

    def _works_at(self, sizes: Mapping[Symbol, int]) -> bool:
        """A relation may leave a choice of other sizes. The contract covers those, so they must all work."""
        conclusion = self._at(sizes)
        if not _works(conclusion) or self.contract.setting.relations is True:
            return _works(conclusion)
        part = ContractCheck(self.contract.at(sizes))
        is_possible = part.contract.has_sizes() and part._meets_assumptions(conclusion)
        return is_possible and part._search(part.contract, conclusion, 0).holds


def _works(conclusion: Conclusion) -> bool:
    """Whether it is proved that the conditions are enough, whatever the data."""
    return conclusion.verdict in (Verdict.VALID, Verdict.CONDITIONAL) and conclusion.failure is None


def _listed(sizes: Mapping[Symbol, int]) -> str:
    return sizes_text(named_sizes(sizes))


def _offer(changes: list[dict[Symbol, int]]) -> str:
    if len(changes) == 1 and len(changes[0]) == 1:
        return f"the nearest size that works is {_listed(changes[0])}"
    return f"the nearest sizes that work are {' and '.join(map(_listed, changes))}" if changes else ""
