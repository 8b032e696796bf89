"""Symbolic sizes: interned integer polynomials over atoms.

A dim is a plain `int` or an `Expr`. Equal polynomials are one object, so `==` is structural and
cheap; it says nothing about two different expressions, which `checks.Facts` may prove equal.
`<`, `<=`, `>` and `>=` build a condition. `a % b` is held as `a - b * (a // b)`.
"""

from __future__ import annotations

import enum
import itertools
import os
import threading
import weakref
import zlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import lru_cache
from math import inf
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from . import intervals
from .intervals import Interval

if TYPE_CHECKING:
    from .predicates import Cond

Dim: TypeAlias = "int | Expr"
Monomial: TypeAlias = "tuple[Atom, ...]"
Terms: TypeAlias = "dict[Monomial, int]"
T = TypeVar("T")

ENDLESS = 1 << 62  # no axis is this long, so a bound beyond it means "to the end"

_INTERNED: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()
_INTERNING = threading.RLock()
_COMPLEXITY_OF_A_HUGE_NUMBER = 1000  # over every limit, so that inference drops what no tensor could have
_NO_SYMBOLS: frozenset[Symbol] = frozenset()


def intern(key: Hashable, make: Callable[..., T], *parts: Any) -> T:
    """The one live object for `key`, made from `parts` if there is none."""
    found: T | None = _INTERNED.get(key)
    if found is None:
        made = make(*parts)
        with _INTERNING:  # another thread may have been quicker
            found = _INTERNED.setdefault(key, made)
    return found


def _union(sets: list[frozenset[Symbol]]) -> frozenset[Symbol]:
    """One of `sets` itself if that has them all, so that the terms around a long one share its symbols."""
    if len(sets) == 1:
        return sets[0]
    largest = max(sets, key=len, default=_NO_SYMBOLS)
    union = _NO_SYMBOLS.union(*sets)
    return largest if len(largest) == len(union) else union


def _fingerprint(number: int) -> int:
    """Fingerprints order the terms, so they must differ. Python hashes -2 as it does -1, and 2**63 - 1 as it does 3."""
    return number if number != -2 and abs(number) < 1 << 60 else zlib.crc32(hex(number).encode()) << 24


class Term:
    """What atoms, polynomials and predicates have in common."""

    __slots__ = ("__weakref__", "complexity", "depth", "fingerprint", "symbols")
    symbols: frozenset[Symbol]
    complexity: int  # roughly its printed length, in operands
    depth: int  # how deeply atoms nest in it
    fingerprint: int  # a structural hash that is the same in every process

    def _summarise(self, tag: int, parts: Iterable[Term | int]) -> None:
        self.complexity, self.depth = 1, 1
        prints, symbols = [tag], []
        for part in parts:
            if isinstance(part, int):
                prints.append(_fingerprint(part))
            else:
                symbols.append(part.symbols)
                self.complexity += part.complexity
                self.depth = max(self.depth, part.depth + 1)
                prints.append(part.fingerprint)
        self.symbols, self.fingerprint = _union(symbols), hash(tuple(prints))

    def __repr__(self) -> str:
        from .printing import to_text

        return to_text(self)

    def __deepcopy__(self: T, memo: object) -> T:
        return self


class Atom(Term):
    """A factor that polynomial arithmetic treats as opaque."""

    __slots__ = ("order", "range")
    order: tuple[int, str, int]
    range: Interval  # what follows from every symbol being at least 0

    def _finish(self, tag: int, parts: Iterable[Term | int]) -> None:
        self._summarise(tag, parts)
        # Depth counts too, so that the limit on complexity keeps walks within Python's stack.
        self.complexity += 2 * max(self.depth - 4, 0)
        self.order = (self.depth, min(map(_name, self.symbols), default=""), self.fingerprint)
        self.range = self.interval(range_of)

    def interval(self, of: Callable[[Dim], Interval]) -> Interval:
        """Its bounds, given a way to bound its operands."""
        raise NotImplementedError

    @property
    def dim(self) -> Expr:
        return _alone(self)


class SymbolKind(enum.Enum):
    INPUT = "input"  # a named size that the caller chooses
    FLAG = "flag"  # the one element of an input, which the caller chooses as well; unlike a size, it is often 0
    DATA = "data"  # decided by the elements of a tensor, as the count of NonZero is
    UNKNOWN = "unknown"  # not given, or lost by inference


