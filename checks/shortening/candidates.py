"""Proposes terms that agree with a given one at every sample, built from its own cases."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, permutations
from operator import or_

import numpy as np

from ...abstract.symbolic.dims import Dim, Expr, Term
from ...abstract.symbolic.division import FloorDiv
from ...abstract.symbolic.evaluation import Rewriter, atoms_in
from ...abstract.symbolic.piecewise import maximum, minimum, select
from ...abstract.symbolic.predicates import Cond, Junction, Predicate, all_of, any_of, eq, join, negate
from ...abstract.symbolic.printing import reading_cost
from ..prover.facts import Facts
from .cases import cases_of
from .samples import Mask, Samples

_MAX_PIECES = 8  # that a dim is put together from
_MAX_PAIRED = 48  # comparisons that are tried two at a time
_MAX_PARTS = 4  # of an `and` or an `or`


def candidate_conditions(cond: Predicate, samples: Samples) -> Iterator[Cond]:
    comparisons = _comparisons(cond, cases_of(cond, samples).boundaries, samples)
    holds = samples.where(cond)
    yield from _separating(holds, samples.all & ~holds, comparisons)
    if isinstance(cond, Junction):
        kept = list(cond.parts)
        for part in reversed(cond.parts):
            rest = [other for other in kept if other is not part]
            kept = rest if samples.where(join(cond.is_all, rest)) == holds else kept
        yield join(cond.is_all, kept)


def candidate_dims(dim: Expr, samples: Samples, facts: Facts) -> Iterator[Dim]:
    cases = cases_of(dim, samples)
    wanted = samples.values(dim)
    forms = [*cases.forms, *map(_rounded_up, cases.forms)]
    pieces = {*map(facts.simplify, forms), *(symbol.dim for symbol in dim.symbols), *_plateaus(wanted)}
    fits = {piece: samples.where_equal(piece, dim) for piece in sorted(pieces, key=_plainness)}
    useful = sorted(fits, key=lambda piece: -fits[piece].bit_count())[:_MAX_PIECES]
    yield from (piece for piece in fits if fits[piece] == samples.all)
    for a, b in combinations(useful, 2):
        if fits[a] | fits[b] == samples.all and samples.all not in (fits[a], fits[b]):
            yield from (minimum(a, b), maximum(a, b))
            comparisons = _comparisons(dim, cases.boundaries, samples)
            for test in _separating(fits[a] & ~fits[b], fits[b] & ~fits[a], comparisons):
                yield from (select(test, a, b), select(negate(test), b, a))
    for a, b, c in permutations(useful, 3):
        if fits[a] | fits[b] | fits[c] == samples.all and samples.all not in (fits[a] | fits[b], fits[a] | fits[c]):
            yield from (outer(inner(a, b), c) for inner in (minimum, maximum) for outer in (minimum, maximum))


def _plainness(term: Term | int) -> tuple[int, str]:
    return reading_cost(term), str(term)


def _rounded_up(dim: Dim) -> Dim:
    """With `a // b + 1` as the ceiling of `a / b`, which may take in the case of an exact division."""
    divisions = [atom for atom in dim.atoms() if isinstance(atom, FloorDiv)] if isinstance(dim, Expr) else []
    return Rewriter({atom: (atom.numerator - 1) // atom.denominator for atom in divisions})(dim)


def _plateaus(values: np.ndarray) -> list[int]:
    """The least and the greatest value, if the dim stays there."""
    return [int(end) for end in (values.min(), values.max()) if np.count_nonzero(values == end) > 1]


def _comparisons(term: Term, boundaries: list[Expr], samples: Samples) -> dict[Mask, Cond]:
    """Ways to test each boundary and each remainder, the plainest first, and one for each set of samples."""
    tests = [test for dim in boundaries for test in (dim >= 0, dim > 0, dim >= -1, eq(dim, 0))]
    for atom in dict.fromkeys(atoms_in(term)):
        if isinstance(atom, FloorDiv) and isinstance(atom.denominator, int):
            tests.append(eq(atom.numerator % atom.denominator, 0))
            tests += [eq(symbol.dim % atom.denominator, 0) for symbol in atom.symbols]
    found: dict[Mask, Cond] = {}
    for test in sorted({*tests, *map(negate, tests)}, key=_plainness):
        found.setdefault(samples.where(test), test)
    return found


def _separating(inside: Mask, outside: Mask, comparisons: dict[Mask, Cond]) -> Iterator[Cond]:
    """Conditions that hold at the samples `inside`, and at none of those `outside`."""
    if (cases := _cover(inside, outside, comparisons)) is not None:
        yield cases
    if (exceptions := _cover(outside, inside, comparisons)) is not None:
        yield negate(exceptions)


def _cover(inside: Mask, outside: Mask, comparisons: dict[Mask, Cond]) -> Cond | None:
    """An `or` of comparisons and of pairs of them, chosen greedily as for a set cover."""
    costs = {mask: reading_cost(test) + 1 for mask, test in comparisons.items()}
    options: list[tuple[Mask, tuple[Mask, ...]]] = [(mask, (mask,)) for mask in comparisons if not mask & outside]
    too_wide = [mask for mask in comparisons if mask & outside and mask & inside][:_MAX_PAIRED]
    options += [(a & b, (a, b)) for a, b in combinations(too_wide, 2) if not a & b & outside]
    chosen: list[tuple[Mask, tuple[Mask, ...]]] = []
    left = inside
    while left:
        best = max(
            options, key=lambda each: (each[0] & left).bit_count() / sum(map(costs.__getitem__, each[1])), default=None
        )
        if best is None or not best[0] & left or len(chosen) > _MAX_PARTS:
            return None
        chosen.append(best)
        left &= ~best[0]
    for option in list(chosen):  # later choices may cover all that an earlier one did
        rest = [other for other in chosen if other is not option]
        if not inside & ~reduce(or_, (mask for mask, _ in rest), 0):
            chosen = rest
    return any_of(*(all_of(*(comparisons[mask] for mask in masks)) for _, masks in chosen))
