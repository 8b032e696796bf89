"""Einstein summation, determinants, and products with a choice of matrices."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, dtypes
from ...checks import AbortRule, At, CheckAndConvert, is_bool, make_error
from ..core.primitive import Primitive
from ..core.signature import Operand, Variadic
from ..propagation.ranges import require_between

ELLIPSIS = "."  # one character, so that a term can be read a position at a time
_TERM = re.compile(r"[A-Za-z]*(\.\.\.)?[A-Za-z]*")


@lru_cache(maxsize=256)
def parse_equation(equation: str) -> tuple[tuple[str, ...], str]:
    """The terms of the inputs and of the result, which is worked out if it is implicit."""
    left, arrow, right = "".join(equation.split()).partition("->")
    terms = [*left.split(","), right]
    if not all(map(_TERM.fullmatch, terms)):
        raise make_error(
            "invalid-attribute", f"Einsum needs terms of letters and at most one `...`, but got {equation!r}"
        )
    *inputs, output = (term.replace("...", ELLIPSIS) for term in terms)
    counts = Counter("".join(inputs))
    if not arrow:  # the ellipsis sorts before the letters
        output = "".join(sorted(label for label, count in counts.items() if count == 1 or label == ELLIPSIS))
    if len(set(output)) < len(output) or not set(output) <= {*counts, ELLIPSIS}:
        raise make_error(
            "invalid-attribute", f"Einsum needs distinct result labels that inputs have, but got {equation!r}"
        )
    return tuple(inputs), output


@attrs.frozen
class Einsum(Primitive):
    """A sum of products, written in Einstein's notation. Sizes of 1 broadcast between inputs."""

    equation: str = attrs.field()

    signature = (Variadic("operands", dtypes.NUMBERS, at_least=1),)

    @equation.validator
    def _is_equation(self, field: object, equation: object) -> None:
        if not isinstance(equation, str):
            raise make_error("attribute-type", f"Einsum needs `equation` to be a string, but got {equation!r}")
        parse_equation(equation)

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor) -> DType:
        return check.same_dtype(operands)

    def infer_shape(self, check: CheckAndConvert, *operands: AbstractTensor) -> Shape:
        terms, output = parse_equation(self.equation)
        check.arity("inputs, one for each term", len(operands), len(terms), len(terms))
        sizes: dict[str, Dim] = {}
        sources: dict[str, At] = {}
        unlabelled: list[Shape] = []
        for term, x in zip(terms, operands, strict=True):
            shape, axes, rest = _label_axes(check, term, x)
            unlabelled.append(rest)
            for label, axis in axes.items():
                place = At(x, axis)
                at = sources.get(label, place), place
                sizes[label] = check.broadcast_sizes(sizes.get(label, 1), shape[axis], at=at)
                if shape[axis] == sizes[label]:
                    sources[label] = place
        batch = check.broadcast(*unlabelled)
        if len(batch) and ELLIPSIS not in output:
            check.require(False, "rank-mismatch", "`...` in the result, since it stands for {} axes", len(batch))
            raise AbortRule
        return Shape([dim for label in output for dim in (batch if label == ELLIPSIS else [sizes[label]])])


def _label_axes(check: CheckAndConvert, term: str, x: AbstractTensor) -> tuple[Shape, dict[str, int], Shape]:
    """The shape of `x`, the first axis with each label, and the sizes that the ellipsis stands for."""
    before, ellipsis, after = term.partition(ELLIPSIS)
    shape = check.min_rank(x, len(before + after)) if ellipsis else check.rank(x, len(term))
    resumes = len(shape) - len(after)
    axes: dict[str, int] = {}
    for axis, label in (*enumerate(before), *enumerate(after, resumes)):
        first = axes.setdefault(label, axis)
        check.equal(shape[first], shape[axis], "sizes on the diagonal `{}`", label, at=[At(x, first), At(x, axis)])
    return shape, axes, shape[len(before) : resumes]


@attrs.frozen
class Det(Primitive):
    """The determinant of each square matrix in the last two axes."""

    signature = (Operand("x", dtypes.FLOATS),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        shape = check.min_rank(x, 2)
        check.same_size(x, -2, x, -1, "numbers of rows and columns")
        return shape[:-2]


@attrs.frozen
class GroupedMatMul(Primitive):
    """Multiply each row of `x` by each of the matrices in `weights` that its row of `groups` picks."""

    transpose_weights: bool = attrs.field(default=False, validator=is_bool)

    signature = (
        Operand("x"),
        Operand("weights"),
        Operand("groups", dtypes.INDICES, bounded=True),
        Operand("bias", optional=True),
    )

    def infer_type(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        weights: AbstractTensor,
        groups: AbstractTensor,
        bias: AbstractTensor | None,
    ) -> DType:
        return check.same_dtype((x, weights, bias))

    def infer_shape(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        weights: AbstractTensor,
        groups: AbstractTensor,
        bias: AbstractTensor | None,
    ) -> Shape:
        rows, inner = check.rank(x, 2)
        if self.transpose_weights:
            count, columns, _ = check.shape(weights, (None, None, inner))
        else:
            count, _, columns = check.shape(weights, (None, inner, None))
        if bias is not None:
            check.shape(bias, (count, columns))
        require_between(check, groups, 0, count - 1, at=At(weights, 0))
        return check.shape(groups, (rows, None)).insert(2, columns)
