"""Holds a model's outputs to the types that its contract expects, at each of its sizes that works."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import attrs

from ...abstract import UNKNOWN, Abstract, AbstractTensor, Dim, DType, Rewriter, all_of, dim_text
from ...checks import Diagnostic
from ...checks.names import find_name, suggestion
from ..inference.analysis import Analysis, analyse_in
from ..inference.scope import Finding, Site
from ..ir import Graph
from .conclusion import Verdict, conclude
from .contract import Contract, ContractResult, Expectation, Status, named_sizes, sizes_text
from .contract_check import Checked
from .placing import placed
from .sweep import Broken, Claim, Claims, Sweep
from .type_match import Match, all_match, match_dims, match_dtypes

_WORST_FIRST: tuple[Status, ...] = ("violated", "undecided", "holds")


class ExpectedType(NamedTuple):
    """A part that is None may be anything."""

    dtype: DType | None
    dims: tuple[Dim | None, ...] | None

    def __str__(self) -> str:
        dims = ", ".join("?" if dim is None else dim_text(dim) for dim in self.dims or ())
        return f"{self.dtype or ''}{'' if self.dims is None else f'[{dims}]'}" or "[...]"

    def match(self, actual: Abstract) -> Match:
        if not isinstance(actual, AbstractTensor) or actual == UNKNOWN:
            return Match(actual == UNKNOWN, is_complete=False)
        parts = [] if self.dtype is None else [match_dtypes(self.dtype, actual.dtype)]
        if self.dims is not None and actual.rank is None:
            parts.append(Match(is_complete=False))
        elif self.dims is not None:
            parts.append(Match(len(self.dims) == actual.rank))
            parts += [match_dims(a, b) for a, b in zip(self.dims, actual.shape, strict=False) if a is not None]
        return all_match(parts)

    def at(self, sizes: Rewriter) -> ExpectedType:
        return self._replace(dims=self.dims and tuple(None if dim is None else sizes(dim) for dim in self.dims))


def output_named(graph: Graph, spelling: str) -> str:
    if (name := find_name(spelling, graph.outputs)) is not None:
        return name
    advice = suggestion(spelling, graph.outputs) or f"its outputs are {', '.join(graph.outputs[:12])}"
    raise ValueError(f"the model has no output `{spelling}`; {advice}")


def with_expectations(checked: Checked, contract: Contract, expected: Mapping[str, ExpectedType]) -> Checked:
    """`checked` is the check of the contract's sizes."""
    analysis, conclusion, result = checked
    result = result or ContractResult("violated" if conclusion.verdict is Verdict.INVALID else "holds", ())
    terms = (*result.terms, *(f"{name}={wanted}" for name, wanted in expected.items()))
    result = attrs.evolve(result, terms=terms, size_status=result.status if result.terms else None)
    if conclusion.verdict is Verdict.INVALID:  # so there are no outputs to look at
        listed = tuple(Expectation(name, str(each), "undecided") for name, each in expected.items())
        return checked._replace(contract=attrs.evolve(result, expected=listed))

    sweep = Sweep(contract, lambda part: _claims(_check(part), expected))
    unproved = {claim.topic: claim for claim in sweep.run()}
    findings, expectations = [], []
    for name, wanted in expected.items():
        # A type that is wrong at every size needs no proof that the model works at one.
        is_general = wanted.match(analysis.outputs[name]).cond is False
        broken = sweep.broken.get(name) or (sweep.suspected.get(name) if is_general else None)
        if broken is not None:
            findings.append(_mismatch(analysis, name, wanted, None if is_general else broken))
            expectations.append(Expectation(name, str(wanted), "violated", named_sizes(broken.sizes) or None))
        elif name in unproved:
            message = f"{unproved[name].doubt}; it is {analysis.outputs[name]}"
            findings.append(Diagnostic("undecided", message, value=name))
            expectations.append(Expectation(name, str(wanted), "undecided"))
        else:
            expectations.append(Expectation(name, str(wanted), "holds"))

    statuses = {result.status, *(each.status for each in expectations)}
    status = next(each for each in _WORST_FIRST if each in statuses)
    conclusion = attrs.evolve(
        conclusion,
        verdict=Verdict.UNDECIDED if status == "undecided" else conclusion.verdict,
        diagnostics=(*conclusion.diagnostics, *findings),
        assumptions=tuple(dict.fromkeys([*conclusion.assumptions, *sweep.assumed])),
    )
    sizes = next(filter(None, [result.counterexample, *(each.counterexample for each in expectations)]), None)
    result = attrs.evolve(result, status=status, counterexample=sizes, expected=tuple(expectations))
    return Checked(analysis, conclusion, result)


def _check(part: Contract) -> Checked:
    analysis = analyse_in(part.setting.at(part.fixed))
    return Checked(analysis, conclude(analysis))


def _claims(checked: Checked, expected: Mapping[str, ExpectedType]) -> Claims:
    analysis, conclusion, _ = checked
    if conclusion.verdict is Verdict.INVALID:
        return Claims([], [analysis], False, True, conclusion.assumptions)
    claims = []
    for name, general in expected.items():
        wanted, actual = general.at(Rewriter(analysis.setting.fixed)), analysis.outputs[name]
        match, statement = wanted.match(actual), f"the output `{name}` is {general}"
        finding = Diagnostic("output-mismatch", f"the output `{name}` is {actual}, but {wanted} is expected")
        claims.append(Claim(name, match.cond, statement, finding))
        if not match.is_complete:
            claims.append(Claim(name, None, statement, finding))
    # A condition with a `when` leaves the model working on other data.
    domain = all_of(*(each.predicate for each in conclusion.conditions if each.when is None))
    return Claims(claims, [analysis], domain, conclusion.verdict is not Verdict.UNDECIDED, conclusion.assumptions)


def _mismatch(analysis: Analysis, name: str, wanted: ExpectedType, broken: Broken | None) -> Diagnostic:
    """`broken` has the sizes at which it shows, unless it does at all."""
    actual = analysis.outputs[name]
    message = f"the output `{name}` is {actual}, but {wanted} is expected"
    if isinstance(actual, AbstractTensor) and actual.waits_on_data and broken is None:
        message += "; the data decides its size"
    if broken is not None and broken.sizes:
        message += f"; they differ at {sizes_text(named_sizes(broken.sizes))}"
    node = analysis.graph.producers.get(name)
    site = None if node is None else Site(analysis.scope, node)
    return placed(Finding(Diagnostic("output-mismatch", message, value=name), site), None)
