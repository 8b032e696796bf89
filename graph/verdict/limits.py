"""The assumptions that sizes are small: which of them to state, and which a real input could break."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

from ...abstract import Cond, Predicate, SymbolKind, on_inputs_only
from ...abstract.symbolic.dims import term_order
from ...abstract.symbolic.evaluation import Point
from ...abstract.symbolic.predicates import Compare, Junction, conjuncts
from ...checks import Facts
from .conditions import reduced
from .divisors import holds_when_guarded

_MAX_COMBINED = 10  # limits that later ones are held against, since each makes a proof slower
_LONGEST_AXIS, _MOST_ELEMENTS = 10**6, 1 << 26  # of an input that is taken for a real one


def simplify_limits(limits: Iterable[Predicate], facts: Facts) -> list[Predicate]:
    """The assumptions that sizes are small, without those that the facts or the others imply."""
    plain = (_plain_limit(limit, facts) for limit in dict.fromkeys(limits))
    parts = {part for limit in plain for part in conjuncts(limit) if isinstance(part, Predicate)}
    return tightest(filter(on_inputs_only, parts), facts)


def tightest(limits: Iterable[Predicate], facts: Facts) -> list[Predicate]:
    kept: list[Predicate] = []
    for limit in sorted(limits, key=_tightness):
        if not facts.proves(limit) and not holds_when_guarded(limit, facts):
            kept.append(limit)
            facts = facts.given(limit) if len(kept) <= _MAX_COMBINED else facts
    return kept


def can_be_broken(assumption: Predicate) -> bool:
    """Whether a real input might break it: an empty one, one with a long axis, or one that is large on all."""
    sizes = assumption.symbols
    if any(each.kind is SymbolKind.FLAG for each in sizes):
        return True
    side = min(int(_MOST_ELEMENTS ** (1 / len(sizes))), _LONGEST_AXIS)
    long_on_one = (dict.fromkeys(sizes, 1) | {each: _LONGEST_AXIS} for each in sizes)
    empty_on_one = (dict.fromkeys(sizes, side) | {each: 0} for each in sizes)
    inputs = chain([dict.fromkeys(sizes, 0), dict.fromkeys(sizes, side)], long_on_one, empty_on_one)
    return not all(Point(each.__getitem__)(assumption) for each in inputs)


def _plain_limit(limit: Predicate, facts: Facts) -> Cond:
    """A limit from a loop or a branch comes with the case that it is not entered, which often adds nothing."""
    plain = reduced(limit, facts) if isinstance(limit, Junction) else False
    return facts.simplify(limit) if plain is False else plain


def _tightness(limit: Predicate) -> tuple[int, int, tuple[int, int, str, int]]:
    """Those that may imply others come first: the ones on more sizes, and then the lower ones."""
    return -len(limit.symbols), limit.expr.terms.get((), 0) if isinstance(limit, Compare) else 0, term_order(limit)
