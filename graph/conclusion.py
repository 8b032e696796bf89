"""Turns the raw outcome of inference into a verdict, findings and conditions."""

from __future__ import annotations

import enum

import attrs

from ..abstract import Predicate, is_nameable
from ..checks import Diagnostic, Location
from .analysis import Analysis


class Verdict(enum.StrEnum):
    VALID = "valid"  # works for all sizes
    CONDITIONAL = "conditional"  # for some
    INVALID = "invalid"  # for none
    UNDECIDED = "undecided"  # an operator or a proof is beyond us, and nothing else is an error
    UNREADABLE = "unreadable"


@attrs.frozen
class Imposer:
    """A node that imposes a condition."""

    value: str
    node: str | None
    op: str
    message: str  # "Concat needs equal sizes on axis 2"
    location: Location | None


@attrs.frozen
class Condition:
    """A requirement on the input sizes."""

    predicate: Predicate
    main_case: str  # without the cases in which a size of 1 happens to broadcast
    imposers: tuple[Imposer, ...]
    origins: tuple[str, ...]

    @property
    def expr(self) -> str:
        return str(self.predicate)

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.value for each in self.imposers))

    def __str__(self) -> str:
        return self.expr


@attrs.frozen
class Conclusion:
    verdict: Verdict
    diagnostics: tuple[Diagnostic, ...] = ()
    conditions: tuple[Condition, ...] = ()
    assumptions: tuple[Predicate, ...] = ()


def conclude(analysis: Analysis) -> Conclusion:
    log = analysis.log
    diagnostics = [each for graph in analysis.graph.walk() for each in graph.findings]
    for finding in log.findings:
        node = finding.site.node
        diagnostics.append(
            attrs.evolve(
                finding.diagnostic,
                node=node.name or None,
                op=node.operation.name,
                value=node.value,
                location=node.location,
            )
        )
    conditions = [
        Condition(
            each.requirement.cond,
            str(each.requirement.cond),
            tuple(
                Imposer(n.value, n.name or None, n.operation.name, each.requirement.message, n.location)
                for _, n in each.sites
            ),
            (),
        )
        for each in log.conditions
        if is_nameable(each.requirement.cond)
    ]
    if any(each.is_error for each in diagnostics):
        verdict = Verdict.INVALID
    else:
        verdict = Verdict.UNDECIDED if log.doubts else Verdict.CONDITIONAL if conditions else Verdict.VALID
    return Conclusion(verdict, tuple(diagnostics), tuple(conditions), tuple(log.assumptions))
