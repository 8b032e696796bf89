"""Restates the requirements that inference recorded as the few conditions that a person would write."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import permutations

import attrs

from ...abstract import (
    Cond,
    Dim,
    Expr,
    Predicate,
    Rewriter,
    Symbol,
    all_of,
    any_of,
    complexity_of,
    eq,
    negate,
    product,
)
from ...abstract.symbolic.dims import input_sizes_in, term_order
from ...abstract.symbolic.division import FloorDiv
from ...abstract.symbolic.evaluation import atoms_in, numbers_in
from ...abstract.symbolic.piecewise import Extremum, Select
from ...abstract.symbolic.predicates import Compare, Junction, conjuncts, disjuncts, join
from ...abstract.symbolic.printing import reading_cost
from ...checks import LARGE_SIZE, Facts
from ...checks.prover.bounds import as_range
from ...checks.prover.congruences import Congruence, as_congruence
from ...checks.prover.cores import needed_for
from ...checks.prover.effort import is_wide
from ...checks.prover.periodic_sets import growth_ratio
from ...checks.shortening import Shortener
from ..inference.scope import RecordedRequirement
from .divisors import divides_safely, holds_when_guarded, where_defined

_MAX_CROSS_CHECKED = 40  # each condition is held against all the others only if there are no more than this
_MAX_SCANNED = 1 << 25  # sizes tried to describe a condition: more than a proof may, since this is done once
_MAX_STATED = 1 << 63  # no tensor has a greater size, and such a number would tell a reader less than its factors do
_MAX_REDUCED_COMPLEXITY = 30  # a longer condition will not become readable, and its cases multiply
_COMPLEXITY_OF_A_CASE = 2  # a formula with cases inside it is harder to read than its length shows
# A case of a broadcast that needs sizes below one of these, when another does not, is an accident.
_ORDINARY_SIZES = (64, 8, 2, 1)


@attrs.define(eq=False)
class SimplifiedCondition:
    """A condition in its plainest form, and the requirements that it stands for."""

    cond: Predicate
    sources: list[RecordedRequirement]


def simplify_conditions(
    recorded: Iterable[RecordedRequirement], assumptions: Facts
) -> tuple[list[SimplifiedCondition], list[Predicate]]:
    """Conditions with the same joint meaning under the assumptions, and further ones taken to shorten them."""
    merged: dict[Predicate, SimplifiedCondition] = {}
    earlier = assumptions
    for source in recorded:
        separate = _separated(source.requirement.cond, earlier)
        earlier = earlier.given(source.requirement.cond)
        for part in conjuncts(reduced(separate, assumptions)):
            # A condition that the assumptions refute is kept whole, for the verdict to find.
            cond = part if isinstance(part, Predicate) else source.requirement.cond
            merged.setdefault(cond, SimplifiedCondition(cond, [])).sources.append(source)
    conditions = [each for each in merged.values() if not holds_when_guarded(each.cond, assumptions)]
    assumed: list[Predicate] = []
    for is_last in (False, True):  # pruning one against the others may leave it on a single size, and the reverse
        if is_last:
            conditions = _shortened(conditions, assumptions, assumed)
            assumptions = assumptions.given(all_of(*assumed))
        conditions = _with_each_symbol_solved(conditions, assumptions, assumed)
        assumptions = assumptions.given(all_of(*assumed))
        if len(conditions) > _MAX_CROSS_CHECKED:
            conditions = _without_implied_congruences(conditions)
        if len(conditions) <= _MAX_CROSS_CHECKED:
            conditions = _without_redundancy(conditions, assumptions)
    # What only an empty input can break makes no model conditional.
    sizes = dict.fromkeys(size for each in conditions for size in input_sizes_in(each.cond))
    nonempty = all_of(*(size >= 1 for size in sizes))
    positive = assumptions.given(nonempty) if assumptions.allows(nonempty) else assumptions
    spare = [each.cond for each in conditions if positive.proves(each.cond)]
    return [each for each in conditions if not positive.proves(each.cond)], assumed + spare


def reduced(cond: Cond, facts: Facts) -> Cond:
    """`cond` without the parts and cases that the facts decide."""
    cond = facts.simplify(cond)
    if (answer := facts.decide(cond)) is not None:
        return answer
    if complexity_of(cond) > _MAX_REDUCED_COMPLEXITY:
        return cond
    if not isinstance(cond, Junction):
        return _by_cases(cond, facts)
    parts = [each for part in cond.parts for each in (conjuncts if cond.is_all else disjuncts)(reduced(part, facts))]
    for part in sorted(parts, key=term_order, reverse=True):
        parts = [other for other in parts if other is not part]
        # A part matters only where the others leave the answer open.
        others = join(cond.is_all, parts)
        context = facts.given(others if cond.is_all else negate(others))
        if not context.is_contradictory and context.decide(part) is not cond.is_all:
            parts.append(min(part, reduced(part, context), key=complexity_of))
    return join(cond.is_all, parts)


def _separated(cond: Predicate, facts: Facts) -> Cond:
    """An equality of two areas as one of their heights and one of their widths, if neither side's can be the larger.

    Flattening a feature map and restoring it with rounded sizes gives such a condition.
    """
    terms = list(cond.expr.terms.items()) if isinstance(cond, Compare) and cond.relation == "==" else []
    if len(terms) != 2 or len(cond.symbols) < 2:
        return cond
    pairs: list[tuple[Dim, Dim]] = []
    for symbol in sorted(cond.symbols, key=lambda each: each.name):
        left, right = ([atom.dim for atom in monomial if symbol in atom.symbols] for monomial, _ in terms)
        ratio = growth_ratio(left[0], right[0]) if len(left) == len(right) == 1 else None
        if ratio is None:
            return cond
        pairs.append((left[0] * ratio.denominator, right[0] * ratio.numerator))
    is_same = eq(product(a for a, _ in pairs), product(b for _, b in pairs)) is cond
    orders = (all_of(*(all_of(pair[i] >= pair[1 - i], pair[i] >= 1) for pair in pairs)) for i in (0, 1))
    return all_of(*(eq(a, b) for a, b in pairs)) if is_same and any(map(facts.proves, orders)) else cond


def _by_cases(cond: Cond, facts: Facts) -> Cond:
    """A comparison with its `min`, `max` or `if` spelled out, where that is no longer: `min(a, b) == b` is `a >= b`."""
    if complexity_of(cond) > _MAX_REDUCED_COMPLEXITY // 2:
        return cond
    atoms = [atom for atom in atoms_in(cond) if isinstance(atom, Extremum | Select)]
    if len(set(atoms)) != 1 or len(atoms[0].cases()) > 2:
        return cond
    if any(isinstance(atom, FloorDiv) and atoms[0] in atoms_in(atom.denominator) for atom in atoms_in(cond)):
        return cond  # the `max` in `a % max(b, 1)` is what makes it safe to evaluate
    cases = [all_of(guard, Rewriter({atoms[0]: value})(cond)) for guard, value in atoms[0].cases()]
    spelled = reduced(any_of(*cases), facts)
    return spelled if complexity_of(spelled) <= complexity_of(cond) + _COMPLEXITY_OF_A_CASE else cond


def _shortened(
    conditions: list[SimplifiedCondition], assumptions: Facts, assumed: list[Predicate]
) -> list[SimplifiedCondition]:
    """Each in its shortest form. Cases that only a huge size reaches give way to the assumption that it is small."""
    shorten = Shortener(assumptions)
    merged: dict[Predicate, SimplifiedCondition] = {}
    for condition in conditions:
        short = _without_needless_division(shorten(condition.cond), assumptions)
        for part in _parts(condition.cond if short is False else short):
            plain, limits = _for_small_sizes(part, assumptions)
            assumed += limits
            for cond in _parts(plain):
                sources = merged.setdefault(cond, SimplifiedCondition(cond, [])).sources
                sources += condition.sources
    return list(merged.values())


def _without_needless_division(cond: Cond, facts: Facts) -> Cond:
    """`a // b >= 1` as `a >= b`, and `(a + 1) % 2 == 1` as `a % 2 == 0`."""
    if isinstance(cond, Junction):
        return join(cond.is_all, (_without_needless_division(part, facts) for part in cond.parts))
    if congruence := as_congruence(cond):
        return min(cond, eq(congruence.dim % congruence.modulus, congruence.remainder), key=reading_cost)
    if not isinstance(cond, Compare) or cond.relation != ">=":
        return cond
    for atom in cond.expr.atoms():
        if isinstance(atom, FloorDiv) and isinstance(atom.denominator, Expr) and facts.proves(atom.denominator >= 1):
            if isinstance(least := atom.dim - cond.expr, int):
                return atom.numerator >= least * atom.denominator
            if isinstance(most := atom.dim + cond.expr, int):
                return atom.numerator < (most + 1) * atom.denominator
    return cond


def _for_small_sizes(cond: Predicate, assumptions: Facts) -> tuple[Cond, list[Predicate]]:
    """`cond` without its huge numbers, and the limits on sizes under which that is the same."""
    if not _has_huge_number(cond) or as_range(cond):
        return cond, []
    limits = _parts(all_of(*(size <= LARGE_SIZE for size in input_sizes_in(cond))))
    small = assumptions.given(all_of(*limits))
    plain = reduced(Shortener(small)(cond), small)
    return (cond, []) if plain is False or _has_huge_number(plain) else (plain, limits)


def _has_huge_number(cond: Cond) -> bool:
    return numbers_in(cond)[-1] >= LARGE_SIZE


def _with_each_symbol_solved(
    conditions: list[SimplifiedCondition], assumptions: Facts, assumed: list[Predicate]
) -> list[SimplifiedCondition]:
    """The solution for a symbol takes the place of the first condition on that symbol alone."""
    by_symbols: dict[frozenset[Symbol], list[SimplifiedCondition]] = {}
    for condition in conditions:
        by_symbols.setdefault(condition.cond.symbols, []).append(condition)
    replaced: dict[SimplifiedCondition, list[SimplifiedCondition]] = {}
    for symbols, own in by_symbols.items():
        if len(symbols) == 1 and (solution := _solved(own, assumptions, assumed)):
            replaced |= {condition: [] for condition in own}
            replaced[own[0]] = solution
    return [each for condition in conditions for each in replaced.get(condition, [condition])]


def _solved(own: list[SimplifiedCondition], assumptions: Facts, assumed: list[Predicate]) -> list[SimplifiedCondition]:
    """A plain description of the sizes that the conditions on one symbol leave it; empty if there is none."""
    (symbol,) = own[0].cond.symbols
    whole, positive = all_of(*(each.cond for each in own)), symbol.dim >= 1
    needs_positive = bool(input_sizes_in(symbol)) and assumptions.given(whole).proves(positive)
    sizes = (assumptions.given(positive) if needs_positive else assumptions).sizes_of(symbol, whole, _MAX_SCANNED)
    plain = sizes.describe() if sizes and sizes.step < _MAX_STATED else None
    plain = reduced(plain, assumptions) if isinstance(plain, Predicate) else plain
    if not isinstance(plain, Predicate) or len(str(plain)) > 2 * len(str(whole)):
        return []
    # `h % 8 == 0` needs no `h >= 8` beside it, given that inputs are not empty.
    if needs_positive and isinstance(positive, Predicate) and not assumptions.given(plain).proves(positive):
        assumed.append(positive)
        assumptions = assumptions.given(positive)
    return [SimplifiedCondition(part, _responsible(part, own, assumptions)) for part in _parts(plain)]


def _parts(cond: Cond) -> list[Predicate]:
    return [part for part in conjuncts(cond) if isinstance(part, Predicate)]


def _responsible(
    cond: Predicate, candidates: Sequence[SimplifiedCondition], assumptions: Facts
) -> list[RecordedRequirement]:
    """The sources of the candidates that imply `cond` alone, or else of a few that do so together."""
    needed = [each for each in candidates if assumptions.given(each.cond).proves(cond)]
    if not needed:
        needed = [
            candidates[position] for position in needed_for(cond, [each.cond for each in candidates], assumptions)
        ]
    return list(dict.fromkeys(source for each in needed or candidates for source in each.sources))


def _without_implied_congruences(conditions: list[SimplifiedCondition]) -> list[SimplifiedCondition]:
    """Without `n % 6 == 0` beside `n % 4 == 0` and `n % 9 == 0`. Unlike a proof for each, this suits any number."""
    by_dim: dict[Dim, list[tuple[Congruence, SimplifiedCondition]]] = {}
    for condition in conditions:
        if congruence := as_congruence(condition.cond):
            by_dim.setdefault(congruence.dim, []).append((congruence, condition))
    implied = set()
    for group in by_dim.values():
        group.sort(key=lambda pair: pair[0].modulus, reverse=True)
        so_far = group[0][0]
        for congruence, condition in group[1:]:
            if so_far.implies(congruence):
                implied.add(condition)
            so_far = so_far.meet(congruence) or so_far
    return [condition for condition in conditions if condition not in implied]


def _without_redundancy(conditions: list[SimplifiedCondition], assumptions: Facts) -> list[SimplifiedCondition]:
    """Each condition reduced under all the others, the most complicated first."""
    kept = list(conditions)
    for each in sorted(conditions, key=lambda each: term_order(each.cond), reverse=True):
        others = [other for other in kept if other is not each]
        # A condition that divides by a size must not be the reason to drop the one that keeps that size from 0.
        shared = assumptions.given(divides_safely(each.cond))
        facts = assumptions.given(all_of(*(where_defined(other.cond, shared) for other in others)))
        simpler = each.cond if facts.is_contradictory else reduced(each.cond, facts)
        simpler = min(simpler, facts.normalise(simpler), _in_coarsest_steps(simpler, facts), key=complexity_of)
        if simpler is True:
            for other in others:
                if assumptions.given(each.cond).proves(other.cond) and assumptions.given(other.cond).proves(each.cond):
                    other.sources += [source for source in each.sources if source not in other.sources]
        if simpler is not False and simpler is not each.cond:
            index = kept.index(each)
            kept[index : index + 1] = [SimplifiedCondition(part, list(each.sources)) for part in _parts(simpler)]
    return kept


def _in_coarsest_steps(cond: Cond, facts: Facts) -> Cond:
    """With `h // 8` as `4 * (h // 32)` where the facts make them equal, so that a pyramid's levels add up."""
    steps = list(dict.fromkeys(atom for atom in atoms_in(cond) if isinstance(atom, FloorDiv)))
    multiples: dict[FloorDiv, tuple[int, Dim]] = {}
    for fine, coarse in permutations(steps[:_MAX_CROSS_CHECKED], 2):
        ratio = growth_ratio(fine.dim, coarse.dim) if fine.symbols == coarse.symbols else None
        if ratio and ratio > 1 and ratio.denominator == 1 and facts.proves(eq(fine.dim, coarse.dim * ratio.numerator)):
            multiples[fine] = max(multiples.get(fine, (0, 0)), (ratio.numerator, coarse.dim), key=lambda pair: pair[0])
    return Rewriter({fine: times * coarse for fine, (times, coarse) in multiples.items()})(cond)


