"""Whether a new model can replace an old one: it takes all that the old one took, and gives outputs of the same types.

The new model is checked on the old one's inputs, so that the formulas of both are in the same sizes. What it needs
of them, and that each output keeps its type, are then claims about the sizes at which the old model works.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator, Mapping
from typing import Generic, TypeVar

import attrs

from ...abstract import Abstract, AbstractTensor, Cond, Predicate, Rewriter, SymbolKind, all_of, dims_in, symbols_of
from ...checks import Diagnostic, Facts, Severity
from ..inference.analysis import analyse_in
from ..inference.flags import can_be_flag, with_flags, with_symbols_for
from ..inference.setting import Setting
from ..ir import Graph
from .alignment import align
from .conclusion import Conclusion, Verdict, conclude, explains_undecided
from .contract import Contract, named_sizes, sizes_text
from .contract_check import Checked
from .data_changes import data_remarks, element_claims
from .interfaces import named, pair_up
from .limits import can_be_broken
from .result import Result
from .sweep import Broken, Claim, Claims, Sweep
from .type_match import match_types

R_co = TypeVar("R_co", bound=Result, covariant=True)

_WORKS = "the new model works wherever the old one does"
_WORKS_ON_ANY_DATA = "the new model works at the sizes that the old one takes with some data only"
_MAX_NAMED = 3  # broken conditions, in the advice


class Outcome(enum.StrEnum):
    COMPATIBLE = "compatible"
    INCOMPATIBLE = "incompatible"
    UNDECIDED = "undecided"


@attrs.frozen(eq=False, repr=False)
class Differences(Generic[R_co]):
    """The result of a comparison, as data. Sizes have the old model's names."""

    old: R_co
    new: R_co
    verdict: Outcome
    diagnostics: tuple[Diagnostic, ...]
    counterexample: Mapping[str, int] | None  # sizes at which the old model works, and the new one cannot replace it
    terms: tuple[str, ...]  # of the contract that narrows the sizes compared
    assumptions: tuple[Predicate, ...]
    inputs: Mapping[str, str]  # the new model's name for each of the old one's
    outputs: Mapping[str, str]

    @property
    def can_replace(self) -> bool:
        """Whether that is proved."""
        return self.verdict is Outcome.COMPATIBLE

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(each for each in self.diagnostics if each.is_error)


D = TypeVar("D", bound=Differences[Result])


