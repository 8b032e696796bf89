"""What PyTorch asks of sizes beyond what our functions do."""

from __future__ import annotations

import re
from functools import cache
from typing import Any, cast

import attrs

from ...abstract import (
    AbstractTensor,
    Cond,
    Dim,
    Predicate,
    Rewriter,
    all_of,
    any_of,
    dtypes,
    implies,
    parse_condition,
    symbol,
    symbols_of,
)
from ...checks import At, CheckAndConvert, CheckError
from ...ops.narrowing import SameDType, no_rule
from ...primitives.array.layout import Identity
from ...primitives.core.instances import shared
from ...primitives.core.signature import Operand
from ..tensor import TracedTensor
from .memory import outcomes

_BY_KERNEL = "the strides of its input depend on the kernel that PyTorch picks"
_NAME = re.compile(r"\b(?!(?:and|or|not|if|else|min|max)\b)[A-Za-z]\w*")


@cache
def _parsed(formula: str) -> Cond:
    """A symbol is never negative, but these integers may be, so each is written as a difference."""
    return parse_condition(_NAME.sub(r"(\g<0> - zero_\g<0>)", formula))


def _holds(formula: str, sizes: dict[str, Any]) -> Cond:
    cond = _parsed(formula)
    return Rewriter({each: 0 if each.name.startswith("zero_") else sizes[each.name] for each in symbols_of(cond)})(cond)


@attrs.frozen
class Requiring(SameDType):
    """Its operand, if a formula holds of the named sizes."""

    subject: str
    formula: str
    names: tuple[str, ...]
    needs: str
    code: str

    signature = (Operand("x"), Operand("sizes", dtypes.INDICES, decides_shape=True, needs="sizes that fit"))

    @property
    def name(self) -> str:
        return self.subject

    def require(self, check: CheckAndConvert, x: AbstractTensor, sizes: AbstractTensor) -> None:
        dims = [check.data_size() if each is None else each for each in check.integers(sizes)]
        cond = _holds(self.formula, dict(zip(self.names, dims, strict=True)))
        check.require(cond, self.code, self.needs, *dims, got=x, at=[At(x, None, "whole")])

    def body(self, x: Any, sizes: Any) -> Any:
        return Identity()(x)


def require(subject: str, x: TracedTensor, formula: str, needs: str, code: str = "invalid-value", **sizes: Any) -> None:
    """`subject` needs `formula` to hold of these integers, as in `"n > 1 or m == 0"`. It costs no branch.

    `needs` follows "SUBJECT needs" in a finding about `x`, and `{0}` in it is the first size.
    """
    if not all(type(each) is int for each in sizes.values()) or not _holds(formula, sizes):
        shared(Requiring, subject, formula, tuple(sizes), needs, code)(x, tuple(sizes.values()))


class _Proving(Requiring):
    """Leaves the verdict undecided unless the formula is known to hold. `needs` is the reason."""

    def require(self, check: CheckAndConvert, x: AbstractTensor, sizes: AbstractTensor) -> None:
        dims = [check.unknown_size() if each is None else each for each in check.integers(sizes)]
        if not check.prove_or_assume(_holds(self.formula, dict(zip(self.names, dims, strict=True)))):
            check.cannot_check(self.needs)


def require_that(subject: str, x: TracedTensor, cond: Cond, needs: str, kind: type[Requiring] = Requiring) -> None:
    """As `require`, for a condition on dims. The node reads them from tensors, so it holds at any sizes."""
    if cond is True or x.type.recorder.scope.facts.proves(cond):
        return
    if len(ways := outcomes(cond)) > 1:
        if kind is _Proving:
            doubt_unless(subject, x, all_of(*ways), needs)
        else:
            require_that(subject, x, any_of(*ways), needs)
            doubt_unless(subject, x, implies(any_of(*ways), all_of(*ways)), _BY_KERNEL)
        return
    symbols = {f"n{index}": each for index, each in enumerate(sorted(symbols_of(cond), key=str))}
    formula = str(Rewriter({each: symbol(name) for name, each in symbols.items()})(cond)) if symbols else "0 == 1"
    sizes = tuple(size_for(x, each.dim) for each in symbols.values())
    shared(kind, subject, formula, tuple(symbols), needs, "invalid-value")(x, sizes)


def doubt_unless(subject: str, x: TracedTensor, cond: Cond, reason: str) -> None:
    require_that(subject, x, cond, reason, _Proving)


def size_for(x: TracedTensor, dim: Dim) -> Any:
    """A dim that follows from the sizes of `x` and of the inputs, as a number for traced code."""
    _ = x.shape  # which makes its sizes known to the trace
    try:
        return x.type.recorder.numbers.of(dim)
    except CheckError:
        raise no_rule(f"strides that depend on `{dim}`", "call `.contiguous()` first") from None


def holds(x: TracedTensor, cond: Cond) -> bool:
    """Whether `cond` holds in this run. Where it could go either way, that is one branch."""
    recorder = x.type.recorder
    if len(outcomes(cond)) > 1:
        raise no_rule("a question about strides that depend on PyTorch's kernel", "call `.contiguous()` first")
    for each in symbols_of(cond):
        size_for(x, each.dim)
    return recorder.decisions.on_sizes(cond, lambda: recorder.numbers.test(cast(Predicate, cond)))
