"""Matches what the caller gives to a graph's inputs, and solves the input sizes from their shapes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ...abstract import (
    Abstract,
    AbstractMap,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Dim,
    DType,
    Expr,
    Symbol,
    all_of,
    as_dtype,
    dtypes,
    eq,
    unknown_dtype,
)
from ...abstract.symbolic.evaluation import Point
from ...checks import CheckError, Facts, make_error
from ...checks.names import suggestion
from ..ir import Graph
from ..pytree import leaves
from .runtime_values import describe, read_only


class _Axis(NamedTuple):
    name: str
    position: int
    declared: Dim
    actual: int

    def __str__(self) -> str:
        return f"axis {self.position} of `{self.name}`"


def name_inputs(graph: Graph, given: Any) -> dict[str, Any]:
    """The caller's values by input name. By position, the inputs that have no default come first."""
    required = [name for name in graph.inputs if name not in graph.weights]
    if isinstance(given, Mapping):
        named = dict(pair for name, value in given.items() for pair in _spread(graph, name, value))
    else:
        order = [*required, *(name for name in graph.inputs if name in graph.weights)]
        values = list(given) if isinstance(given, list | tuple) else [given]
        if len(values) > len(order):
            raise make_error("arity", f"the graph takes {_listed(order)}, but got {len(values)} inputs")
        named = dict(zip(order, values, strict=False))
    for name in named:
        if name not in graph.inputs:
            advice = suggestion(str(name), graph.inputs) or f"it takes {_listed(required)}"
            raise make_error("arity", f"the graph has no input `{name}`", advice)
    missing = [name for name in required if name not in named and not isinstance(graph.inputs[name], AbstractOptional)]
    if missing:
        raise make_error("arity", f"the graph needs a value for {_listed(missing)}")
    return dict.fromkeys(required) | named


def _spread(graph: Graph, name: str, value: Any) -> Iterable[tuple[str, Any]]:
    """A nested argument of a traced function stands for the inputs that are its leaves."""
    if name not in graph.inputs and any(each.startswith(f"{name}.") for each in graph.inputs):
        return [(path, leaf) for path, leaf in leaves(value, name) if path in graph.inputs]
    return [(name, value)]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names) or "no inputs"


def convert_input(name: str, declared: Abstract, value: Any) -> Any:
    """`value` as a run holds it, if it has the declared kind, dtype and rank."""
    if isinstance(declared, AbstractOptional):
        return None if value is None else convert_input(name, declared.content, value)
    if isinstance(declared, AbstractSequence):
        if not isinstance(value, list | tuple):
            raise make_error("argument-kind", f"the input `{name}` is a sequence, but got {type(value).__name__}")
        item = AbstractTensor(declared.common, declared.dtype)
        items = {f"{name}[{index}]": each for index, each in enumerate(value)}
        arrays = {label: convert_input(label, item, each) for label, each in items.items()}
        for label, array in arrays.items():
            solve_sizes({label: item}, {label: array})
        return list(arrays.values())
    if isinstance(declared, AbstractMap):
        return value
    assert isinstance(declared, AbstractTensor)
    array = _as_array(name, value, declared.dtype)
    if declared.dtype not in (unknown_dtype, as_dtype(array.dtype)):
        advice = f"convert it to {declared.dtype} first"
        raise make_error("dtype-mismatch", f"the input `{name}` is {declared}, but got {describe(array)}", advice)
    if declared.rank not in (None, array.ndim):
        raise make_error("rank-mismatch", f"the input `{name}` is {declared}, but got {describe(array)}")
    return read_only(array)


def _as_array(name: str, value: Any, dtype: DType) -> np.ndarray:
    """Python's numbers and lists have no dtype of their own, and take the declared one if they fit it."""
    try:
        array = np.asarray(value)
        found = as_dtype(array.dtype)
        if found is dtypes.string:
            if not all(isinstance(item, str | bytes) for item in array.flat):
                raise TypeError
            return array.astype(object)
        fits = not array.size or found.kind == dtype.kind or (found.is_integer and dtype in dtypes.NUMBERS)
        if fits and not hasattr(value, "dtype") and dtype is not unknown_dtype:
            return np.array(value, dtype.numpy)
    except (TypeError, ValueError, OverflowError):
        raise make_error("argument-kind", f"the input `{name}` is a tensor of {dtype}, but got {value!r:.60}") from None
    return array if array.dtype.isnative else array.astype(found.numpy)


def solve_sizes(declared: Mapping[str, Abstract], values: Mapping[str, Any]) -> dict[Symbol, int]:
    """The sizes that give the inputs their shapes, apart from any that the shapes leave open."""
    axes = [axis for name, value in values.items() for axis in _axes(name, declared[name], value)]
    sizes: dict[Symbol, int] = {}
    for axis in axes:
        if isinstance(axis.declared, Expr) and isinstance(axis.declared.atom, Symbol):
            sizes.setdefault(axis.declared.atom, axis.actual)
    point = Point(sizes.__getitem__)
    open_axes = []
    for axis in axes:
        if isinstance(axis.declared, Expr) and not axis.declared.symbols <= sizes.keys():
            open_axes.append(axis)
        elif point(axis.declared) != axis.actual:
            raise _mismatch(axis, axes, point(axis.declared))
    return sizes | _solve_expressions(open_axes, sizes, axes) if open_axes else sizes


def _axes(name: str, declared: Abstract, value: Any) -> Iterator[_Axis]:
    if isinstance(declared, AbstractOptional) and value is not None:
        yield from _axes(name, declared.content, value)
    elif isinstance(declared, AbstractTensor) and declared.rank is not None:
        for position, (dim, actual) in enumerate(zip(declared.shape, value.shape, strict=True)):
            yield _Axis(name, position, dim, actual)


def _solve_expressions(open_axes: list[_Axis], known: Mapping[Symbol, int], axes: list[_Axis]) -> dict[Symbol, int]:
    facts = Facts().given(all_of(*(eq(symbol.dim, size) for symbol, size in known.items())))
    symbols: set[Symbol] = set()
    for axis in open_axes:
        assert isinstance(axis.declared, Expr)
        symbols |= axis.declared.symbols
        holds = eq(axis.declared, axis.actual)
        if facts.decide(holds) is False or facts.given(holds).is_contradictory:
            raise _mismatch(axis, axes, None)
        facts = facts.given(holds)
    return {symbol: size for symbol in symbols if (size := facts.constant(symbol.dim)) is not None}


def _mismatch(axis: _Axis, axes: list[_Axis], expected: int | None) -> CheckError:
    message = f"{axis} is declared as {axis.declared}"
    if isinstance(axis.declared, Expr):
        sources = [next((a for a in axes if a.declared == each.dim), None) for each in axis.declared.symbols]
        reasons = sorted(f"{each.declared} = {each.actual} from {each}" for each in sources if each is not None)
        if expected is not None and not isinstance(axis.declared.atom, Symbol):
            message += f" = {expected}"
        if reasons:
            message += f", with {' and '.join(reasons)}"
    return make_error("dim-mismatch", f"{message}, but has size {axis.actual}")