class Comparer:
    def __init__(
        self,
        old: Setting,
        new: Graph,
        check: Callable[[Setting], Checked],
        contract_of: Callable[[Setting], Contract],
        *,
        by_position: bool,
    ) -> None:
        """`check` checks a model at all its sizes, and `contract_of` gives those of the old one that matter."""
        self.new = check(Setting(new))
        self._pairing = pair_up(old, new, by_position=by_position)
        self.old = check(self._with_flags_of_both(_with_defaults_given(old)))
        self._contract = contract_of(self.old.analysis.setting)
        self._alignment = align(self._contract.setting, new, self._pairing.inputs)
        self._aligned = check(self._alignment.setting)

    def run(self, kind: type[D], old: Result, new: Result) -> D:
        """The differences as a `kind`, with these results for `self.old` and `self.new`."""
        sweep = Sweep(self._contract, self._claims, tries_edges=True)
        unproved = sweep.run()
        findings = [*self._pairing.findings, *self._alignment.findings, *self._breaks(sweep)]
        doubts = list(self._doubts(sweep, unproved))
        verdict = Outcome.UNDECIDED if doubts else Outcome.COMPATIBLE
        if any(each.is_error for each in findings):
            verdict = Outcome.INCOMPATIBLE
        if Verdict.INVALID not in (self.old.conclusion.verdict, self._aligned.conclusion.verdict):
            findings += [*data_remarks(self.old, self._aligned, self._pairing.inputs), *self._sized_by_data()]
            findings += [*self._new_limits(sweep.assumed), *self._new_refusals()]
        first = next(iter(sweep.broken.values()), None)
        counterexample = None if first is None else named_sizes(first.sizes)
        diagnostics, assumptions = tuple(dict.fromkeys(findings + doubts)), tuple(dict.fromkeys(sweep.assumed))
        pairs = self._pairing.inputs, self._pairing.outputs
        return kind(old, new, verdict, diagnostics, counterexample, self._contract.terms, assumptions, *pairs)

    def _with_flags_of_both(self, old: Setting) -> Setting:
        old, flags = with_flags(old), self.new.analysis.setting.flags.values()
        given = {**old.graph.inputs, **old.inputs}
        names = (name for name, new_name in self._pairing.inputs.items() if new_name in flags)
        return with_symbols_for(old, [name for name in names if can_be_flag(given[name])])

    def _claims(self, part: Contract) -> Claims:
        old = _within(self.old, part)
        if old.conclusion.verdict is Verdict.INVALID:
            return Claims([], [old.analysis], False, True, old.conclusion.assumptions)
        new = _within(self._aligned, part, old.analysis.setting)
        own = frozenset(self._contract.sizes)
        at_sizes = Rewriter(old.analysis.setting.fixed)

        claims, fitting = [], []
        for cond, reason in self._alignment.fits:
            finding = Diagnostic("sizes-lost", f"the old model works, but the new one {reason}")
            statement = f"the old model's inputs fit the new one, which {reason}"
            topic = cond if isinstance(cond, Predicate) else reason  # the axes of 32 caches make one finding
            claims.append(Claim(topic, None if cond is None else at_sizes(cond), statement, finding))
            fitting.append(cond is None or at_sizes(cond))
        fits = all_of(*fitting)
        # An input that only the new model has may have sizes of its own.
        needs = [each for each in new.conclusion.conditions if each.predicate.symbols <= own]
        claims += self._running(old.conclusion, attrs.evolve(new.conclusion, conditions=tuple(needs)), fits)
        if Verdict.INVALID not in (new.conclusion.verdict, self.new.conclusion.verdict):
            runs = all_of(fits, *(each.predicate for each in needs if each.when is None))
            results = (*element_claims(old, new, self._pairing.inputs), *self._output_claims(old, new))
            claims += [each._replace(premise=runs) for each in results]

        assumptions = [each for each in new.conclusion.assumptions if each.symbols <= own]
        assumptions.sort(key=old.conclusion.assumptions.__contains__)  # those that are new are likelier to matter
        return Claims(
            [each for each in claims if each.premise is not False],
            [old.analysis, new.analysis],
            _needs(old.conclusion, of_worst_data=False),
            old.conclusion.verdict is not Verdict.UNDECIDED and old.conclusion.failure is None,
            [*assumptions, *old.conclusion.assumptions],
            _has_no_data(old),
        )

    def _running(self, old: Conclusion, new: Conclusion, fits: Cond) -> Iterator[Claim]:
        """That the new model runs, where the inputs fit it."""
        if self.new.conclusion.verdict is Verdict.INVALID:  # a runtime may refuse what its file declares
            new = self.new.conclusion
        failure = new.failure or Diagnostic("sizes-lost", "")
        message = f"the old model works, but the new one fails: {failure.message}"
        finding = attrs.evolve(
            failure, code="sizes-lost", severity=Severity.ERROR, message=message, cause=None, culprit=None, help=None
        )
        on_any_data = all_of(fits, _needs(old, of_worst_data=True), old.failure is None)
        if new.verdict is Verdict.INVALID:
            yield Claim(_WORKS, False, _WORKS, finding, on_any_data)
            yield Claim(_WORKS, False, _WORKS_ON_ANY_DATA, finding, fits)
            return
        yield Claim(_WORKS, new.failure is None, _WORKS, finding, on_any_data)
        for condition in new.conditions:
            yield Claim(_WORKS, condition.predicate, _WORKS, finding, on_any_data)
            if condition.when is None and on_any_data is not fits:
                yield Claim(_WORKS, condition.predicate, _WORKS_ON_ANY_DATA, finding, fits)
        if new.verdict is Verdict.UNDECIDED:
            reasons = (each for each in new.diagnostics if each.code == "undecided" or explains_undecided(each))
            yield Claim(_WORKS, None, _WORKS, next(reasons, finding), fits)

    def _output_claims(self, old: Checked, new: Checked) -> Iterator[Claim]:
        own = frozenset(self._contract.sizes)
        for name, new_name in self._pairing.outputs.items():
            was, now = old.analysis.outputs[name], new.analysis.outputs[new_name]
            match, statement = match_types(was, now), f"the output `{name}` keeps its type"
            finding = Diagnostic("output-changed", f"the output `{name}` was {was}, and is now {now}", value=new_name)
            yield Claim(("output", name), match.cond if symbols_of(match.cond) <= own else None, statement, finding)
            if not match.is_complete:
                yield Claim(("output", name), None, statement, finding)

    def _breaks(self, sweep: Sweep) -> Iterator[Diagnostic]:
        if (failure := self.new.conclusion.failure) and self.new.conclusion.verdict is Verdict.INVALID:
            message = f"the new model fails at every size: {failure.message}"
            advice = "`primcheck check` on the new model lists its faults"
            yield attrs.evolve(failure, code="sizes-lost", message=message, help=advice, cause=None, culprit=None)
            return
        yield from map(self._described, sweep.broken.values())
        if (broken := sweep.broken_if_empty) and broken.claim.topic not in sweep.broken:
            advice = "if an empty input matters, give that size a range from 0 with `--dim`"
            yield attrs.evolve(self._described(broken), severity=Severity.WARNING, help=advice)

    def _described(self, broken: Broken) -> Diagnostic:
        topic, finding, sizes = broken.claim.topic, broken.claim.finding, broken.sizes
        at = f"at {sizes_text(named_sizes(sizes))}" if sizes else ""
        if isinstance(topic, tuple) and topic[0] == "output":
            was = self.old.analysis.outputs[topic[1]]
            now = self._aligned.analysis.outputs[self._pairing.outputs[topic[1]]]
            if match_types(was, now).cond is False:
                return attrs.evolve(finding, message=f"the output `{topic[1]}` was {was}, and is now {now}")
        if topic is _WORKS:
            at_sizes = Rewriter(sizes)
            unmet = [each for each in self._aligned.conclusion.conditions if at_sizes(each.predicate) is False]
            needs = " and ".join(each.statement for each in unmet[:_MAX_NAMED])
            finding = attrs.evolve(finding, help=f"the new model needs {needs}" if needs else None)
        return attrs.evolve(finding, message=f"{at}, {finding.message}") if at else finding

    def _doubts(self, sweep: Sweep, unproved: list[Claim]) -> Iterator[Diagnostic]:
        if sweep.is_vacuous:
            failure = self.old.conclusion.failure
            where = f"for {', '.join(self._contract.terms)}" if self._contract.terms else "within the assumptions"
            message = f"no sizes were found at which the old model works {where}, so there is nothing to compare"
            advice = "`primcheck check` on the old model says why"
            yield Diagnostic("undecided", f"{message}: {failure.message}" if failure else message, help=advice)
        for doubt in self._alignment.doubts:
            yield Diagnostic("undecided", doubt, help="give the old model's input a type with `--input`")
        for claim in unproved:
            message = claim.doubt
            if suspected := sweep.suspected.get(claim.topic):
                finding = self._described(suspected)
                said = finding.message.replace("the old model works, but", "the old model may work, and", 1)
                yield attrs.evolve(finding, code="undecided", severity=Severity.NOTE, message=f"{message}: {said}")
            elif claim.limit is not None:
                message = f"the models could not be compared at all the given sizes: the formulas assume {claim.limit}"
                yield Diagnostic("undecided", message, help="narrow the range that `--dim` gives")
            elif claim.cond is None and claim.finding.code != "sizes-lost":
                message = f"{message}: {claim.finding.message}"
                yield attrs.evolve(claim.finding, code="undecided", severity=Severity.NOTE, message=message)
            else:
                yield Diagnostic("undecided", message)

    def _new_limits(self, assumed: list[Predicate]) -> Iterator[Diagnostic]:
        """The limits on real sizes that only the new model's formulas assume, as when it computes a size in float16."""
        old = self.old.conclusion
        nonempty = (size.dim >= 1 for size in self._contract.sizes if size.kind is SymbolKind.INPUT)
        known = all_of(self._contract.domain, _needs(old, of_worst_data=False), *old.assumptions, *nonempty)
        facts = Facts().given(known)
        for limit in dict.fromkeys(assumed):
            if can_be_broken(limit) and not facts.proves(limit):
                message = f"the new model is proved to work only where {limit}, a limit that the old one had not"
                advice = "`primcheck check` on the new model says why; `--dim` narrows the sizes that are compared"
                yield Diagnostic("not-compared", message, severity=Severity.WARNING, help=advice)

    def _new_refusals(self) -> Iterator[Diagnostic]:
        """With no target, that the newest runtime would refuse the new model, and not the old one."""
        old, new = (
            [d for d in each.conclusion.diagnostics if d.code == "target-refuses"] for each in (self.old, self.new)
        )
        for note in () if old else new:
            yield attrs.evolve(note, severity=Severity.WARNING)

    def _sized_by_data(self) -> Iterator[Diagnostic]:
        old, new = self.old.analysis.outputs, self._aligned.analysis.outputs
        pairs = self._pairing.outputs.items()
        if names := [name for name, new_name in pairs if match_types(old[name], new[new_name]).rests_on_data]:
            message = f"in both models the data decides some sizes of {named('output', names)}; those were not compared"
            yield Diagnostic("not-compared", message)


