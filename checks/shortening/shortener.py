"""Rewrites a term with cases in it as the shortest equal term that can be found.

Exporters spell `max(n, 10)` as a loop, and a choice as a product with 0 or 1. No list of rewrites undoes them all, so:

1. the term is evaluated at sample sizes that meet the facts;
2. its cases are taken apart, and put together again in every short way that gives the same values;
3. the shortest of those that the prover shows equal to the term takes its place.

The parts of a term are shortened before the whole. Only step 3 bears on soundness.
"""

from __future__ import annotations

from itertools import islice
from typing import Any

from ...abstract.symbolic.dims import Atom, Dim, Expr, Term, product
from ...abstract.symbolic.evaluation import Rewriter, atoms_in
from ...abstract.symbolic.factoring import factors_of
from ...abstract.symbolic.piecewise import Extremum, Select
from ...abstract.symbolic.predicates import Cond, Junction, Predicate, all_of, eq, implies
from ...abstract.symbolic.printing import reading_cost
from ..prover.facts import Facts
from .candidates import candidate_conditions, candidate_dims
from .samples import Samples

_MAX_SEARCHES = 100  # for all the terms that one shortener is given
_MAX_PROOFS = 3  # in one search
_MAX_PLAIN_COMPLEXITY = 13  # of an `and` or an `or`: about three comparisons
_MAX_SYMBOLS, _MAX_COMPLEXITY = 6, 400


class Shortener(Rewriter):
    """Gives a term that is equal to its argument wherever `facts` hold, and no harder to read."""

    def __init__(self, facts: Facts) -> None:
        super().__init__({})
        self._facts = facts
        self._searches_left = _MAX_SEARCHES

    def _rewrite(self, term: Term) -> Dim | Cond:
        if not self._searches_left or self._facts.is_contradictory or not _is_involved(term):
            return term.dim if isinstance(term, Atom) else term  # type: ignore[return-value]
        if isinstance(term, Atom):
            return super()._rewrite(term)
        best: Any = min(term, super()._rewrite(term), key=reading_cost)
        if isinstance(best, Expr) and len(factors := factors_of(best)) > 1:
            best = min(best, product(map(self, factors)), key=reading_cost)
        return self._searched(best) if _is_worth_a_search(best) else best

    def _searched(self, term: Expr | Predicate) -> Dim | Cond:
        self._searches_left -= 1
        # Facts of its own have a budget of their own, so that no proof of the check goes short for this.
        facts = Facts().given(all_of(*self._facts.statements(term.symbols)))
        if facts.is_contradictory:
            return term
        try:
            candidates = _agreeing(term, facts)
        except OverflowError:
            return term
        safe = (each for each in candidates if facts.can_evaluate(each))
        return next((each for each in islice(safe, _MAX_PROOFS) if _proves_same(term, each, facts)), term)


def _is_involved(term: Term) -> bool:
    """Whether it has cases, or is a long condition."""
    if isinstance(term, Junction) and term.complexity > _MAX_PLAIN_COMPLEXITY:
        return True
    return any(isinstance(atom, Extremum | Select) for atom in atoms_in(term))


def _is_worth_a_search(term: Term | int) -> bool:
    if not isinstance(term, Term) or len(term.symbols) > _MAX_SYMBOLS or term.complexity > _MAX_COMPLEXITY:
        return False
    is_plain = isinstance(term, Expr) and isinstance(term.atom, Extremum) and term.depth == 1
    return not is_plain and _is_involved(term)


def _agreeing(term: Expr | Predicate, facts: Facts) -> list[Any]:
    """The candidates that are shorter than `term` and agree with it at every sample, the shortest first."""
    samples = Samples(term, facts)
    if not samples.all:
        return []
    proposed = candidate_dims(term, samples, facts) if isinstance(term, Expr) else candidate_conditions(term, samples)
    agreeing = (each for each in dict.fromkeys(proposed) if samples.where_equal(each, term) == samples.all)
    return sorted((each for each in agreeing if reading_cost(each) < reading_cost(term)), key=reading_cost)


def _proves_same(term: Expr | Predicate, candidate: Any, facts: Facts) -> bool:
    if isinstance(term, Expr):
        return facts.proves(eq(term, candidate))
    return facts.proves(implies(term, candidate)) and facts.proves(implies(candidate, term))
