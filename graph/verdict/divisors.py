"""Makes a condition safe to evaluate as it is printed."""

from __future__ import annotations

from ...abstract import Cond, Dim, Predicate, Rewriter, all_of, eq, maximum, ne, select
from ...abstract.symbolic.dims import Atom
from ...abstract.symbolic.division import FloorDiv
from ...abstract.symbolic.evaluation import atoms_in
from ...checks import Facts


def guarded(cond: Predicate, facts: Facts) -> Predicate:
    """`cond` with 1 in place of a divisor wherever that is 0.

    Inference divides by 0 only in a case that is not taken, or that another requirement rules out. Simplifying may
    have parted the division from its case, and Python evaluates it all the same.
    """
    safe = _Guard(facts)(cond)
    return safe if isinstance(safe, Predicate) else cond


def divides_safely(cond: Predicate) -> Cond:
    """That none of its divisors is 0."""
    return all_of(*(ne(atom.denominator, 0) for atom in atoms_in(cond) if isinstance(atom, FloorDiv)))


class _Guard(Rewriter):
    def __init__(self, facts: Facts) -> None:
        super().__init__({})
        self._facts = facts

    def rebuild(self, atom: Atom) -> Dim:
        if not isinstance(atom, FloorDiv) or self._facts.proves(ne(atom.denominator, 0)):
            return super().rebuild(atom)
        divisor = self(atom.denominator)
        safe = maximum(divisor, 1) if self._facts.proves(divisor >= 0) else select(eq(divisor, 0), 1, divisor)
        return self(atom.numerator) // safe
