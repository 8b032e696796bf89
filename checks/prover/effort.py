"""Budgets that the proofs of one check share, so that their cost has a limit. Giving up a proof is always sound."""

from __future__ import annotations

from collections.abc import Iterable

from ...abstract.symbolic.dims import Term, on_inputs_only

_MAX_CASES = 150  # in one proof
# Real models need a few hundred cases in all. Past this many, each further proof gets only a few.
_MAX_CASES_IN_ALL, _MAX_CASES_AFTER_THAT = 2000, 3
MAX_NARROW = 16  # symbols in a condition. One with more is wide
_MAX_WIDTH_IN_ALL = 3000
# After an operator without a rule, most nodes make sizes of their own and facts on them, from which little follows.
_MAX_SHORT = 100  # the complexity of a claim with its facts. A search on more is long
_MAX_LONG_FAILURES = 40


def is_long_shot(claim: Term, facts: Iterable[Term]) -> bool:
    """Whether the search would be long, and is on a size that was lost or that the data decides."""
    return not on_inputs_only(claim) and claim.complexity + sum(fact.complexity for fact in facts) > _MAX_SHORT


def is_wide(term: Term) -> bool:
    return len(term.symbols) > MAX_NARROW


class Effort:
    """What has been spent so far."""

    def __init__(self) -> None:
        self.cases = 0
        self.width = 0  # symbols in the wide conditions that were worked on, counting each time
        self.long_failures = 0  # long shots that have proved nothing

    @property
    def is_spent(self) -> bool:
        return self.cases >= _MAX_CASES_IN_ALL

    @property
    def cases_for_a_proof(self) -> int:
        return _MAX_CASES_AFTER_THAT if self.is_spent else _MAX_CASES

    @property
    def takes_long_shots(self) -> bool:
        return self.long_failures < _MAX_LONG_FAILURES

    def spend_on(self, cond: Term) -> bool:
        """Whether `cond` may be worked on. Broadcasting n sizes gives n wide conditions, all tied together."""
        if not is_wide(cond):
            return True
        self.width += len(cond.symbols)
        return self.width <= _MAX_WIDTH_IN_ALL
