"""Makes a condition safe to evaluate as it is printed."""

from __future__ import annotations

from ...abstract import Cond, Dim, Predicate, Rewriter, all_of, eq, implies, maximum, ne, negate, select
from ...abstract.symbolic.dims import Atom
from ...abstract.symbolic.division import FloorDiv
from ...abstract.symbolic.evaluation import atoms_in
from ...checks import Facts


def guarded(cond: Predicate, facts: Facts, others: Cond = True) -> Predicate:
    """`cond` with 1 in place of a divisor wherever that is 0. It means the same where `others` holds.

    Inference divides by 0 only in a case that is not taken, or that another requirement rules out. Simplifying may
    have parted the division from its case, and Python evaluates it all the same. Proofs take such a quotient for 0.
    Where the meaning may rest on that, the result says so.
    """
    safe = _Guard(facts, is_exact=False)(cond)
    if safe is not cond and not facts.given(others).can_evaluate(cond):
        at_zero = facts.given(all_of(others, negate(divides_safely(cond))))
        if isinstance(safe, bool) or not at_zero.proves(all_of(implies(cond, safe), implies(safe, cond))):
            safe = _Guard(facts, is_exact=True)(cond)
    return safe if isinstance(safe, Predicate) else cond


def holds_when_guarded(cond: Predicate, facts: Facts) -> bool:
    """A guard bounds a divisor that has no plain bounds, and that may be all that a proof lacked."""
    return not facts.can_evaluate(cond) and facts.proves(_Guard(facts, is_exact=True)(cond))


def divides_safely(cond: Predicate) -> Cond:
    """That none of its divisors is 0."""
    return all_of(*(ne(atom.denominator, 0) for atom in atoms_in(cond) if isinstance(atom, FloorDiv)))


def where_defined(cond: Predicate, facts: Facts) -> Cond:
    """`cond`, unless one of its divisors is 0."""
    return cond if facts.can_evaluate(cond) else implies(divides_safely(cond), cond)


class _Guard(Rewriter):
    def __init__(self, facts: Facts, *, is_exact: bool) -> None:
        super().__init__({})
        self._facts, self._is_exact = facts, is_exact

    def rebuild(self, atom: Atom) -> Dim:
        if not isinstance(atom, FloorDiv) or self._facts.proves(ne(atom.denominator, 0)):
            return super().rebuild(atom)
        divisor = self(atom.denominator)
        safe = maximum(divisor, 1) if self._facts.proves(divisor >= 0) else select(eq(divisor, 0), 1, divisor)
        quotient = self(atom.numerator) // safe
        return select(eq(divisor, 0), 0, quotient) if self._is_exact else quotient
