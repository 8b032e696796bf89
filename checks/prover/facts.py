"""What is known about sizes at one point of a check, and what follows from it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from math import inf

from ...abstract.symbolic.dims import Atom, Dim, Expr, Symbol, SymbolKind, complexity_of, symbols_of
from ...abstract.symbolic.division import FloorDiv
from ...abstract.symbolic.evaluation import Rewriter
from ...abstract.symbolic.intervals import Interval
from ...abstract.symbolic.piecewise import Extremum, Select, extremum, maximum, select
from ...abstract.symbolic.predicates import Cond, Junction, Predicate, all_of, conjuncts, eq, join, negate
from .bounds import Bounds, as_range, narrowed
from .counterexamples import Counterexamples
from .periodic_sets import MAX_POINTS, PeriodicSet, as_staircase, solve
from .refutation import Effort, refute, solve_for_symbol

# A model whose every axis has its own name ties all its sizes together. A proof gets only the nearest facts.
_MAX_OWN_FACTS, _MAX_FOREIGN_FACTS = 12, 4
_MAX_COMPARED = 5  # operands of a min or max that are compared pair by pair


class Facts:
    """An immutable set of conditions that hold. `given` makes a larger one.

    Bounds and equalities belong here and not to the symbols, so a branch can have facts of its own.
    """

    def __init__(self) -> None:
        self.is_contradictory = False
        self._ranges: dict[Symbol, Interval] = {}
        self._strides: dict[Symbol, int] = {}  # the symbol exceeds its least value by a multiple of this
        self._equal: dict[Symbol, Dim] = {}  # these symbols occur in no other fact
        self._others: dict[Predicate, frozenset[Symbol]] = {}  # each with the symbols that it bears on
        self._proved: set[Predicate] = set()
        self._unproved: set[Predicate] = set()
        self._extensions: dict[Cond, Facts] = {}
        self._effort = Effort()
        self.simplest: set[object] = set()  # dims that `simplify` is known to leave alone, for a caller to skip

    def given(self, cond: Cond) -> Facts:
        """These facts and `cond`."""
        if cond is True:
            return self
        facts = self._extensions.get(cond)
        if facts is None:
            facts = self._extensions[cond] = Facts()
            facts.is_contradictory, facts._effort = self.is_contradictory, self._effort
            facts._ranges, facts._strides = self._ranges.copy(), self._strides.copy()
            facts._equal, facts._others, facts._proved = self._equal.copy(), self._others.copy(), self._proved.copy()
            facts._learn(cond)
        return facts

    def proves(self, cond: Cond) -> bool:
        if isinstance(cond, bool):
            return cond
        if cond in self._proved or cond in self._unproved:
            return cond in self._proved
        if self.is_contradictory:  # nothing runs under such facts; proving nothing keeps their bounds out of use
            return False
        holds = self._prove(self.normalise(cond))
        (self._proved if holds else self._unproved).add(cond)
        return holds

    def decide(self, cond: Cond) -> bool | None:
        """True if `cond` is proved, False if it is refuted, and None if it is open."""
        return True if self.proves(cond) else False if self.proves(negate(cond)) else None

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
        return Rewriter(self._equal)

    @cached_property
    def simplify(self) -> Rewriter:
        """Resolves the cases that the facts decide. Input sizes keep their names."""
        return _Simplifier(self, {s: value for s, value in self._equal.items() if s.kind is not SymbolKind.INPUT})

    def own_range(self, symbol: Symbol) -> Interval:
        """The bounds on `symbol` itself, without what equalities with others imply."""
        return self._ranges.get(symbol, symbol.range)

    def stride(self, symbol: Symbol) -> int:
        return self._strides.get(symbol, 1)

    def sizes_of(self, symbol: Symbol, cond: Cond = True, limit: int = MAX_POINTS) -> PeriodicSet | None:
        """The sizes that `cond` and the facts about `symbol` alone leave it."""
        return solve(all_of(cond, self.about(symbol)), symbol, self.own_range(symbol), limit)

    def about(self, symbol: Symbol) -> Cond:
        """The facts about `symbol` alone, other than its bounds."""
        return all_of(*(fact for fact in self._others if fact.symbols == symbol.symbols))

    def related(self, symbols: frozenset[Symbol]) -> tuple[list[Predicate], frozenset[Symbol]]:
        """The facts that bear most on `symbols`, and all the symbols in them."""
        found: dict[Predicate, None] = {}
        room = _MAX_FOREIGN_FACTS
        for _ in range(2):
            near = [fact for fact, on in self._others.items() if not on.isdisjoint(symbols) and fact not in found]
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
        equalities = [eq(each.dim, self._equal[each]) for each in symbols if each in self._equal]
        facts, reached = self.related(symbols.union(*map(symbols_of, equalities)))
        ranges = [fact for symbol in sorted(reached, key=lambda each: each.name) for fact in self._range_facts(symbol)]
        return [*equalities, *facts, *ranges]

    def _learn(self, cond: Cond) -> None:
        pending = [cond]
        while pending:
            parts = conjuncts(Rewriter(self._equal)(pending.pop()))
            pending += parts[1:]
            for part in parts[:1]:
                if isinstance(part, Predicate):
                    pending += self._learn_one(part)
                else:
                    self.is_contradictory = True

    def _learn_one(self, fact: Predicate) -> list[Cond]:
        """Takes in one fact, and returns those that must be learned again because of it."""
        if solution := solve_for_symbol(fact):
            return self._eliminate(*solution)
        if bound := as_range(fact):
            self._ranges[bound[0]] = narrowed(self._ranges, *bound)
        else:
            self._others[fact] = _borne_on(fact)
        if len(fact.symbols) > 1:
            return []
        (symbol,) = fact.symbols
        low, high = self.own_range(symbol)
        if low <= high and self.about(symbol) is not True and (sizes := self.sizes_of(symbol)):
            self._ranges[symbol] = (1, 0) if sizes.is_empty else sizes.bounds
            self._strides[symbol] = 1 if sizes.is_empty else sizes.stride or 1
            if not sizes.is_empty and fact in self._others:
                self._drop_if_implied(fact, symbol)
        elif symbol in self._strides:  # the stride counts from the least value, which may have moved
            del self._strides[symbol]
        low, high = self.own_range(symbol)
        return [False] if low > high else self._eliminate(symbol, int(low)) if low == high else []

    def _drop_if_implied(self, fact: Predicate, symbol: Symbol) -> None:
        exceptions = solve(negate(fact), symbol, self._ranges[symbol])
        if exceptions and exceptions.is_empty:
            self._others.pop(fact, None)

    def _eliminate(self, symbol: Symbol, value: Dim) -> list[Cond]:
        again: list[Cond] = [fact for fact in self._others if symbol in fact.symbols]
        self._others = {fact: on for fact, on in self._others.items() if symbol not in fact.symbols}
        again += [value >= 0, *self._range_facts(symbol)]
        self._ranges.pop(symbol, None)
        self._strides.pop(symbol, None)
        rewrite = Rewriter({symbol: value})
        self._equal = {other: rewrite(old) for other, old in self._equal.items()} | {symbol: value}
        return again

    def _range_facts(self, symbol: Symbol) -> Iterator[Cond]:
        low, high = self.own_range(symbol)
        yield symbol.dim >= int(low)
        yield high == inf or symbol.dim <= int(high)

    def _prove(self, claim: Cond) -> bool:
        if (answer := self._bounds.decide(claim)) is not None:
            return answer
        assert isinstance(claim, Predicate)
        if claim in self._others:
            return True
        facts, symbols = self.related(claim.symbols)
        if self._samples.falsify(claim, facts):
            return False
        if isinstance(claim, Junction) and claim.is_all:
            return all(map(self.proves, claim.parts))
        exceptions = self.sizes_of(next(iter(claim.symbols)), negate(claim)) if len(claim.symbols) == 1 else None
        if exceptions and (exceptions.is_empty or len(symbols) == 1):
            return exceptions.is_empty
        if self._strides and self._on_strides(claim) is True:
            return True
        if self._samples.falsify_on_grid(claim, facts):
            return False
        return refute([negate(claim), *self.statements(claim.symbols)], self._effort)

    @cached_property
    def _bounds(self) -> Bounds:
        return Bounds(self._ranges)

    @cached_property
    def _on_strides(self) -> Rewriter:
        """Writes a multiple of 8 as `8 * (h // 8)`, through which divisions by 2 and 4 cancel."""
        return Rewriter(
            {
                s: step * (s.dim // step) + int(self._ranges[s][0]) % step
                for s, step in self._strides.items()
                if step > 1
            }
        )

    @cached_property
    def _samples(self) -> Counterexamples:
        ranges, strides = self._ranges, self._strides

        def steps(symbol: Symbol) -> tuple[int, int, float]:
            low, high = ranges.get(symbol, symbol.range)
            return int(low), strides.get(symbol, 1), high

        return Counterexamples(steps)


def _borne_on(fact: Predicate) -> frozenset[Symbol]:
    """A fact about a size that the data decides says little of the inputs that bound it."""
    return frozenset(each for each in fact.symbols if not each.is_input) or fact.symbols


class _Simplifier(Rewriter):
    def __init__(self, facts: Facts, replacements: dict[Symbol, Dim]) -> None:
        super().__init__(replacements)
        self._facts = facts

    def polynomial(self, expr: Expr) -> Dim:
        dim = super().polynomial(expr)
        if isinstance(dim, Expr) and len(dim.symbols) == 1 and dim.depth and not _is_plain(dim):
            (symbol,) = dim.symbols
            plain = None if self._facts.is_contradictory else as_staircase(dim, self._facts.own_range(symbol))
            return dim if plain is None or complexity_of(plain) >= dim.complexity else plain
        return dim

    def rebuild(self, atom: Atom) -> Dim:
        facts = self._facts
        if isinstance(atom, Extremum):
            if len(atom.parts) > _MAX_COMPARED:
                return super().rebuild(atom)
            return extremum(atom.is_max, [self(part) for part in atom.parts], lambda a, b: facts.proves(a >= b))
        if isinstance(atom, Select):
            test, then, otherwise = self._decided(self(atom.test)), self(atom.then), self(atom.otherwise)
            whole = select(test, then, otherwise)
            plainer = (then, otherwise, maximum(then, otherwise))
            return next((each for each in plainer if facts.proves(eq(whole, each))), whole)
        assert isinstance(atom, FloorDiv)
        quotient = super().rebuild(atom)
        low, high = facts.bounds(quotient)
        if low == high and not facts.is_contradictory:
            return int(low)
        if isinstance(atom.denominator, Expr) and complexity_of(plain := facts.normalise(quotient)) < complexity_of(
            quotient
        ):
            return plain
        return quotient

    def _decided(self, cond: Cond) -> Cond:
        if (answer := self._facts.decide(cond)) is not None:
            return answer
        return join(cond.is_all, map(self._decided, cond.parts)) if isinstance(cond, Junction) else cond


def _is_plain(dim: Expr) -> bool:
    """Whether it is one atom over a linear size, give or take constants, which no staircase would better."""
    atom, *others = dim.atoms()
    return not others and atom.depth == 1
