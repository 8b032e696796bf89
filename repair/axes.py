"""Which input sizes to free, and what they were at the export."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from onnx import ModelProto

from ..abstract import (
    AbstractTensor,
    Cond,
    Dim,
    Expr,
    Rewriter,
    Symbol,
    all_of,
    dims_in,
    eq,
    on_inputs_only,
    symbols_of,
)
from ..abstract.symbolic.evaluation import Point
from ..checks.prover.search import find_sizes
from ..graph import Graph
from ..graph.inference import Analysis
from ..graph.input_sizes import InputSizes
from ..graph.inputs import input_named
from ..graph.verdict.conclusion import Conclusion
from ..graph.verdict.folded_batches import folded_batches
from .choices import RefusalError
from .sizes import Sizes

Axis = tuple[str, int]  # of an input

_AXIS = re.compile(r"(.+)\[\s*(-?\d{1,4})\s*\]", re.DOTALL)
_NOT_A_BATCH = re.compile(r"seq|time|len|frame|token|step|past|height|width|^[thwsl]$", re.IGNORECASE)
_ORDINARY_SIZE = 7  # for a size that is free already: at 1 or 2, shapes that differ would look alike
_BEYOND_ANY_EXPORT = 1 << 24


def parse_axes(graph: Graph, dynamic: Mapping[str, str]) -> dict[Axis, str]:
    """ValueError unless each key is an axis of an input, such as `x[0]`, and each value names a size."""
    axes: dict[Axis, str] = {}
    for spelling, size in dynamic.items():
        if (match := _AXIS.fullmatch(spelling.strip())) is None:
            raise ValueError(f"`{spelling}` is not an axis of an input; write it as in `x[0]`")
        name, axis = input_named(graph, match[1].strip()), int(match[2])
        x = graph.inputs[name]
        if name in graph.weights:
            raise ValueError(f"the input `{name}` has a default, whose shape cannot change")
        if not isinstance(x, AbstractTensor) or x.rank is None:
            raise ValueError(f"the input `{name}` is not a tensor of known rank, so it has no axis {axis}")
        if not -x.rank <= axis < x.rank:
            raise ValueError(f"the input `{name}` is {x}, so it has no axis {axis}")
        if not isinstance(size, str) or not re.search(r"[^\W\d]", size):
            raise ValueError(f"`{spelling}` needs a name for its size, such as `batch`, but got `{size}`")
        if axes.setdefault((name, axis % x.rank), size.strip()) != size.strip():
            raise ValueError(f"axis {axis} of `{name}` is given two names")
    return axes


class Export:
    """Works out the sizes that a model was exported at. An axis that is declared dynamic no longer says."""

    def __init__(self, analysis: Analysis, conclusion: Conclusion, given: Mapping[Symbol, int]) -> None:
        self.graph, self._given = analysis.graph, given
        pinned = {**folded_batches(analysis), **given}
        needs = [analysis.premise, *conclusion.assumptions, *(each.predicate for each in conclusion.conditions)]
        self._works = all_of(*needs, *(eq(symbol.dim, size) for symbol, size in pinned.items()))
        self._works = all_of(self._works, *(symbol.dim >= 1 for symbol in self.symbols))
        declared = all_of(self._works, *_declared_sizes(analysis))
        self._as_declared = declared if find_sizes(declared) is not None else self._works
        self.values = self._roundest(self._example())

    @property
    def symbols(self) -> list[Symbol]:
        dims = (dim for value in self.graph.inputs.values() for dim in dims_in(value) if on_inputs_only(dim))
        return list(dict.fromkeys(each for dim in dims for each in sorted(dim.symbols, key=lambda each: each.name)))

    def held(self) -> list[Symbol]:
        """The sizes that are declared dynamic, and work at one value only or near it."""
        return [symbol for symbol in self.symbols if self._is_held(symbol, self._works)]

    def is_baked(self, symbol: Symbol) -> bool:
        """Whether anything in the file tells of one value for it. RefusalError if that value stays open."""
        if not self._is_held(symbol, self._as_declared):
            return False
        size = self.values[symbol]
        if _is_met(self._as_declared, symbol.dim >= 2 * size) or _is_met(
            self._as_declared, symbol.dim >= 2, symbol.dim <= size // 2
        ):
            name = self.graph.symbols[symbol.name]
            message = f"the model does not say what `{name}` was at the export"
            raise RefusalError(message, f"give it, as in --dim {symbol.name}={size}")
        return True

    def _is_held(self, symbol: Symbol, cond: Cond) -> bool:
        """A limit such as `seq <= 512` lets the size move by itself, and does not hold it."""
        if symbol in self._given or not _is_met(cond, symbol.dim >= _BEYOND_ANY_EXPORT):
            size = self.values[symbol]
            alone = Rewriter({other: value for other, value in self.values.items() if other is not symbol})(cond)
            return not _is_met(alone, symbol.dim >= 2 * size) and not _is_met(
                alone, symbol.dim >= 2, symbol.dim <= size // 2
            )
        return False

    def _example(self) -> dict[Symbol, int]:
        near = dict(zip(self.symbols, count(_ORDINARY_SIZE, 2), strict=False))
        cond = self._as_declared
        for symbol in self.symbols:  # a size of 1 may work only because it is broadcast
            if _is_met(cond, symbol.dim >= 2):
                cond = all_of(cond, symbol.dim >= 2)
        found = find_sizes(cond, near, self.symbols)
        if found is None:
            raise RefusalError("no input sizes were found at which the model works", "give them with --dim")
        return found

    def _roundest(self, values: dict[Symbol, int]) -> dict[Symbol, int]:
        """A stride lets 223 pass as well as 224. The export is taken to have had the rounder size."""
        for symbol in self.symbols:
            if not _is_met(self._as_declared, symbol.dim >= 2 * values[symbol]):
                near = range(values[symbol] // 2 + 1, 2 * values[symbol])
                for size in sorted(near, key=lambda size: size & -size, reverse=True):
                    if Point((values | {symbol: size}).__getitem__)(self._as_declared):
                        values[symbol] = size
                        break
        return values


def _is_met(*conds: Cond) -> bool:
    return find_sizes(all_of(*conds)) is not None


def _declared_sizes(analysis: Analysis) -> Iterator[Cond]:
    for name, declared in analysis.graph.declared.items():
        x = analysis.scope.values.get(name)
        if isinstance(x, AbstractTensor) and declared.dims and len(declared.dims) == x.rank:
            pairs = zip(x.shape, declared.dims, strict=True)
            yield from (
                eq(dim, size)
                for dim, size in pairs
                if isinstance(size, int) and isinstance(dim, Expr) and on_inputs_only(dim)
            )


def dim_of(graph: Graph, axis: Axis) -> Dim:
    x = graph.inputs[axis[0]]
    assert isinstance(x, AbstractTensor)
    return x.shape[axis[1]]


def axes_of(graph: Graph) -> list[Axis]:
    tensors = {
        name: x for name, x in graph.inputs.items() if isinstance(x, AbstractTensor) and name not in graph.weights
    }
    return [(name, axis) for name, x in tensors.items() for axis in range(x.rank or 0)]


def with_namesakes(graph: Graph, axes: Mapping[Axis, str]) -> dict[Axis, str]:
    """Axes that share a name are one size, so they are renamed together."""
    names = {dim: name for axis, name in axes.items() if isinstance(dim := dim_of(graph, axis), Expr)}
    return {axis: names[dim] for axis in axes_of(graph) if (dim := dim_of(graph, axis)) in names} | dict(axes)


def relabel(model: ModelProto, axes: Mapping[Axis, str]) -> None:
    """An axis whose new name is empty keeps the one that it has."""
    for info in model.graph.input:
        for axis, dim in enumerate(info.type.tensor_type.shape.dim):
            if axes.get((info.name, axis)):
                dim.dim_param = axes[info.name, axis]


def sizes_for(export: Export, graph: Graph, axes: Iterable[Axis]) -> Sizes:
    """The sizes of `graph`, in which `axes` have been relabelled."""
    old, value = export.graph, Point(export.values.__getitem__)
    pairs = {axis: (dim_of(old, axis), dim_of(graph, axis)) for axis in axes_of(old)}
    values = find_sizes(all_of(*(eq(new, value(before)) for before, new in pairs.values())))
    if values is None:
        _explain_clash({axis: (value(before), new) for axis, (before, new) in pairs.items()})
        raise ValueError("no values of the named sizes give the shapes that the inputs have")
    asked = {symbol: None for axis in axes for symbol in sorted(symbols_of(pairs[axis][1]), key=lambda each: each.name)}
    batch = _batch_among(graph, asked)
    baked = {symbol for axis in axes for symbol in symbols_of(pairs[axis][1]) if _was_baked(export, pairs[axis][0])}
    exported = {symbol: values[symbol] for symbol in asked if symbol in baked}
    if batch is not None and batch not in exported:  # an index or a -1 may hide a batch of 1 where no shape shows it
        exported[batch] = 1
    return Sizes(exported, {symbol: size for symbol, size in values.items() if symbol not in exported}, batch)


def _was_baked(export: Export, dim: Dim) -> bool:
    return all(map(export.is_baked, symbols_of(dim)))


def _explain_clash(axes: Mapping[Axis, tuple[int, Dim]]) -> None:
    first: dict[Dim, tuple[Axis, int]] = {}
    for (name, axis), (size, dim) in axes.items():
        (other, other_axis), other_size = first.setdefault(dim, ((name, axis), size))
        if other_size != size:
            raise ValueError(
                f"`{other}[{other_axis}]` is {other_size} and `{name}[{axis}]` is {size}, so both cannot be `{dim}`"
            )


def is_named_batch(symbol: Symbol) -> bool:
    return "batch" in symbol.name.lower()


def _batch_among(graph: Graph, symbols: Iterable[Symbol]) -> Symbol | None:
    leading = {dim_of(graph, axis) for axis in axes_of(graph) if axis[1] == 0}
    named = [each for each in symbols if is_named_batch(each)]
    first = [each for each in symbols if each.dim in leading and not _NOT_A_BATCH.search(each.name)]
    return next(iter(named or first), None)


def named_sizes(graph: Graph, dims: Mapping[str, int]) -> dict[Symbol, int]:
    table, sizes = InputSizes(graph.symbols), {}
    for name, size in dims.items():
        if (symbol := table.find(name)) is None:
            raise ValueError(f"the model has no input size `{name}`; {table.advice(name)}")
        if not isinstance(size, int) or size < 1:
            raise ValueError(f"the exported size of `{name}` must be one number of 1 or more, but got {size!r}")
        sizes[symbol] = size
    return sizes
