"""Primitives whose attributes hold sizes, as in `avg_pool2d(x, (h, w))`. The sizes become operands of the node."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import attrs

from ..abstract import AbstractTensor, Expr, dtypes
from ..checks import AbortRule, CheckAndConvert, CheckError
from ..primitives import Primitive
from ..primitives.core.primitive import Adapter, Result, Rules
from ..primitives.core.signature import Operand, Signature
from .sizes import Number, Size


@attrs.frozen
class _Place:
    """Stands in an attribute for the operand at this position."""

    position: int


@attrs.frozen
class WithSizes(Adapter):
    """Takes `count` sizes, makes the primitive that has them in its attributes, and calls it on the other operands."""

    kind: type[Primitive]
    attributes: tuple[tuple[str, Any], ...]
    count: int
    title: str

    @property
    def name(self) -> str:
        return self.title

    @property
    def signature(self) -> Signature:  # type: ignore[override]
        sizes = (Operand(f"size {n}", dtypes.INDICES, decides_shape=True, any_value=True) for n in range(self.count))
        return (*sizes, *self.kind.signature)

    def made_with(self, sizes: Sequence[Any]) -> Primitive:
        filled = _replaced(self.attributes, _Place, lambda place: sizes[place.position])
        return self.kind(**dict(filled))

    def infer_result(self, check: CheckAndConvert, *operands: Any) -> Result:
        sizes: list[AbstractTensor] = list(operands[: self.count])
        dims = [x.elements[0] if x.elements else None for x in sizes]
        if not all(isinstance(dim, int | Expr) for dim in dims):
            raise AbortRule
        try:
            return Rules(check).infer(self.made_with(dims), operands[self.count :])
        except CheckError as error:
            if error.diagnostics[0].code == "attribute-type":  # its rule takes only a plain number there
                raise AbortRule from None
            raise

    def infer_type(self, check: CheckAndConvert, *operands: Any) -> Any:
        raise AbortRule

    def body(self, *operands: Any) -> Any:
        return self.made_with([int(size) for size in operands[: self.count]])(*operands[self.count :])


def lifted(primitive: Primitive) -> tuple[Primitive, list[Size]] | None:
    """A primitive with no traced number in its attributes, and the sizes to pass it first. None if it has none."""
    fields = getattr(primitive, "__attrs_attrs__", ())
    given = tuple((field.alias, getattr(primitive, field.name)) for field in fields if field.init)
    found: list[Number] = []
    _replaced(given, Number, found.append)
    if not found:
        return None
    sizes: dict[Expr, Size] = {}

    def lift(number: Number) -> Any:
        if not isinstance(number, Size) or number.is_fixed:
            return number.value()
        sizes[number.dim] = number
        return _Place(list(sizes).index(number.dim))

    general = WithSizes(type(primitive), _replaced(given, Number, lift), len(sizes), primitive.name)
    return (general if sizes else general.made_with(())), list(sizes.values())


def _replaced(value: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    if type(value) in (tuple, list):
        return tuple(_replaced(item, kind, change) for item in value)
    return change(value) if isinstance(value, kind) else value
