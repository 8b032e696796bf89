"""What is known about sizes at one point of a check, and what follows from it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from math import inf
from typing import NamedTuple

from ...abstract.symbolic.dims import (
    ENDLESS,
    Atom,
    Dim,
    Expr,
    Symbol,
    SymbolKind,
    Term,
    complexity_of,
    symbols_of,
    terms_of,
)
from ...abstract.symbolic.division import FloorDiv, floordiv
from ...abstract.symbolic.evaluation import Rewriter, atoms_in, numbers_in
from ...abstract.symbolic.intervals import Interval
from ...abstract.symbolic.piecewise import Extremum, Select, extremum, maximum, select
from ...abstract.symbolic.predicates import Cond, Junction, Predicate, all_of, conjuncts, eq, join, ne, negate
from ...abstract.symbolic.roots import FloorSqrt
from .bounds import Bounds, as_range, narrowed
from .congruences import as_congruence
from .counterexamples import Counterexamples
from .effort import Effort, is_long_shot, is_wide
from .equalities import Equalities
from .layered import LayeredDict
from .periodic_sets import MAX_POINTS, PeriodicSet, as_staircase, solve
from .refutation import refute, solve_for_symbol

# A model whose every axis has its own name ties all its sizes together. A proof gets only the nearest facts.
_MAX_OWN_FACTS, _MAX_FOREIGN_FACTS = 12, 4
_MAX_CONSIDERED = 48  # the newest of a symbol's facts, from which those are chosen
_MAX_COMPARED = 5  # operands of a min or max that are compared pair by pair
_MAX_ORDINARY = 1 << 16  # a greater factor might carry a real size as far as ENDLESS
_MAX_EXTENSIONS = 64  # results of `given` that are kept for the same question to come again


class _Fact(NamedTuple):
    """A fact that is neither a bound nor a symbol's value."""

    serial: int  # the order of learning
    cond: Predicate
    bears_on: frozenset[Symbol]


class _Known(NamedTuple):
    """What is known of a symbol that has no value."""

    range: Interval = (0, inf)
    stride: int = 1  # the symbol exceeds its least value by a multiple of this
    alone: tuple[_Fact, ...] = ()  # the facts that hold no other symbol
    shared: tuple[_Fact, ...] = ()


_NOTHING = _Known()


