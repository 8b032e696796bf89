"""The requirements that rules state. Each returns the converted value for the rule to go on with."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from ..abstract import (
    ANY_RANK,
    AbstractTensor,
    Cond,
    Dim,
    DType,
    Element,
    Expr,
    Shape,
    SymbolKind,
    all_of,
    any_of,
    complexity_of,
    eq,
    exact_quotient,
    implies,
    maximum,
    on_inputs_only,
    select,
    symbols_of,
    unknown_dtype,
)
from ..abstract.elements import MAX_ELEMENTS
from ..abstract.symbolic.evaluation import atoms_in
from ..abstract.symbolic.piecewise import Extremum, Select
from .context import AbortRule, At, CheckContext

_ANY_RANK = "an input has an unknown rank"


class CheckAndConvert(CheckContext):
    """Proves, refutes or records what a rule requires.

    Proved, nothing happens. Open, the requirement becomes a condition and a fact. Refuted, it
    becomes a diagnostic, and the rule gets an unknown size to go on with, or is ended if it cannot.
    """

    # Sizes

    def equal(self, a: Dim, b: Dim, what: str, *details: object, at: Iterable[At] = ()) -> Dim:
        """Require "equal `what`", and return the simpler of the two."""
        if a == b:
            return a
        if self.require(eq(a, b), "dim-mismatch", "equal " + what, *details, got=(a, b), at=at):
            return self._merged(a, b)
        return self.unknown_size()

    def _merged(self, a: Dim, b: Dim) -> Dim:
        """One size for two that have been required to be equal."""
        return self.data_size() if self.may_go_unenforced(eq(a, b), "dim-mismatch") else simplest(a, b)

    def same_size(self, a: AbstractTensor, a_axis: int, b: AbstractTensor, b_axis: int, what: str) -> Dim:
        """Require an axis of `a` to match one of `b`."""
        places = At(a, a_axis % a.ndim), At(b, b_axis % b.ndim)
        return self.equal(a.shape[a_axis], b.shape[b_axis], what, at=places)

    def at_least(self, what: str, value: Dim, low: Dim, *, code: str = "invalid-value", at: Iterable[At] = ()) -> Dim:
        holds = self.require(value >= low, code, "{} to be at least {}", what, low, got=value, at=at)
        return value if holds else low + self.unknown_size()

    def in_range(
        self,
        what: str,
        value: Dim,
        low: Dim,
        high: Dim,
        ends: Literal["[]", "[)", "(]", "()"] = "[]",
        *,
        code: str = "invalid-value",
        at: Iterable[At] = (),
    ) -> Dim:
        inside = all_of(value >= low + (ends[0] == "("), value <= high - (ends[1] == ")"))
        holds = self.require(inside, code, "{} in {}{}, {}{}", what, ends[0], low, high, ends[1], got=value, at=at)
        return value if holds else self.unknown_size()

    def divide(self, what: str, size: Dim, parts: Dim, *, code: str = "not-divisible", at: Iterable[At] = ()) -> Dim:
        """Require `parts` to be positive and to divide `size`, and return the quotient."""
        quotient = exact_quotient(size, parts)
        if quotient is None:
            quotient = exact_quotient(self.facts.normalise(size), self.facts.normalise(parts))
        divides = all_of(parts >= 1, quotient is not None or (parts != 0 and eq(size % parts, 0)))
        if self.require(divides, code, "{} to be a multiple of {}", what, parts, got=size, at=at):
            return size // parts if quotient is None else quotient
        return self.unknown_size()

    def unless_empty(self, shape: Iterable[Dim], cond: Cond) -> Cond:
        """`cond`, as a requirement that lapses when a tensor of this shape has no elements."""
        if self.proves(cond):
            return True
        guards = (
            eq(dim, 0)
            for dim in shape
            if not self.proves(implies(eq(dim, 0), cond)) and not self.prove_or_assume(dim >= 1)
        )
        return any_of(cond, *guards)

    # Ranks and axes

    def rank(self, x: AbstractTensor, *allowed: int) -> Shape:
        """Require one of the `allowed` ranks. If there is just one, an unknown rank becomes it."""
        if x.rank is None and len(allowed) == 1:
            self.cannot_check(_ANY_RANK)
            return Shape([self.unknown_size() for _ in range(allowed[0])])
        if x.ndim not in allowed:
            self._wrong_rank(x, " or ".join(map(str, allowed)))
        return x.shape

    def min_rank(self, x: AbstractTensor, least: int) -> Shape:
        if x.ndim < least:
            self._wrong_rank(x, f"{least} or more")
        return x.shape

    def _wrong_rank(self, x: AbstractTensor, wanted: str) -> None:
        name = self.name_of(x)
        self.require(False, "rank-mismatch", "{} to have rank {}", name, wanted, got=x.ndim, at=[At(x, None, "rank")])
        raise AbortRule

    def axis(self, name: str, axis: int, *, rank: int, of: AbstractTensor | None = None) -> int:
        """Require an axis in [-rank, rank), and return it counted from the front."""
        if -rank <= axis < rank:
            return axis % rank
        needs = "`{}` in [{}, {}]" if rank else "an input with an axis for `{}` to name"
        at = [At(of, None, "rank")] if of is not None else []
        self.require(False, "axis-out-of-range", needs, name, -rank, rank - 1, got=axis if rank else "a scalar", at=at)
        raise AbortRule

    def axes(self, name: str, axes: Iterable[int], *, rank: int, of: AbstractTensor | None = None) -> tuple[int, ...]:
        """As `axis` for each, and no axis may come twice."""
        given = list(axes)
        converted = tuple(self.axis(name, axis, rank=rank, of=of) for axis in given)
        self.attribute(len(set(converted)) == len(converted), "`{}` to name each axis once", name, got=given)
        return converted

    def attribute(self, holds: Cond, needs: str, *details: object, got: object = None, at: Iterable[At] = ()) -> None:
        """Require the attributes to fit the operands. If they do not, the rule ends."""
        if not self.require(holds, "invalid-attribute", needs, *details, got=got, at=at):
            raise AbortRule

    def arity(self, what: str, count: int, least: int, most: int | None = None) -> None:
        if count < least or (most is not None and count > most):
            wanted = f"at least {least}" if most is None else least if most == least else f"{least} to {most}"
            self.require(False, "arity", "{} {}", wanted, what, got=count)
            raise AbortRule

    # Shapes

    def shape(self, x: AbstractTensor, expected: Sequence[Dim | None]) -> Shape:
        """Require `x` to have this shape, in which None is any size. Returns the two merged.

        A wrong rank does not end the rule, which seldom needs more from `x` than it expected.
        """
        try:
            actual = self.rank(x, len(expected))
        except AbortRule:
            return Shape([self.unknown_size() if dim is None else dim for dim in expected])
        merged = actual
        for axis, (size, wanted) in enumerate(zip(actual.dims, expected, strict=True)):
            if wanted is not None and wanted != size:
                at = [At(x, axis), *self._places_of(wanted, apart_from=x)]
                needs = "{} to have size {} on axis {}", self.name_of(x), wanted, axis
                holds = self.require(eq(size, wanted), "dim-mismatch", *needs, got=size, at=at)
                merged = merged.set(axis, self._merged(size, wanted) if holds else self.unknown_size())
        return merged

    def _places_of(self, size: Dim, apart_from: AbstractTensor) -> list[At]:
        """Where an expected size most likely came from."""
        others = [x for _, x in self.operands if isinstance(x, AbstractTensor) and x.rank and x is not apart_from]
        places = [At(x, axis) for x in others for axis, dim in enumerate(x.shape) if dim == size]
        return places[:1] or [At(x) for x in others[:2]]

    def same_shape(self, tensors: Sequence[AbstractTensor], *, apart_from: int | None = None) -> Shape:
        """Require one shape, skipping unknown ranks. The axis `apart_from` is free, and comes back as the first's."""
        ranked = self.same_rank(tensors)
        if not ranked:
            return ANY_RANK
        merged, others = list(ranked[0].shape.dims), [(x, x.shape.dims) for x in ranked[1:]]
        for axis in range(len(merged)):
            source = ranked[0]
            for x, dims in others if axis != apart_from else ():
                if dims[axis] != merged[axis]:
                    places = At(source, axis), At(x, axis)
                    merged[axis] = self.equal(merged[axis], dims[axis], "sizes on axis {}", axis, at=places)
                    source = x if merged[axis] == dims[axis] else source
        return Shape(merged)

    def same_rank(self, tensors: Sequence[AbstractTensor]) -> list[AbstractTensor]:
        """Require one rank, and return the tensors whose rank is known."""
        ranked = [x for x in tensors if x.rank is not None]
        if len(ranked) < len(tensors) > 1:
            self.cannot_check(_ANY_RANK)
        for x in ranked[1:]:
            if x.rank != ranked[0].rank:
                places = At(ranked[0], None, "rank"), At(x, None, "rank")
                self.require(False, "rank-mismatch", "inputs of one rank", got=(ranked[0].rank, x.rank), at=places)
                raise AbortRule
        return ranked

    def broadcast(self, *parts: AbstractTensor | Shape | tuple[AbstractTensor, Shape]) -> Shape:
        """NumPy's broadcast of tensors or shapes. A pair is a tensor and the leading axes of it that take part."""
        pairs = [
            (p, p.shape) if isinstance(p, AbstractTensor) else (None, p) if isinstance(p, Shape) else p for p in parts
        ]
        pairs = [pair for pair in pairs if pair[1].rank != 0]
        if len(pairs) < 2:
            return pairs[0][1] if pairs else Shape()
        operands = [(x, shape.dims) for x, shape in pairs]
        merged: list[Dim] = []
        for back in range(max([len(dims) for _, dims in operands]), 0, -1):
            size: Dim = 1
            source: tuple[AbstractTensor | None, int] = None, 0  # where `size` is from
            for x, dims in operands:
                axis = len(dims) - back
                if axis >= 0 and (dim := dims[axis]) != 1 and dim != size:
                    size = dim if size == 1 else self.broadcast_sizes(size, dim, at=_on_axes(source, (x, axis)))
                    source = (x, axis) if size == dim else source
            merged.append(size)
        return Shape(merged)

    def broadcast_sizes(self, a: Dim, b: Dim, *, at: Iterable[At] = ()) -> Dim:
        if a in (b, 1) or b == 1:
            return b if a == 1 else a
        if self.proves(eq(a, b)):
            return simplest(a, b)
        fits = any_of(eq(a, b), eq(a, 1), eq(b, 1))
        if not self.require(fits, "broadcast-mismatch", "sizes that are equal or 1", got=(a, b), at=at):
            return self.unknown_size()
        a, b = sorted((a, b), key=_preference)
        for size, other in ((a, b), (b, a)):
            if isinstance(size, int) or self.proves(any_of(eq(size, other), eq(other, 1))):
                return size
        if any(each.kind is SymbolKind.UNKNOWN for each in symbols_of(a) | symbols_of(b)):
            return self.unknown_size()
        # The exact form nests when a third size joins, so from there on the sizes are assumed not to be 0.
        is_nested = any(isinstance(atom, Select | Extremum) for size in (a, b) for atom in atoms_in(size))
        if all(self.prove_or_assume(size >= 1) if is_nested else self.proves(size >= 1) for size in (a, b)):
            return maximum(a, b)
        return select(eq(a, 1), b, a)

    def broadcast_to(self, x: AbstractTensor, target: Shape) -> Shape:
        """Require `x` to broadcast to `target` without enlarging it, and return `target`."""
        if x.rank == 0 or x.rank is None or target.rank is None:
            if x.rank != 0:
                self.cannot_check(_ANY_RANK)
            return target
        name, offset = self.name_of(x), len(target) - x.ndim
        needs = "{} to have rank {} or less", name, len(target)
        if self.require(offset >= 0, "rank-mismatch", *needs, got=x.ndim, at=[At(x, None, "rank")]):
            for axis, dim in enumerate(x.shape):
                if dim not in (1, wanted := target[offset + axis]):
                    at = [At(x, axis), *self._places_of(wanted, apart_from=x)]
                    allowed = "{}" if wanted == 1 else "{} or 1"
                    sizes = f"{{}} to have size {allowed} on axis {{}}", name, wanted, axis
                    self.require(any_of(eq(dim, wanted), eq(dim, 1)), "broadcast-mismatch", *sizes, got=dim, at=at)
        return target

    # Dtypes

    def dtype(self, x: AbstractTensor, allowed: Collection[DType]) -> DType:
        if x.dtype in allowed or x.dtype is unknown_dtype:
            return x.dtype
        names = [dtype.name for dtype in sorted(allowed, key=lambda dtype: (dtype.kind, dtype.bits, dtype.name))]
        wanted = " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
        at = [At(x, None, "dtype")]
        self.require(False, "unsupported-dtype", "{} to be {}", self.name_of(x), wanted, got=x.dtype, at=at)
        return unknown_dtype

    def same_dtype(self, tensors: Iterable[AbstractTensor | None]) -> DType:
        """Require one dtype of the tensors that are given."""
        typed = [x for x in tensors if x is not None and x.dtype is not unknown_dtype]
        for x in typed[1:]:
            if x.dtype is not typed[0].dtype:
                at = At(typed[0], None, "dtype"), At(x, None, "dtype")
                self.require(False, "dtype-mismatch", "inputs of one dtype", got=(typed[0].dtype, x.dtype), at=at)
                return unknown_dtype
        return typed[0].dtype if typed else unknown_dtype

    # Operands whose values decide a shape

    def elements(self, x: AbstractTensor) -> tuple[Element, ...]:
        """The flattened elements, None for each unknown one. The rule ends if even their number is unknown."""
        known = x.elements
        self.lacked_values |= known is None or None in known
        if known is not None:
            return known
        count = self.facts.constant(x.shape.size)
        if count is None or count > MAX_ELEMENTS:
            self.cannot_check(f"the length of {self.name_of(x)} is not a small constant")
            raise AbortRule
        return (None,) * count

    def integers(self, x: AbstractTensor) -> tuple[Dim | None, ...]:
        """The elements of an integer scalar or vector, which may be negative."""
        if (x.rank or 0) > 1:
            self._wrong_rank(x, "1")
        items = self.elements(x)
        return tuple([n if type(n) is int else self.simplify(n) if type(n) is Expr else None for n in items])

    def sizes(self, x: AbstractTensor) -> tuple[Dim, ...]:
        """The elements as sizes: none is negative, and the data decides those that are unknown."""
        return tuple(
            self.data_size() if item is None else self.at_least("each size", item, 0, at=[At(x, index, "element")])
            for index, item in enumerate(self.integers(x))
        )

    def constants(self, x: AbstractTensor) -> tuple[int, ...] | None:
        """The elements as plain ints, as axes must be; None if some are not known."""
        given = self.integers(x)
        values = [None if item is None else self.facts.constant(item) for item in given]
        if None in values and None not in given:
            self.cannot_check(f"{self.name_of(x)} varies with the input sizes")
        return None if None in values else tuple(value for value in values if value is not None)

    def single(self, x: AbstractTensor) -> bool:
        """Require exactly one element, at any rank."""
        needs = "{} to hold one element", self.name_of(x)
        return not x.rank or self.require(eq(x.shape.size, 1), "rank-mismatch", *needs, got=x, at=[At(x)])

    def scalar(self, x: AbstractTensor) -> Element:
        """As `single`, and return the element if it is known."""
        if not self.single(x):
            raise AbortRule
        self.lacked_values |= x.elements is None
        return x.elements[0] if x.elements else None

    def integer(self, x: AbstractTensor) -> Dim | None:
        """As `scalar`, for an integer operand."""
        item = self.scalar(x)
        return self.simplify(item) if isinstance(item, int | Expr) else None


def _on_axes(*places: tuple[AbstractTensor | None, int]) -> list[At]:
    return [At(x, axis) for x, axis in places if x is not None]


def _preference(dim: Dim) -> tuple[bool, int]:
    return not on_inputs_only(dim), complexity_of(dim)


def simplest(*equal_dims: Dim) -> Dim:
    """Of dims that are known to be equal, the one that says most."""
    return min(equal_dims, key=_preference)
