"""Operators on strings and on sequences of tokens."""

from __future__ import annotations

import attrs

from ...abstract import ANY_RANK, AbstractTensor, DType, Shape, dtypes, eq
from ...checks import At, CheckAndConvert, at_least, make_error, one_of
from ..core.primitive import Primitive
from ..core.signature import Operand

_STRINGS = (Operand("x", {dtypes.string}),)


class JoinStrings(Primitive):
    """Each string of `x` followed by that of `y`, with broadcasting."""

    signature = (*_STRINGS, Operand("y", {dtypes.string}))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, y: AbstractTensor) -> Shape:
        return check.broadcast(x, y)


@attrs.frozen
class SplitStrings(Primitive):
    """The parts of each string along a new axis, padded with empty ones, and how many each string has."""

    delimiter: str | None = None  # by default, any run of white space
    max_splits: int = -1  # no limit if negative

    signature = _STRINGS

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[DType, ...]:
        return dtypes.string, dtypes.int64

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[Shape, ...]:
        parts = check.data_size(at_most=self.max_splits + 1 if self.max_splits >= 0 else None)
        return Shape((*x.shape, parts)), x.shape


@attrs.frozen
class NormalizeStrings(Primitive):
    """Drop stop words from one row, and change the case of the rest. If none is left, an empty string is."""

    stop_words: frozenset[str] = frozenset()
    case: str = attrs.field(default="none", validator=one_of("none", "lower", "upper"))
    case_sensitive: bool = False

    signature = _STRINGS

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        shape = check.shape(x, (1, None)) if len(check.rank(x, 1, 2)) == 2 else x.shape
        count = check.at_least("the number of strings", shape[-1], 1, at=[At(x, x.ndim - 1)])
        return shape.set(-1, check.data_size(at_most=count, at_least=1) if self.stop_words else count)


@attrs.frozen
class MatchStrings(Primitive):
    """Whether the whole of each string matches a regular expression."""

    pattern: str

    signature = _STRINGS

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return dtypes.bool_

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return x.shape


class Tokenize(Primitive):
    """The tokens of each string along a new axis, padded to one length. It has no kernel."""

    signature = _STRINGS

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        shape = check.rank(x, 1, 2)
        if check.prove_or_assume(shape.size >= 1):
            return Shape((*shape, check.data_size()))
        # With no strings it adds no axis, and a matrix loses its columns.
        return shape.set(-1, 0) if check.proves(eq(shape.size, 0)) else ANY_RANK


@attrs.frozen(cache_hash=True)
class CountNgrams(Primitive):
    """How often each of `ngrams` occurs in each row, with up to `max_skip` tokens between its own.

    `columns` says where each count goes. It is multiplied by the n-gram's weight, if there are any.
    """

    ngrams: tuple[tuple[int | str, ...], ...] = attrs.field(repr=False)
    columns: tuple[int, ...] = attrs.field(repr=False, validator=at_least(0))
    shortest: int = attrs.field(default=1, validator=at_least(1))
    longest: int = 1
    max_skip: int = attrs.field(default=0, validator=at_least(0))
    weights: tuple[float, ...] = attrs.field(default=(), repr=False)
    binary: bool = False  # count each n-gram once at most

    signature = (Operand("tokens"),)

    def __attrs_post_init__(self) -> None:
        if not self.ngrams or len(self.ngrams) > len(self.columns) or len(self.weights) not in (0, len(self.columns)):
            got = f"{len(self.ngrams)} n-grams, {len(self.columns)} indices and {len(self.weights)} weights"
            raise make_error(
                "invalid-attribute", f"each n-gram needs an index, and a weight if any has one, but got {got}"
            )
        if self.shortest > self.longest:
            raise make_error("invalid-attribute", f"no n-gram has a length from {self.shortest} to {self.longest}")

    def infer_type(self, check: CheckAndConvert, tokens: AbstractTensor) -> DType:
        check.dtype(tokens, (dtypes.string,) if isinstance(self.ngrams[0][0], str) else dtypes.INDICES)
        return dtypes.float32

    def infer_shape(self, check: CheckAndConvert, tokens: AbstractTensor) -> Shape:
        if tokens.rank == 0:
            message = f"{check.subject} is given a scalar, which counts as a vector of one token"
            check.report("nonstandard", message, [At(tokens, None, "rank")])
        return Shape((*check.rank(tokens, 0, 1, 2)[:-1], max(self.columns) + 1))