def main_cases(conditions: Sequence[SimplifiedCondition], assumptions: Facts) -> list[Cond]:
    """The main case of each condition, given those of the ones before it."""
    mains: list[Cond] = []
    facts = assumptions
    for each in conditions:
        # The earlier cases mostly make the many sizes of a wide one equal, which leaves it short.
        narrow = facts.normalise(each.cond) if is_wide(each.cond) else None
        main = _main_case(attrs.evolve(each, cond=narrow) if isinstance(narrow, Predicate) else each, assumptions)
        forms = (main, facts.simplify(main), facts.normalise(main))
        mains.append(min((form for form in forms if isinstance(form, Predicate)), key=complexity_of, default=main))
        facts = facts.given(main)
    return mains


def _main_case(condition: SimplifiedCondition, assumptions: Facts) -> Cond:
    """The condition without the cases that need a size to be 0 or 1, or nearly."""
    cond = condition.cond
    if isinstance(cond, Compare) and not cond.expr.depth:
        return cond
    is_broadcast = any(source.requirement.code == "broadcast-mismatch" for source in condition.sources)
    guards = {site.scope.runs for source in condition.sources for site in source.sites}
    nonempty = assumptions.given(all_of(*(size >= 1 for size in input_sizes_in(cond))))

    def skips_the_node(case: Cond) -> bool:
        """Such a case is the other way of a branch, and no accident."""
        facts = nonempty.given(case)
        is_skipped = (isinstance(runs, Predicate) and facts.proves(negate(runs)) for runs in guards)
        return not facts.is_contradictory and any(is_skipped)

    for least in _ORDINARY_SIZES if is_broadcast else (1,):
        ordinary = assumptions.given(all_of(*(size >= least for size in input_sizes_in(cond))))
        answers = {case: ordinary.decide(case) for case in disjuncts(cond)}
        if True in answers.values():  # ordinary sizes need nothing, so it is about the small ones
            continue
        cases = [case for case, answer in answers.items() if answer is None or skips_the_node(case)]
        if cases and not ordinary.is_contradictory and (least <= 2 or len(cases) < len(disjuncts(cond))):
            main = any_of(*(ordinary.simplify(case) if least <= 2 else case for case in cases))
            is_enough = main is any_of(*cases) or all(nonempty.given(case).proves(cond) for case in disjuncts(main))
            if not is_enough or any(map(skips_the_node, cases)):  # at small sizes too
                main = any_of(*cases)
            is_plainer = isinstance(main, Predicate) and main.complexity <= cond.complexity
            drops_a_guard = assumptions.can_evaluate(cond) and not assumptions.can_evaluate(main)
            return main if is_plainer and not drops_a_guard else cond
    return cond
