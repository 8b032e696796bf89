"""Finds which of many conditions a proof needs."""

from __future__ import annotations

from collections.abc import Sequence

from ...abstract.symbolic.predicates import Cond, all_of
from .facts import Facts


def needed_for(claim: Cond, conds: Sequence[Cond], facts: Facts) -> list[int]:
    """The positions of some `conds` that imply `claim` together, with none to spare. The later ones are preferred.

    Empty if not even all of them do. This is QuickXplain: each half is cut down while the other is taken as given.
    """

    def with_those(known: Facts, positions: Sequence[int]) -> Facts:
        return known.given(all_of(*(conds[position] for position in positions)))

    def cut_down(positions: range, known: Facts) -> list[int]:
        if known.proves(claim):
            return []
        if len(positions) <= 1:
            return list(positions)
        early, late = positions[: len(positions) // 2], positions[len(positions) // 2 :]
        of_early = cut_down(early, with_those(known, late))
        return of_early + cut_down(late, with_those(known, of_early))

    everything = range(len(conds))
    return cut_down(everything, facts) if with_those(facts, everything).proves(claim) else []
