"""The context of one application of a primitive: it proves, refutes or records requirements, and keeps the findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Self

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
    on_inputs_only,
    symbols_of,
    total,
)
from ..abstract.symbolic.predicates import Compare, conjuncts
from .diagnostics import Aspect, Diagnostic, Label
from .prover.facts import Facts

LARGE_SIZE = 10**9  # a limit from here on is no real one, as when an exporter writes it for "to the end"
_MAX_MAYBE_EMPTY = 64  # sizes in one requirement. Each takes a proof, so with more the requirement stays a condition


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

    @property
    def needs(self) -> str:
        """The message without its subject: "equal sizes on axis 2"."""
        return self.message.partition(" needs ")[2] or self.message


@attrs.frozen
class Skipped:
    """A requirement that could not be stated on sizes, because of what is not known of some elements or sizes."""

    needs: str  # "indices that fit axis 0, of size 512"
    operands: tuple[int, ...] = ()  # the positions of those whose elements it is about
    sizes: frozenset[Symbol] = frozenset()
    is_vague: bool = False  # it comes from the signature, and the rule has not said what is needed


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
        self.upper_bounds: dict[Symbol, Dim] = {}  # of the new sizes that the data decides
        self.limits_inputs_only = False  # whether only input sizes may be assumed to be small
        self.follows_fault = False  # if so, unknown sizes are poison: they raise no further error
        self.may_assume = True  # that inputs are not empty; if not, what needs that becomes a condition or a case
        # By code, the case in which a runtime skips a check. A requirement that is open in that case teaches nothing.
        self.unenforced: Mapping[str, Cond] = {}
        self.has_waived = False  # whether a requirement was let pass for that reason, though it may be false
        self.lacked_values = False  # whether a rule wanted elements that are not known
        self.skipped: list[Skipped] = []
        self.accounted: list[Abstract] = []  # the operands whose elements a rule has checked, or skipped
        self.undecided: str | None = None  # why some requirement could not even be stated
        self._indexed: tuple[object, dict[int, int]] | None = None

    @property
    def failed(self) -> bool:
        return bool(self.diagnostics) and any(diagnostic.is_error for diagnostic in self.diagnostics)

    def supposing(self, cond: Cond) -> Self:
        """A new check of the same node with one more fact. What it finds stays apart."""
        trial = type(self)(self.facts.given(cond), self.subject, self.operands)
        trial.follows_fault, trial.may_assume = self.follows_fault, self.may_assume
        trial.limits_inputs_only, trial.unenforced = self.limits_inputs_only, self.unenforced
        return trial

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
        if self.follows_fault and _holds_unknown_size((cond, got, details)):
            self.has_waived = True
            return True
        plain = self.facts.simplify(cond)
        if self.prove_or_assume(plain):
            return True
        message = f"{self.subject} needs {needs.format(*map(_show, details))}"
        if isinstance(plain, Predicate) and not self._is_refuted(plain):
            if self.may_go_unenforced(plain, code):
                sizes = plain.symbols | symbols_of(self.unenforced[code])
                self.skip(needs, *details, on=[symbol.dim for symbol in sizes if not symbol.is_input])
                return True
            self.requirements.append(Requirement(plain, code, message, self._labels(at)))
            self.facts = self.facts.given(plain)
            return True
        if isinstance(cond, Predicate):
            self.clashes[len(self.diagnostics)] = cond
        self.report(code, message if got is None else f"{message}, but got {_show(got)}", at)
        return False

    def may_go_unenforced(self, cond: Cond, code: str) -> bool:
        """Whether a run may pass this node although the requirement `cond` is false."""
        return code in self.unenforced and not self.proves(implies(self.unenforced[code], cond))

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
        if not self.facts.given(all_of(*(size >= 1 for size in sizes))).proves(cond):
            return False
        needed = [size >= 1 for size in sizes if self.facts.proves(implies(cond, size >= 1))]
        is_enough = bool(needed) and self.facts.given(all_of(*needed)).proves(cond)
        if not is_enough and len(sizes) - len(needed) > 1 and isinstance(cond, Compare):
            # Where either of two would do, as for `past + seq >= 1`, neither is chosen.
            rest = (size for size in sizes if (size >= 1) not in needed)
            needed.append(total(n for n in rest if self.facts.given(all_of(*needed, n >= 1)).proves(cond)) >= 1)
            is_enough = needed[-1] is not False and self.facts.proves(implies(cond, needed[-1]))
            is_enough = is_enough and self.facts.given(all_of(*needed)).proves(cond)
        is_enough = is_enough and self.facts.allows(all_of(*needed))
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
            fewer = [other for other in needed if other is not option]
            if self.facts.given(all_of(*fewer)).proves(opposite):
                needed = fewer
        if not self.facts.allows(all_of(*needed)):
            return False
        for assumption in needed:
            self.assume_positive(assumption)
        return True

    def _maybe_empty(self, cond: Predicate) -> list[Expr]:
        """The input sizes that bear on `cond` and may or may not be 0, if they can be assumed not to be."""
        if not self.may_assume:
            return []
        facts = self.facts
        symbols = cond.symbols | facts.related(cond.symbols | symbols_of(facts.normalise(cond)))[1]
        inputs = sorted((each for each in symbols if each.kind is SymbolKind.INPUT), key=lambda each: each.name)
        sizes = [each.dim for each in inputs if facts.bounds(each.dim)[0] < 1]
        return [size for size in sizes if facts.decide(size >= 1) is None] if len(sizes) <= _MAX_MAYBE_EMPTY else []

    def assume_positive(self, cond: Cond) -> None:
        """Take an assumption that follows from the input sizes being at least 1."""
        if isinstance(cond, Predicate):
            self.assumptions.append(cond)
            self.facts = self.facts.given(cond)

    def assume_small(self, cond: Cond) -> bool:
        """Assume that sizes are small enough for the graph's own arithmetic to be exact, unless they cannot be.

        This is not made a fact: no proof needs it, and each would pay for it.
        """
        # Nothing can be assumed of a size that is unknown, since no report could state it.
        if _holds_unknown_size(cond) or (self.limits_inputs_only and not on_inputs_only(cond)):
            return self.facts.proves(cond)
        self.limits += [part for part in conjuncts(cond) if isinstance(part, Predicate) and not self.proves(part)]
        return cond is not False

    def data_size(self, at_most: Dim | None = None, at_least: Dim = 0) -> Dim:
        """A size that the elements of an operand decide."""
        if at_most is not None and self.proves(at_most <= at_least):
            return at_most
        size = self._fresh(SymbolKind.DATA)
        if at_most is not None:
            self.upper_bounds |= dict.fromkeys(size.symbols, at_most)
        self.facts = self.facts.given(all_of(size >= at_least, at_most is None or size <= at_most))
        return size

    def unknown_size(self) -> Dim:
        """A size that is beyond the rule, or that a failed check leaves open."""
        return self._fresh(SymbolKind.UNKNOWN)

    def cannot_check(self, reason: str) -> None:
        """Say that a requirement is beyond the rule, which leaves the verdict undecided."""
        self.undecided = self.undecided or reason

    def skip(self, needs: str, *details: object, on: Iterable[Abstract | Dim], vaguely: bool = False) -> None:
        """State what the operator "needs ..." of some operands' elements, or of some sizes, without checking it.

        The report lists that as unchecked if the data reaches them. Otherwise the verdict is undecided.
        """
        given = [index for index, (_, operand) in enumerate(self.operands) if operand is not None]
        positions: list[int] = []
        sizes: frozenset[Symbol] = frozenset()
        for subject in on:
            if isinstance(subject, int | Expr):
                sizes |= symbols_of(subject)
            else:
                self.accounts_for(subject)
                # A value that a composite made may have come from any of its operands.
                positions += [index for index in given if self.operands[index][1] is subject] or given
        self.skipped.append(Skipped(needs.format(*map(_show, details)), tuple(positions), sizes, vaguely))

    def accounts_for(self, operand: Abstract) -> None:
        """Say that the rule has stated all that the operator needs of the elements of `operand`."""
        self.accounted.append(operand)

    @contextmanager
    def on_the_side(self) -> Iterator[None]:
        """For checks that the result does not depend on: what would end the rule ends only this block."""
        try:
            yield
        except AbortRule:
            self.cannot_check("a part of its rule could not finish")
        except UnknownRankError:
            self.cannot_check("an input has an unknown rank")

    def _fresh(self, kind: SymbolKind) -> Expr:
        size = fresh_dim(kind)
        self.new_symbols += size.symbols
        return size

    def name_of(self, operand: Abstract) -> str:
        return next((f"`{name}`" for name, each in self.operands if each is operand), "an input")

    def _positions(self) -> dict[int, int]:
        """Of the operands, by their identity. They are kept, since a node may have thousands that each need a label."""
        if self._indexed is None or self._indexed[0] is not self.operands:
            given = ((index, operand) for index, (_, operand) in enumerate(self.operands) if operand is not None)
            self._indexed = self.operands, {id(operand): index for index, operand in given}
        return self._indexed[1]

    def _labels(self, places: Iterable[At]) -> tuple[Label, ...]:
        """Labels for `places`; for all the operands if there are none, or if a composite made one."""
        positions, places = self._positions(), list(places)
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


def _holds_unknown_size(detail: object) -> bool:
    if isinstance(detail, tuple | list):
        return any(map(_holds_unknown_size, detail))
    return isinstance(detail, Expr | Predicate) and any(each.kind is SymbolKind.UNKNOWN for each in detail.symbols)


def _show(detail: object) -> str:
    """A detail of a message. A tuple reads "a and b", and a list as a shape does."""
    if isinstance(detail, tuple):
        return " and ".join(map(_show, detail))
    if isinstance(detail, list):
        return f"[{', '.join(map(_show, detail))}]"
    return dim_text(detail) if isinstance(detail, Expr) else "?" if detail is None else str(detail)
