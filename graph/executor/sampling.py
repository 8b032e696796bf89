"""Makes up inputs that a graph accepts."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ...abstract import (
    Abstract,
    AbstractMap,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Cond,
    Span,
    Symbol,
    all_of,
    dims_in,
    dtypes,
    eq,
    map_dims,
    on_inputs_only,
    symbol,
    unknown_dtype,
)
from ...abstract.symbolic.evaluation import Point, Rewriter
from ...checks import Facts, make_error
from ..inference.analysis import analyse
from ..input_sizes import InputSizes
from ..ir import Graph
from ..verdict.sorting import sort_requirements

_PREFERRED_SIZE = 2  # the least that does not broadcast
_SIZES_TRIED = 4096
_LARGEST_INDEX = 1 << 24


def random_inputs(graph: Graph, sizes: Mapping[str, int], seed: int) -> dict[str, Any]:
    chosen = choose_sizes(graph, sizes)
    inputs = {name: at_sizes(value, chosen) for name, value in graph.inputs.items() if name not in graph.weights}
    highest = _highest_indices(graph, inputs)
    ones = _shape_operands(graph) | {name for name in inputs if "mask" in name.lower()}
    generator = np.random.default_rng(seed)

    def make(name: str, value: Abstract) -> Any:
        if isinstance(value, AbstractOptional):
            return make(name, value.content)
        if isinstance(value, AbstractSequence) and value.common is not None:
            item = AbstractTensor([_PREFERRED_SIZE if dim is None else dim for dim in value.common], value.dtype)
            return [make(name, item) for _ in range(value.length if isinstance(value.length, int) else 2)]
        if not isinstance(value, AbstractTensor) or value.shape.static is None or value.dtype is unknown_dtype:
            kind = "a map" if isinstance(value, AbstractMap) else f"declared as {value}"
            raise make_error(
                "argument-kind", f"the input `{name}` is {kind}, so it cannot be made up", "give its value"
            )
        if (constant := value.value) is not None:
            return constant
        if name in ones and name not in highest and value.dtype is not dtypes.string:
            return np.ones(value.shape.static, value.dtype.numpy)
        return _random_array(generator, value, highest.get(name))

    return {name: make(name, value) for name, value in inputs.items()}


def _random_array(generator: np.random.Generator, tensor: AbstractTensor, highest: int | None) -> np.ndarray:
    shape, dtype = tensor.shape.static, tensor.dtype
    array: Any
    if dtype.kind in ("float", "complex"):
        array = generator.standard_normal(shape, np.float32)
    elif dtype is dtypes.string:
        array = generator.choice(["alpha", "beta", "gamma"], shape)
    else:
        # Narrow integers are pixels or quantised values. Wide ones may be indices, which 0 and 1 mostly are.
        usual = dtype.limits[1] if dtype.bits <= 8 else 1
        array = generator.integers(0, usual if highest is None else highest, shape, endpoint=True)
    return np.asarray(array).astype(dtype.numpy)


def at_sizes(value: Abstract, sizes: Mapping[Symbol, int]) -> Abstract:
    return map_dims(value, Rewriter(sizes))


def named_sizes(graph: Graph, sizes: Mapping[str, int]) -> dict[Symbol, int]:
    """Sizes that are given by their identifiers, their declared names or their axes."""
    table, named = InputSizes(graph.symbols), {}
    for name, size in sizes.items():
        if (found := table.find(name, graph.inputs)) is None:
            raise make_error("invalid-value", f"the graph has no input size `{name}`", table.advice(name))
        if not isinstance(size, int | np.integer) or size < 0:
            raise make_error("invalid-value", f"the size `{name}` must be an integer of 0 or more, but got {size!r}")
        named[found] = int(size)
    return named


def _input_symbols(graph: Graph) -> list[Symbol]:
    dims = (dim for value in graph.inputs.values() for dim in dims_in(value) if on_inputs_only(dim))
    return list(dict.fromkeys(each for dim in dims for each in sorted(dim.symbols, key=lambda each: each.name)))


def choose_sizes(graph: Graph, sizes: Mapping[str, int]) -> dict[Symbol, int]:
    """`sizes`, and for each size that it lacks a small one that meets the graph's conditions, if there is one."""
    chosen = named_sizes(graph, sizes)
    missing = [each for each in _input_symbols(graph) if each not in chosen]
    if not missing:
        return chosen
    analysis = analyse(graph)
    ends = sort_requirements(analysis)
    wanted = all_of(
        analysis.premise, *(each.requirement.cond for each in ends.conditions), *ends.assumptions, *ends.limits
    )
    for each in missing:
        rest = Rewriter(chosen)(wanted)
        chosen[each] = next((size for size in _candidates(each, rest) if _is_possible(rest, each, size)), 1)
    return chosen


def _candidates(size: Symbol, wanted: Cond) -> Iterable[int]:
    facts = Facts().given(wanted)
    if facts.is_contradictory:
        return ()
    low, high = facts.bounds(size.dim)
    least, step = int(max(low, 0)), facts.stride(size)
    upwards = range(least, int(min(high, least + step * _SIZES_TRIED)) + 1, step)
    split = bisect.bisect_left(upwards, _PREFERRED_SIZE)
    return itertools.chain(upwards[split:], reversed(upwards[:split]))


def _is_possible(wanted: Cond, size: Symbol, value: int) -> bool:
    rest = Rewriter({size: value})(wanted)
    return rest is not False and not Facts().given(all_of(rest, eq(size.dim, value))).is_contradictory


def _highest_indices(graph: Graph, inputs: Mapping[str, Abstract]) -> dict[str, int]:
    """The greatest element that each integer input may hold, where the graph uses it as an index.

    The rules tell: each input is said to run from 0 to a size of its own, and they state conditions on that size.
    """
    tensors = {name: x for name, x in inputs.items() if isinstance(x, AbstractTensor) and x.dtype.is_integer}
    tops = {name: symbol(f"_top_{index}") for index, name in enumerate(tensors)}
    if not tops:
        return {}
    bounded = {name: x.within(Span(0, tops[name], attained=True)) for name, x in tensors.items()}
    conditions = [each.requirement.cond for each in analyse(graph, {**inputs, **bounded}).log.conditions]

    def limit(name: str) -> int | None:
        own = all_of(*(cond for cond in conditions if cond.symbols == tops[name].symbols))
        options = range(min(tensors[name].dtype.limits[1], _LARGEST_INDEX) + 1)
        first_refused = bisect.bisect_left(options, True, key=lambda top: not Point(lambda _: top)(own))
        return max(first_refused - 1, 0) if first_refused < len(options) else None

    return {name: top for name in tops if (top := limit(name)) is not None}


def _shape_operands(graph: Graph) -> set[str]:
    """The integer inputs that are a count, a step or a shape. For those, 1 is the likeliest to be valid."""
    passed = (pair for node in graph.nodes for pair in node.operation.parameters_of(node.inputs))
    names = {name for name, parameter in passed if parameter.decides_shape}
    return {name for name in names if isinstance(x := graph.inputs.get(name), AbstractTensor) and x.dtype.is_integer}