class Symbol(Atom):
    """A size: an integer that is at least 0."""

    __slots__ = ("is_input", "kind", "name", "serial")

    def __init__(self, name: str, kind: SymbolKind, serial: int) -> None:
        self.name, self.kind = name, kind
        self.is_input = kind in (SymbolKind.INPUT, SymbolKind.FLAG)  # whether the caller chooses it
        self.serial = serial  # of a fresh symbol, greater than that of any made before it; 0 for a named one
        self.symbols, self.complexity, self.depth = frozenset((self,)), 1, 0
        self.fingerprint = zlib.crc32((name.partition("@")[0] if serial else name).encode(errors="replace"))
        self.order = (0, name, len(kind.value))
        self.range = (0, inf)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled_symbol, (self.name, self.kind, self.serial)


class Expr(Term):
    """A polynomial that is not a constant. Build one with `symbol` and arithmetic."""

    __slots__ = ("atom", "range", "terms")

    def __init__(self, terms: Terms) -> None:
        self.terms = terms  # the constant term is under ()
        symbols, complexity, depth, fingerprint = [], 0, 0, 0
        for monomial, coefficient in terms.items():
            mark = _fingerprint(coefficient)
            complexity += coefficient != 1 or not monomial
            complexity += coefficient.bit_length() // 128 * _COMPLEXITY_OF_A_HUGE_NUMBER
            for atom in monomial:
                symbols.append(atom.symbols)
                complexity += atom.complexity
                depth = max(depth, atom.depth)
                mark = hash((mark, atom.fingerprint))
            fingerprint += mark
        self.symbols = _union(symbols)
        self.complexity, self.depth, self.fingerprint = complexity, depth, fingerprint
        self.range = self.interval(_atom_range)
        lone = len(terms) == 1 and len(monomial) == 1 and coefficient == 1
        self.atom: Atom | None = monomial[0] if lone else None  # set if it is one atom and no more

    def interval(self, of: Callable[[Atom], Interval]) -> Interval:
        low: float = 0
        high: float = 0
        for monomial, coefficient in self.terms.items():
            part = intervals.around(coefficient)
            for atom in monomial:
                part = of(atom) if part == (1, 1) else intervals.multiply(part, of(atom))
            low += part[0]
            high += part[1]
        return low, high

    def atoms(self) -> list[Atom]:
        """The atoms at its top level, the most deeply nested first."""
        if self.atom is not None:
            return [self.atom]
        return sorted(set().union(*self.terms), key=_order, reverse=True)

    def __add__(self, other: Dim) -> Dim:
        return _combine(self, other, 1) if isinstance(other, _DIM) else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: Dim) -> Dim:
        return _combine(self, other, -1) if isinstance(other, _DIM) else NotImplemented

    def __rsub__(self, other: int) -> Dim:
        return _subtracted_from(other, self) if isinstance(other, int) else -self + other

    def __neg__(self) -> Dim:
        return _multiply(self, -1)

    def __mul__(self, other: Dim) -> Dim:
        return _multiply(self, other) if isinstance(other, _DIM) else NotImplemented

    __rmul__ = __mul__

    def __floordiv__(self, other: Dim) -> Dim:
        return division.floordiv(self, other) if isinstance(other, _DIM) else NotImplemented

    def __rfloordiv__(self, other: int) -> Dim:
        return division.floordiv(other, self)

    def __mod__(self, other: Dim) -> Dim:
        return self - other * (self // other)

    def __rmod__(self, other: int) -> Dim:
        return other - self * (other // self)

    def __ge__(self, other: Dim) -> Cond:
        is_plain = type(other) is int and self.range[0] >= other  # as it mostly is, and then no difference is built
        return is_plain or predicates.nonnegative(self - other)

    def __gt__(self, other: Dim) -> Cond:
        return predicates.nonnegative(self - other - 1)

    def __le__(self, other: Dim) -> Cond:
        return predicates.nonnegative(other - self)

    def __lt__(self, other: Dim) -> Cond:
        return predicates.nonnegative(other - self - 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return from_terms, (self.terms,)


_DIM = (int, Expr)
_serials = itertools.count(1)
# It ends the name of a fresh symbol, so that one from another process is never taken for one of this.
_process = os.urandom(6).hex()


def _rename_process() -> None:
    global _process
    _process = os.urandom(6).hex()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_rename_process)


_order: Callable[[Atom], tuple[int, str, int]] = attrgetter("order")
_atom_range: Callable[[Atom], Interval] = attrgetter("range")
_name: Callable[[Symbol], str] = attrgetter("name")


@lru_cache(maxsize=1 << 13)
def _alone(atom: Atom) -> Expr:
    terms: Terms = {(atom,): 1}
    return intern(frozenset(terms.items()), Expr, terms)


def named_symbol(name: str, kind: SymbolKind = SymbolKind.INPUT, serial: int = 0) -> Symbol:
    return intern((name, kind), Symbol, name, kind, serial)


def _unpickled_symbol(name: str, kind: SymbolKind, serial: int) -> Symbol:
    while serial and next(_serials) < serial:  # the symbols that are made from now on must be the newer ones
        pass
    return named_symbol(name, kind, serial)


def symbol(name: str) -> Expr:
    """The input size called `name`."""
    return named_symbol(name).dim


def fresh_dim(kind: SymbolKind = SymbolKind.UNKNOWN) -> Expr:
    """A size that is related to no other."""
    serial = next(_serials)
    return named_symbol(f"_{serial:012}@{_process}", kind, serial).dim


def from_terms(terms: Mapping[Monomial, int]) -> Dim:
    kept = dict(terms) if all(terms.values()) else {monomial: c for monomial, c in terms.items() if c}
    if len(kept) <= (() in kept):
        return kept.get((), 0)
    return intern(frozenset(kept.items()), Expr, kept)


def terms_of(dim: Dim) -> Terms:
    if isinstance(dim, Expr):
        return dim.terms
    return {(): int(dim)} if dim else {}


def range_of(dim: Dim) -> Interval:
    return dim.range if isinstance(dim, Expr) else (dim, dim)


def symbols_of(term: Term | int) -> frozenset[Symbol]:
    return term.symbols if isinstance(term, Term) else _NO_SYMBOLS


def complexity_of(term: Term | int) -> int:
    return term.complexity if isinstance(term, Term) else 0


def input_sizes_in(term: Term | int) -> list[Expr]:
    """Those that are taken to be at least 1 where that helps, as a flag never is."""
    return [each.dim for each in symbols_of(term) if each.kind is SymbolKind.INPUT]


def on_inputs_only(term: Term | int) -> bool:
    """Whether it is stated on input sizes alone."""
    return all(each.is_input for each in symbols_of(term))


def monomial_order(monomial: Monomial) -> tuple[int, list[tuple[int, str, int]]]:
    """A graded order that multiplication preserves, as long division needs."""
    return len(monomial), [atom.order for atom in reversed(monomial)]


def term_order(term: Term | int) -> tuple[int, int, str, int]:
    """A total order that puts simple things first and does not depend on the process."""
    if isinstance(term, int):
        return 0, 0, "", term
    first = min(map(_name, term.symbols), default="")
    return 1, term.complexity, first, term.fingerprint


@lru_cache(maxsize=1 << 14)
def _combine(left: Expr, right: Dim, sign: int) -> Dim:
    if right == 0:
        return left
    terms = dict(left.terms)
    for monomial, coefficient in terms_of(right).items():
        terms[monomial] = terms.get(monomial, 0) + sign * coefficient
    return from_terms(terms)


@lru_cache(maxsize=1 << 13)
def _subtracted_from(number: int, expr: Expr) -> Dim:
    terms = {monomial: -coefficient for monomial, coefficient in expr.terms.items()}
    terms[()] = terms.get((), 0) + number
    return from_terms(terms)


@lru_cache(maxsize=1 << 14)
def _multiply(left: Expr, right: Dim) -> Dim:
    if right == 1:
        return left
    terms: Terms = {}
    for other, factor in terms_of(right).items():
        for monomial, coefficient in left.terms.items():
            merged = tuple(sorted(monomial + other, key=_order)) if monomial and other else monomial or other
            terms[merged] = terms.get(merged, 0) + coefficient * factor
    return from_terms(terms)


def product(dims: Iterable[Dim]) -> Dim:
    constant = 1
    rest: Dim = 1
    for dim in dims:
        if isinstance(dim, Expr):
            rest = dim * rest
        else:
            constant *= dim
    return rest * constant


def total(dims: Iterable[Dim]) -> Dim:
    constant = 0
    terms: Terms = {}
    for dim in dims:
        if isinstance(dim, Expr):
            for monomial, coefficient in dim.terms.items():
                terms[monomial] = terms.get(monomial, 0) + coefficient
        else:
            constant += dim
    return from_terms(terms) + constant if terms else constant


# These build on Expr, whose operators in turn hand over to them.
from . import division, predicates  # noqa: E402
