"""Finds which parts of its inputs a part of a node's output came from.

No rule has to say so: the node is inferred again with a marker for each size or element, and the
markers that turn up in the output are the answer. This is done only once something has failed.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...abstract import Abstract, AbstractTensor, DType, Expr, Ratio, Symbol, symbols_of, unknown_dtype
from ...abstract.symbolic.dims import named_symbol
from ...checks import Aspect, CheckAndConvert
from ..inference.scope import apply
from ..ir import Operation


class Part(NamedTuple):
    """Part of the input or output at `position`. With no `axis`, "element" stands for all of them."""

    position: int
    aspect: Aspect
    axis: int | None = None


class Probe:
    """The dependences of one operation on one list of inputs."""

    def __init__(self, operation: Operation, inputs: Sequence[Abstract | None]) -> None:
        self.operation, self.inputs = operation, inputs
        self._markers: dict[Symbol, Part] = {}
        self._runs: list[tuple[int | None, Sequence[Abstract]]] = []

    def sources(self, wanted: Part) -> list[Part]:
        """The parts of the inputs that the size or element `wanted` is computed from."""
        if not self._runs:
            self._runs = list(self._marked_runs())
        found: list[Part] = []
        for marked_input, outputs in self._runs:
            symbols = _symbols_at(outputs, wanted)
            if symbols is None and marked_input is not None:  # it needed those values, as it does axes
                found.append(Part(marked_input, "whole"))
            found += sorted(self._markers[each] for each in symbols or () if each in self._markers)
        return list(dict.fromkeys(found))

    def dtype_sources(self, position: int, dtype: DType) -> list[int]:
        """The inputs that give the output at `position` its `dtype`. A cast has none, even if it changes nothing."""
        alike = [index for index, x in enumerate(self.inputs) if isinstance(x, AbstractTensor) and x.dtype is dtype]

        def follows(kept: int | None) -> bool:
            inputs = [
                AbstractTensor(x.shape, unknown_dtype)
                if isinstance(x, AbstractTensor) and index in alike and index != kept
                else x
                for index, x in enumerate(self.inputs)
            ]
            outputs = self._run(inputs)
            return position < len(outputs) and getattr(outputs[position], "dtype", None) is dtype

        if not alike or follows(None):
            return []
        return [index for index in alike if follows(index)] or alike

    def _marker(self, part: Part) -> Expr:
        marker = named_symbol(f"{part.aspect}{part.position}_{part.axis}")
        self._markers[marker] = part
        return marker.dim

    def _marked_runs(self) -> Iterator[tuple[int | None, Sequence[Abstract]]]:
        parameters = self.operation.parameters_of(range(len(self.inputs)))
        deciding = {position for position, parameter in parameters if parameter.decides_shape}
        sized = [self._with_marked_sizes(i, x, keeps_elements=i in deciding) for i, x in enumerate(self.inputs)]
        yield None, self._run(sized)
        with_sentinels = {position for position, parameter in parameters if parameter.has_sentinels}
        for position, x in enumerate(self.inputs):
            if isinstance(x, AbstractTensor) and x.elements and x.dtype.is_integer:
                marked = self._with_marked_elements(position, x, keeps_sentinels=position in with_sentinels)
                yield position, self._run([*self.inputs[:position], marked, *self.inputs[position + 1 :]])

    def _with_marked_elements(self, position: int, x: AbstractTensor, *, keeps_sentinels: bool) -> AbstractTensor:
        items = list(x.elements or ())
        for index, item in enumerate(items):
            if not (keeps_sentinels and isinstance(item, int) and item <= 0):
                items[index] = self._marker(Part(position, "element", index))
        return x.holding(items)

    def _with_marked_sizes(self, position: int, x: Abstract | None, *, keeps_elements: bool) -> Abstract | None:
        if not isinstance(x, AbstractTensor) or x.rank is None or (keeps_elements and x.elements is not None):
            return x
        return AbstractTensor([self._marker(Part(position, "size", axis)) for axis in range(x.rank)], x.dtype)

    def _run(self, inputs: Sequence[Abstract | None]) -> Sequence[Abstract]:
        results = apply(self.operation, _TrustingCheck(), inputs)
        return [results[i] for i in self.operation.results if i < len(results)] if self.operation.results else results


class _TrustingCheck(CheckAndConvert):
    """Takes every requirement on trust and proves nothing, so that markers pass through unchanged and quickly."""

    def require(self, cond: object, *args: object, **keywords: object) -> bool:
        return True

    def prove_or_assume(self, cond: object) -> bool:
        return cond is not False

    holds = prove_or_assume

    def proves(self, cond: object) -> bool:
        return cond is True

    def simplify(self, dim: int | Expr) -> int | Expr:
        return dim

    def equal(self, a: int | Expr, b: int | Expr, *args: object, **keywords: object) -> int | Expr:
        return a if a == b else a + b

    def broadcast_sizes(self, a: int | Expr, b: int | Expr, **keywords: object) -> int | Expr:
        return b if a == 1 else a if b == 1 else self.equal(a, b)


def _symbols_at(outputs: Sequence[Abstract], part: Part) -> frozenset[Symbol] | None:
    """The symbols in that part of the outputs; None if it is unknown."""
    x = outputs[part.position] if part.position < len(outputs) else None
    if not isinstance(x, AbstractTensor) or x.rank is None:
        return None
    items = x.shape.dims if part.aspect == "size" else x.elements or [end for span in x.spans or () for end in span[:2]]
    if part.axis is not None and (part.aspect == "size" or x.elements):
        items = items[part.axis : part.axis + 1]
    dims = [item.numerator if isinstance(item, Ratio) else item for item in items if not isinstance(item, float)]
    if not items or None in dims:
        return None
    symbols = frozenset().union(*(symbols_of(dim) for dim in dims if dim is not None))
    return None if any(symbol.serial for symbol in symbols) else symbols
