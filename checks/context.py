"""The context of one application of a primitive: it proves, refutes or records requirements, and keeps the findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import attrs

from ..abstract import (
    Abstract,
    Cond,
    Dim,
    Expr,
    Predicate,
    Symbol,
    SymbolKind,
    UnknownRankError,
    all_of,
    dim_text,
    fresh_dim,
    implies,
    negate,
    symbols_of,
    total,
)
from ..abstract.symbolic.predicates import Compare, conjuncts
from .diagnostics import Aspect, Diagnostic, Label
from .prover.facts import Facts


class At(NamedTuple):
    """The part of an operand that a requirement is about: by default, its size on axis `index`."""

    operand: Abstract
    position: int | None = None
    aspect: Aspect = "size"


@attrs.frozen
class Requirement:
    """A requirement that was neither proved nor refuted."""

    cond: Predicate
    code: str
    message: str  # "Concat needs equal sizes on axis 2"
    labels: tuple[Label, ...]


class AbortRule(Exception):  # noqa: N818 - it reports no fault
    """Ends a rule that cannot go on. Its shapes become unknown."""


class CheckContext:
    def __init__(
        self, facts: Facts | None = None, subject: str = "", operands: Sequence[tuple[str, Abstract | None]] = ()
    ) -> None:
        self.facts = facts or Facts()
        self.subject = subject  # how messages name the operator
        self.operands = operands  # with their parameter names
        self.diagnostics: list[Diagnostic] = []
        self.requirements: list[Requirement] = []
        self.clashes: dict[int, Predicate] = {}  # by diagnostic: what only the facts refuted
        self.assumptions: list[Predicate] = []  # that input sizes are at least 1
        self.limits: list[Predicate] = []  # assumptions that sizes are small
        self.new_symbols: list[Symbol] = []
        self.follows_fault = False  # if so, unknown sizes are poison: they raise no further error
        self.lacked_values = False  # whether a rule wanted elements that are not known
        self.unbounded: list[int] = []  # the operands whose elements have a range to keep, which was not checked
        self.undecided: str | None = None  # why some requirement could not even be stated

    @property
    def failed(self) -> bool:
        return bool(self.diagnostics) and any(diagnostic.is_error for diagnostic in self.diagnostics)

    @property
    def may_rest_on_data(self) -> bool:
        return bool(self.lacked_values or self.unbounded or self.new_symbols)

    def proves(self, cond: Cond) -> bool:
        return cond is True or self.facts.proves(cond)

    def decide(self, cond: Cond) -> bool | None:
        return self.facts.decide(cond)

    def simplify(self, dim: Dim) -> Dim:
        return dim if isinstance(dim, int) else self.facts.simplify(dim)

    def require(
        self, cond: Cond, code: str, needs: str, *details: object, got: object = None, at: Iterable[At] = ()
    ) -> bool:
        """State that the operator "needs ..." `cond`, and return False if that is refuted.

        `needs` is a `str.format` template for `details`; it is filled in only if it will be shown.
        """
        if cond is True or self.facts.proves(cond):
            return True
        if self.follows_fault and _is_poisoned((cond, got, details)):
            return True
        plain = self.facts.simplify(cond)
        if self.prove_or_assume(plain):
            return True
        message = f"{self.subject} needs {needs.format(*map(_show, details))}"
        if isinstance(plain, Predicate) and not self._is_refuted(plain):
            self.requirements.append(Requirement(plain, code, message, self._labels(at)))
            self.facts = self.facts.given(plain)
            return True
        if isinstance(cond, Predicate):
            self.clashes[len(self.diagnostics)] = cond
        self.report(code, message if got is None else f"{message}, but got {_show(got)}", at)
        return False

    def report(self, code: str, message: str, at: Iterable[At] = (), help: str | None = None) -> None:
        """Record a finding as it stands. Its code decides whether it is an error."""
        self.diagnostics.append(Diagnostic(code, message, self._labels(at), op=self.subject, help=help))

    def prove_or_assume(self, cond: Cond) -> bool:
        """Whether `cond` is proved, or amounts to some input sizes being at least 1, which is then assumed.

        `past + seq >= 2` follows from such assumptions too, but taking them would rule out an empty cache.
        """
        if isinstance(cond, bool) or self.facts.proves(cond):
            return cond is not False
        sizes = self._maybe_empty(cond)
        needed = [size >= 1 for size in sizes if self.facts.proves(implies(cond, size >= 1))]
        is_enough = bool(needed) and self.facts.given(all_of(*needed)).proves(cond)
        if not is_enough and len(sizes) - len(needed) > 1 and isinstance(cond, Compare):
            # Where either of two would do, as for `past + seq >= 1`, neither is chosen.
            rest = (size for size in sizes if (size >= 1) not in needed)
            needed.append(total(n for n in rest if self.facts.given(all_of(*needed, n >= 1)).proves(cond)) >= 1)
            is_enough = needed[-1] is not False and self.facts.proves(implies(cond, needed[-1]))
            is_enough = is_enough and self.facts.given(all_of(*needed)).proves(cond)
        for assumption in needed if is_enough else ():
            self.assume_positive(assumption)
        return is_enough

    holds = prove_or_assume  # its released name

    def _is_refuted(self, cond: Predicate) -> bool:
        """Whether `cond` is false, or only empty inputs could meet it."""
        if self.facts.proves(opposite := negate(cond)):
            return True
        needed = [size >= 1 for size in self._maybe_empty(cond)]
        if not needed or not self.facts.given(all_of(*needed)).proves(opposite):
            return False
        for option in list(needed):
            if self.facts.given(all_of(*(fewer := [other for other in needed if other is not option]))).proves(
                opposite
            ):
                needed = fewer
        for assumption in needed:
            self.assume_positive(assumption)
        return True

    def _maybe_empty(self, cond: Predicate) -> list[Expr]:
        """The input sizes that bear on `cond` and may or may not be 0."""
        facts = self.facts
        symbols = cond.symbols | facts.related(cond.symbols | symbols_of(facts.normalise(cond)))[1]
        inputs = sorted((each for each in symbols if each.kind is SymbolKind.INPUT), key=lambda each: each.name)
        return [each.dim for each in inputs if facts.bounds(each.dim)[0] < 1 and facts.decide(each.dim >= 1) is None]

    def assume_positive(self, cond: Cond) -> None:
        """Take an assumption that follows from the input sizes being at least 1."""
        if isinstance(cond, Predicate):
            self.assumptions.append(cond)
            self.facts = self.facts.given(cond)

    def assume_small(self, cond: Cond) -> bool:
        """Assume that sizes are small enough for the graph's own arithmetic to be exact, unless they cannot be.

        This is not made a fact: no proof needs it, and each would pay for it.
        """
        self.limits += [part for part in conjuncts(cond) if isinstance(part, Predicate)]
        return cond is not False

    def data_size(self, at_most: Dim | None = None, at_least: Dim = 0) -> Dim:
        """A size that the elements of an operand decide."""
        if at_most is not None and self.proves(at_most <= at_least):
            return at_most
        size = self._fresh(SymbolKind.DATA)
        self.facts = self.facts.given(all_of(size >= at_least, at_most is None or size <= at_most))
        return size

    def unknown_size(self) -> Dim:
        """A size that is beyond the rule, or that a failed check leaves open."""
        return self._fresh(SymbolKind.UNKNOWN)

    def cannot_check(self, reason: str) -> None:
        """Say that a requirement has been skipped, which leaves the verdict undecided."""
        self.undecided = self.undecided or reason

    def cannot_bound(self, operand: Abstract) -> None:
        """Say that the elements of `operand` may be out of range. That is undecided, unless they come from data."""
        self.unbounded += [index for index, (_, each) in enumerate(self.operands) if each is operand]

    @contextmanager
    def on_the_side(self) -> Iterator[None]:
        """For checks that the result does not depend on: what would end the rule ends only this block."""
        try:
            yield
        except AbortRule:
            pass
        except UnknownRankError:
            self.cannot_check("an input has an unknown rank")

    def _fresh(self, kind: SymbolKind) -> Expr:
        size = fresh_dim(kind)
        self.new_symbols += size.symbols
        return size

    def name_of(self, operand: Abstract) -> str:
        return next((f"`{name}`" for name, each in self.operands if each is operand), "an input")

    def _labels(self, places: Iterable[At]) -> tuple[Label, ...]:
        """Labels for `places`; for all the operands if there are none, or if a composite made one."""
        positions = {id(operand): index for index, (_, operand) in enumerate(self.operands) if operand is not None}
        places = list(places)
        labels = [
            Label(index, place.aspect if place.position is not None or place.aspect != "size" else "whole",
                  place.position, place.operand, self.operands[index][0])
            for place in places
            if (index := positions.get(id(place.operand))) is not None
        ]  # fmt: skip
        if len(labels) < max(len(places), 1):
            rest = set(positions.values()) - {label.input for label in labels}
            labels += [Label(index, "whole", None, self.operands[index][1], self.operands[index][0]) for index in rest]
        return tuple(sorted(dict.fromkeys(labels), key=lambda label: label.input))


def _is_poisoned(detail: object) -> bool:
    if isinstance(detail, tuple | list):
        return any(map(_is_poisoned, detail))
    return isinstance(detail, Expr | Predicate) and any(each.kind is SymbolKind.UNKNOWN for each in detail.symbols)


def _show(detail: object) -> str:
    """A detail of a message. A tuple reads "a and b", and a list as a shape does."""
    if isinstance(detail, tuple):
        return " and ".join(map(_show, detail))
    if isinstance(detail, list):
        return f"[{', '.join(map(_show, detail))}]"
    return dim_text(detail) if isinstance(detail, Expr) else "?" if detail is None else str(detail)
