"""Errors that come from requirements which could each be met, but not together."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from ...abstract import Cond, negate, symbols_of
from ...checks import Diagnostic, Facts
from ...checks.prover.cores import needed_for
from ..inference.scope import Finding, RecordedRequirement
from .conditions import reduced
from .placing import title

_MAX_TRIED_ALONE = 40
_MAX_NAMED = 4  # in a message; a chain of equal sizes can have hundreds of links


def with_other_side(finding: Finding, earlier: Sequence[RecordedRequirement], facts: Facts) -> Finding:
    """An error that is one only because of earlier requirements, restated to name them."""
    if finding.clash is None or not earlier or facts.proves(negate(finding.clash)):
        return finding
    others = _implying(negate(finding.clash), earlier, facts)
    if not others:
        return finding
    sides = " and ".join(f"{title(other.sites[0])} needs {other.requirement.cond}" for other in others[:_MAX_NAMED])
    if len(others) > _MAX_NAMED:
        sides += f", with {len(others) - _MAX_NAMED} more after that"
    message = f"{finding.diagnostic.message}: it needs {reduced(finding.clash, facts)}, but {sides}"
    values = tuple(other.sites[0].node.value for other in others)
    diagnostic = attrs.evolve(finding.diagnostic, code="conflicting-conditions", message=message, origins=values)
    return Finding(diagnostic, finding.site)


def _implying(claim: Cond, candidates: Sequence[RecordedRequirement], facts: Facts) -> list[RecordedRequirement]:
    """Candidates that together imply `claim`, with none to spare. Empty if not even all of them do."""
    near = [each for each in candidates if not each.requirement.cond.symbols.isdisjoint(symbols_of(claim))]
    for candidate in candidates if len(candidates) <= _MAX_TRIED_ALONE else near[:_MAX_TRIED_ALONE]:
        if facts.given(candidate.requirement.cond).proves(claim):
            return [candidate]
    positions = needed_for(claim, [each.requirement.cond for each in candidates], facts)
    return [candidates[position] for position in positions]


def first_conflict(requirements: Sequence[RecordedRequirement], facts: Facts) -> Finding | None:
    """The first requirement that is refuted by assumptions which were taken after it."""
    so_far = facts
    for index, recorded in enumerate(requirements):
        wanted = recorded.requirement
        if so_far.proves(negate(wanted.cond)):
            diagnostic = Diagnostic(wanted.code, f"{wanted.message}, which only an empty input allows", wanted.labels)
            return with_other_side(Finding(diagnostic, recorded.sites[0], wanted.cond), requirements[:index], facts)
        so_far = so_far.given(wanted.cond)
    return None