class Facts:
    """An immutable set of conditions that hold. `given` makes a larger one, which shares most of its memory.

    Bounds and equalities belong here and not to the symbols, so a branch can have facts of its own.
    """

    def __init__(self) -> None:
        self.is_contradictory = False
        self._symbols: LayeredDict[Symbol, _Known] = LayeredDict()
        self._equal = Equalities()  # these symbols occur in no other fact
        self._congruences: LayeredDict[Expr, Predicate] = LayeredDict()  # the one fact on each dim's remainder
        self._proved: LayeredDict[Predicate, bool] = LayeredDict()
        self._unproved: set[Predicate] = set()
        self._serial = 0
        self._extensions: dict[Cond, Facts] = {}
        self._effort = Effort()
        self.simplest: set[object] = set()  # dims that `simplify` is known to leave alone, for a caller to skip

    def __getstate__(self) -> dict[str, object]:
        """Without the caches, which hold closures and long chains of other facts."""
        kept = {name: value for name, value in vars(self).items() if not hasattr(Facts, name)}
        return kept | {"_extensions": {}}

    @property
    def is_exhausted(self) -> bool:
        """Whether the proofs on these facts and their relatives have used up their budget."""
        return self._effort.is_spent

    def given(self, cond: Cond) -> Facts:
        """These facts and `cond`."""
        if cond is True:
            return self
        facts = self._extensions.get(cond)
        if facts is None:
            if all(map(self._is_known_bound, conjuncts(cond))):
                return self  # with all that it has worked out
            if len(self._extensions) >= _MAX_EXTENSIONS:
                self._extensions.clear()
            facts = self._extensions[cond] = Facts()
            facts.is_contradictory, facts._effort, facts._serial = self.is_contradictory, self._effort, self._serial
            facts._symbols, facts._equal = self._symbols.copy(), self._equal.copy()
            facts._congruences, facts._proved = self._congruences.copy(), self._proved.copy()
            facts._learn(cond)
        return facts

    def proves(self, cond: Cond) -> bool:
        if isinstance(cond, bool):
            return cond
        if cond in self._unproved:
            return False
        if self._proved.get(cond):
            return True
        if self.is_contradictory:  # nothing runs under such facts; proving nothing keeps their bounds out of use
            return False
        if self._prove(self.normalise(cond)):
            self._proved[cond] = True
            return True
        self._unproved.add(cond)
        return False

    def decide(self, cond: Cond) -> bool | None:
        """True if `cond` is proved, False if it is refuted, and None if it is open."""
        return True if self.proves(cond) else False if self.proves(negate(cond)) else None

    def allows(self, cond: Cond) -> bool:
        """Whether `cond` can be assumed without a contradiction that the prover sees."""
        return not self.proves(negate(cond)) and not self.given(cond).is_contradictory

    def bounds(self, dim: Dim) -> Interval:
        return self._bounds(self.normalise(dim))

    def constant(self, dim: Dim) -> int | None:
        """The value of `dim`, if it can have only one."""
        if isinstance(dim, int):
            return dim
        low, high = self.bounds(self.simplify(dim))
        return int(low) if low == high else None

    @cached_property
    def normalise(self) -> Rewriter:
        """Substitutes every learned equality, so that equal dims tend to become the same."""
        return _Normaliser(self._equal)

    @cached_property
    def simplify(self) -> Rewriter:
        """Resolves the cases that the facts decide. Input sizes keep their names."""
        return _Simplifier(self, self._equal)

    def own_range(self, symbol: Symbol) -> Interval:
        """The bounds on `symbol` itself, without what equalities with others imply."""
        return self._known(symbol).range

    def stride(self, symbol: Symbol) -> int:
        return self._known(symbol).stride

    def sizes_of(self, symbol: Symbol, cond: Cond = True, limit: int = MAX_POINTS) -> PeriodicSet | None:
        """The sizes that `cond` and the facts about `symbol` alone leave it."""
        return solve(all_of(cond, self.about(symbol)), symbol, self.own_range(symbol), limit)

    def about(self, symbol: Symbol) -> Cond:
        """The facts about `symbol` alone, other than its bounds."""
        return all_of(*(fact.cond for fact in self._known(symbol).alone))

    def related(self, symbols: frozenset[Symbol]) -> tuple[list[Predicate], frozenset[Symbol]]:
        """The facts that bear most on `symbols`, and all the symbols in them."""
        found: dict[Predicate, None] = {}
        room = _MAX_FOREIGN_FACTS
        for _ in range(2):
            near = [fact for fact in self._bearing_on(symbols) if fact not in found]
            if not near:
                break
            near.sort(key=lambda fact: (len(fact.symbols - symbols), fact.complexity))
            own = [fact for fact in near if fact.symbols <= symbols][:_MAX_OWN_FACTS]
            foreign = [fact for fact in near if not fact.symbols <= symbols][:room]
            found |= dict.fromkeys(own + foreign)
            if not foreign:
                break
            symbols, room = symbols.union(*(fact.symbols for fact in foreign)), room - len(foreign)
        return list(found), symbols

    def statements(self, symbols: frozenset[Symbol]) -> list[Cond]:
        """What is known of `symbols` and of those tied to them, as conditions."""
        equalities = [eq(each.dim, value) for each in symbols if (value := self._equal.value(each)) is not None]
        facts, reached = self.related(symbols.union(*map(symbols_of, equalities)))
        ranges = [fact for symbol in sorted(reached, key=lambda each: each.name) for fact in self._range_facts(symbol)]
        return [*equalities, *facts, *ranges]

    def divides(self, divisor: int, dim: Dim) -> bool:
        """Whether the known remainders make `dim` a multiple of `divisor`. This is quicker than a proof."""
        return self._follows_from_remainders(eq(dim % divisor, 0))

    def can_evaluate(self, term: Term | int) -> bool:
        """Whether no divisor in it is 0. A proof lets such a quotient have any value, but a reader gets an error."""
        return all(self.proves(ne(atom.denominator, 0)) for atom in atoms_in(term) if isinstance(atom, FloorDiv))

    def without_exact_divisions(self, dim: Dim) -> Dim:
        """With `4 * (n // 4)` as `n` where 4 divides `n`, so that a chain of reshapes does not nest ever deeper."""
        for monomial, coefficient in terms_of(dim).items():
            atom = monomial[0] if len(monomial) == 1 else None
            if not isinstance(atom, FloorDiv) or not isinstance(divisor := atom.denominator, int):
                continue
            if coefficient % divisor == 0 and self.divides(divisor, atom.numerator):
                dim += coefficient // divisor * atom.numerator - coefficient * atom.dim
        return dim

    def _known(self, symbol: Symbol) -> _Known:
        return self._symbols.get(symbol) or _NOTHING

    def _is_known_bound(self, cond: Cond) -> bool:
        return as_range(cond) is not None and self._bounds.decide(cond) is True

    def _bearing_on(self, symbols: frozenset[Symbol]) -> list[Predicate]:
        """In the order of learning."""
        found: dict[int, Predicate] = {}
        for symbol in symbols:
            known = self._known(symbol)
            for fact in known.alone[-_MAX_CONSIDERED:] + known.shared[-_MAX_CONSIDERED:]:
                if symbol in fact.bears_on:
                    found[fact.serial] = fact.cond
        return [found[serial] for serial in sorted(found)]

    def _learn(self, cond: Cond) -> None:
        narrow: list[Cond] = [cond]
        wide: list[Cond] = []  # these wait, or each would be learned again whenever one of its symbols got a value
        while narrow or wide:
            parts = conjuncts(_Normaliser(self._equal)((narrow or wide).pop()))
            waiting: list[Cond] = [*parts[1:]]
            for part in parts[:1]:
                if isinstance(part, Predicate):
                    waiting += self._learn_one(part)
                else:
                    self.is_contradictory = True
            for each in waiting:
                (wide if isinstance(each, Predicate) and is_wide(each) else narrow).append(each)

    def _learn_one(self, fact: Predicate) -> list[Cond]:
        """Takes in one fact, and returns those that must be learned again because of it."""
        if solution := solve_for_symbol(fact):
            return self._eliminate(*solution)
        if not self._effort.spend_on(fact):
            self._proved[fact] = True  # it serves for itself, and for no other claim
            return []
        if bound := as_range(fact):
            symbol, known = bound[0], self._known(bound[0])
            self._symbols[symbol] = known._replace(range=narrowed(known.range, bound[1]))
        elif (merged := self._with_earlier_congruence(fact)) is not fact:
            return [merged]
        else:
            self._add(fact)
        return self._tighten(fact) if len(fact.symbols) == 1 else []

    def _with_earlier_congruence(self, fact: Predicate) -> Cond:
        """`fact`, or if it is a congruence, the one to learn in place of it and of the earlier one on its dim."""
        new = as_congruence(fact)
        if new is None:
            return fact
        earlier = self._congruences.get(new.dim)
        if earlier is not None and (old := as_congruence(earlier)):
            merged = old.meet(new)
            if merged is None or merged == old:
                return merged is not None
            if merged != new and as_congruence(merged.cond) == merged:
                return merged.cond
            if merged == new:
                self._remove(earlier)
        self._congruences[new.dim] = fact
        return fact

    def _add(self, cond: Predicate) -> None:
        if self._holds_as_it_stands(cond):
            return
        self._serial += 1
        fact = _Fact(self._serial, cond, _borne_on(cond))
        for symbol in cond.symbols:
            known = self._known(symbol)
            if len(cond.symbols) == 1:
                self._symbols[symbol] = known._replace(alone=(*known.alone, fact))
            else:
                self._symbols[symbol] = known._replace(shared=(*known.shared, fact))

    def _remove(self, cond: Predicate) -> None:
        for symbol in cond.symbols:
            known = self._known(symbol)
            alone, shared = (tuple(f for f in facts if f.cond is not cond) for facts in (known.alone, known.shared))
            self._symbols[symbol] = known._replace(alone=alone, shared=shared)

    def _holds_as_it_stands(self, cond: Predicate) -> bool:
        if len(cond.symbols) == 1:
            facts = self._known(*cond.symbols).alone
        else:
            facts = min([self._known(symbol).shared for symbol in cond.symbols], key=len)
        return cond in [fact.cond for fact in facts]

    def _tighten(self, fact: Predicate) -> list[Cond]:
        """Brings the bounds and the stride of the one symbol in `fact` up to date."""
        (symbol,) = fact.symbols
        known = self._known(symbol)
        low, high = known.range
        stride = 1  # the old one counts from the least value, which may have moved
        if low <= high and known.alone and (sizes := self.sizes_of(symbol)):
            if sizes.is_empty:
                return [False]
            (low, high), stride = sizes.bounds, sizes.stride or 1
            if not as_range(fact) and not as_congruence(fact):
                exceptions = solve(negate(fact), symbol, (low, high))
                if exceptions and exceptions.is_empty:
                    self._remove(fact)
        self._symbols[symbol] = self._known(symbol)._replace(range=(low, high), stride=stride)
        return [False] if low > high else self._eliminate(symbol, int(low)) if low == high else []

    def _eliminate(self, symbol: Symbol, value: Dim) -> list[Cond]:
        known = self._known(symbol)
        again = [fact.cond for fact in sorted(known.alone + known.shared)]
        bounds = list(self._range_facts(symbol))
        self._symbols[symbol] = _NOTHING
        for other in frozenset().union(*(fact.cond.symbols for fact in known.shared)):
            theirs = self._known(other)
            kept = tuple(fact for fact in theirs.shared if symbol not in fact.cond.symbols)
            self._symbols[other] = theirs._replace(shared=kept)
        self._equal.add(symbol, value)
        return [*again, value >= 0, *bounds]

    def _range_facts(self, symbol: Symbol) -> Iterator[Cond]:
        low, high = self.own_range(symbol)
        yield symbol.dim >= int(low)
        yield high == inf or symbol.dim <= int(high)

    def _prove(self, claim: Cond) -> bool:
        if (answer := self._bounds.decide(claim)) is not None:
            return answer
        assert isinstance(claim, Predicate)
        if self._proved.get(claim) or self._holds_as_it_stands(claim) or self._follows_from_remainders(claim):
            return True
        if not self._effort.spend_on(claim):
            return False
        facts, symbols = self.related(claim.symbols)
        if self._samples.falsify(claim, facts):
            return False
        if isinstance(claim, Junction) and claim.is_all:
            return all(map(self.proves, claim.parts))
        exceptions = self.sizes_of(next(iter(claim.symbols)), negate(claim)) if len(claim.symbols) == 1 else None
        if exceptions and (exceptions.is_empty or len(symbols) == 1):
            return exceptions.is_empty
        if self._on_strides(claim) is True:
            return True
        is_long = is_long_shot(claim, facts)
        if (is_long and not self._effort.takes_long_shots) or self._samples.falsify_on_grid(claim, facts):
            return False
        is_proved = refute([negate(claim), *self.statements(claim.symbols)], self._effort)
        if is_long and not is_proved:
            self._effort.long_failures += 1
        return is_proved

    def _follows_from_remainders(self, claim: Cond) -> bool:
        wanted = as_congruence(claim) if self._congruences else None
        if wanted is None:
            return False
        fact = self._congruences.get(wanted.dim)
        known = None if fact is None else as_congruence(fact)
        return known is not None and known.implies(wanted)

    def _on_strides(self, claim: Predicate) -> Cond:
        """With a multiple of 8 written as `8 * (h // 8)`, through which divisions by 2 and 4 cancel."""
        stepped = {}
        for symbol in claim.symbols:
            if (step := self.stride(symbol)) > 1:
                stepped[symbol] = step * (symbol.dim // step) + int(self.own_range(symbol)[0]) % step
        return Rewriter(stepped)(claim) if stepped else claim

    @cached_property
    def _bounds(self) -> Bounds:
        symbols = self._symbols
        return Bounds(lambda symbol: (symbols.get(symbol) or _NOTHING).range)

    @cached_property
    def _samples(self) -> Counterexamples:
        symbols = self._symbols

        def steps(symbol: Symbol) -> tuple[int, int, float]:
            known = symbols.get(symbol) or _NOTHING
            return int(known.range[0]), known.stride, known.range[1]

        return Counterexamples(steps)


def _borne_on(fact: Predicate) -> frozenset[Symbol]:
    """A fact about a size that the data decides says little of the inputs that bound it."""
    return frozenset(each for each in fact.symbols if not each.is_input) or fact.symbols


class _Normaliser(Rewriter):
    def __init__(self, equal: Equalities) -> None:
        super().__init__({})
        self._equal = equal

    def symbol(self, symbol: Symbol) -> Dim:
        value = self._equal.value(symbol)
        return symbol.dim if value is None else value

    def _rewrite(self, term: Term) -> Dim | Cond:
        if isinstance(term, (Expr, Predicate)) and not self._equal.solves_any(term.symbols):
            return term
        return super()._rewrite(term)


class _Simplifier(Rewriter):
    def __init__(self, facts: Facts, equal: Equalities) -> None:
        super().__init__({})
        self._facts, self._equal = facts, equal

    def symbol(self, symbol: Symbol) -> Dim:
        value = None if symbol.kind is SymbolKind.INPUT else self._equal.value(symbol)
        return symbol.dim if value is None else value

    def polynomial(self, expr: Expr) -> Dim:
        if isinstance(expr.atom, Symbol):
            return self.symbol(expr.atom)
        if not expr.depth and not self._equal.solves_any(expr.symbols):  # it has no cases, and nothing to substitute
            return expr
        dim = super().polynomial(expr)
        if isinstance(dim, Expr) and len(dim.symbols) == 1 and dim.depth and not _is_plain(dim):
            (symbol,) = dim.symbols
            plain = None if self._facts.is_contradictory else as_staircase(dim, self._facts.own_range(symbol))
            return dim if plain is None or complexity_of(plain) >= dim.complexity else plain
        return dim

    def rebuild(self, atom: Atom) -> Dim:
        facts = self._facts
        if isinstance(atom, Extremum):
            parts = _without_endless(atom.is_max, [self(part) for part in atom.parts])
            if len(parts) > _MAX_COMPARED:
                return atom.dim if tuple(parts) == atom.parts else extremum(atom.is_max, parts)
            return extremum(atom.is_max, parts, lambda a, b: facts.proves(a >= b))
        if isinstance(atom, Select):
            test, then, otherwise = self._decided(self(atom.test)), self(atom.then), self(atom.otherwise)
            whole = select(test, then, otherwise)
            plainer = (then, otherwise, maximum(then, otherwise))
            return next((each for each in plainer if facts.proves(eq(whole, each))), whole)
        if isinstance(atom, FloorSqrt):
            return super().rebuild(atom)
        assert isinstance(atom, FloorDiv)
        quotient = floordiv(facts.without_exact_divisions(self(atom.numerator)), self(atom.denominator))
        low, high = facts.bounds(quotient)
        if low == high and not facts.is_contradictory:
            return int(low)
        if isinstance(atom.denominator, Expr):
            return min(quotient, facts.normalise(quotient), key=complexity_of)
        return quotient

    def _decided(self, cond: Cond) -> Cond:
        if (answer := self._facts.decide(cond)) is not None:
            return answer
        return join(cond.is_all, map(self._decided, cond.parts)) if isinstance(cond, Junction) else cond


def _without_endless(is_max: bool, parts: list[Dim]) -> list[Dim]:
    """The operands of a min or a max, without a constant that stands for no limit and that no size comes near."""
    endless = [part for part in parts if isinstance(part, int) and (-part if is_max else part) >= ENDLESS]
    rest = [part for part in parts if part not in endless]
    if not endless or not rest or any(numbers_in(part)[-1] >= _MAX_ORDINARY for part in rest):
        return parts
    return parts if any(each.kind is SymbolKind.FLAG for part in rest for each in symbols_of(part)) else rest


def _is_plain(dim: Expr) -> bool:
    """Whether it is one atom over a linear size, give or take constants, which no staircase would better."""
    atom, *others = dim.atoms()
    return not others and atom.depth == 1