def _with_defaults_given(setting: Setting) -> Setting:
    """An input that callers leave out has the sizes of its default, whatever it declares."""
    graph = setting.graph
    unfed = (name for name, x in graph.inputs.items() if name in graph.weights and any(dims_in(x)))
    return attrs.evolve(setting, inputs={**{name: graph.weights[name].abstract for name in unfed}, **setting.inputs})


def _within(whole: Checked, part: Contract, old: Setting | None = None) -> Checked:
    """The check of a model for a part of the contract, with the sizes that follow in the `old` one."""
    setting, fixed = whole.analysis.setting, part.fixed if old is None else old.fixed
    if not fixed and setting.relations is part.setting.relations:
        return whole
    analysis = analyse_in(attrs.evolve(setting, relations=part.setting.relations).at(fixed))
    return Checked(analysis, conclude(analysis))


def _needs(conclusion: Conclusion, *, of_worst_data: bool) -> Cond:
    return all_of(*(each.predicate for each in conclusion.conditions if (each.when is not None) == of_worst_data))


def _has_no_data(checked: Checked) -> bool:
    """Whether an output is empty, or every input that has a size to choose. An empty cache is neither."""
    analysis = checked.analysis
    declared = {**analysis.graph.inputs, **analysis.setting.inputs}
    inputs = [analysis.value(name) for name, x in declared.items() if any(dims_in(x))]
    return any(map(_is_empty, analysis.outputs.values())) or all(map(_is_empty, inputs))


def _is_empty(value: Abstract) -> bool:
    return isinstance(value, AbstractTensor) and value.rank is not None and 0 in value.shape.dims
