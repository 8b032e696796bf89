"""Calls a function on traced inputs, and makes its results the graph's outputs."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np

from ..abstract import (
    AbstractScalar,
    AbstractTensor,
    AbstractTuple,
    Cond,
    Expr,
    all_of,
    dims_in,
    on_inputs_only,
    parse_condition,
    symbols_of,
)
from ..checks import CheckError, Diagnostic, Facts, error_from, make_error
from ..eager import Tensor
from ..graph.inference.analysis import Analysis, analyse_in
from ..graph.inference.setting import Setting
from ..graph.input_sizes import InputSizes
from ..graph.inputs import none_negative
from ..graph.ir import Graph
from ..graph.pytree import leaves, map_leaves
from ..graph.verdict.conclusion import conclude
from ..graph.verdict.contract import Contract
from ..primitives import interpreting
from ..primitives.core.literals import is_number, natural_dtype, plain
from .recorder import Recorder
from .signatures import as_texts, bind_arguments, declaration_of, name_of
from .sizes import Number, UndecidedError
from .source import location_of, was_caught_by_the_user
from .tensor import TracedTensor


def trace(function: Callable[..., object], *args: object, assume: str | Iterable[str] = ()) -> Graph:
    """The graph of the operators that `function` calls on `args`, or on its declared inputs.

    Each tensor among the arguments, at any depth of tuples, lists and dicts, becomes an input. Other
    values are passed as they are. `assume` states what holds of the sizes, as in `"seq <= 512"`.

    A refused call becomes a node like any other, for `check` to report. If the function cannot get
    to its end, as when it branches on an undecided size, a CheckError holds every fault up to there.
    """
    analysis, is_complete = _trace(function, args, assume)
    if not is_complete:
        raise error_from(conclude(analysis).diagnostics)
    return analysis.graph


def analyse_function(
    function: Callable[..., Any], *args: Any, assume: str | Iterable[str] = (), dims: Mapping[str, Any] | None = None
) -> Analysis:
    """What tracing has inferred. If the function cannot get to its end, the graph has the reason as a finding.

    The contract `dims` is assumed only where a branch needs it, so that otherwise the graph is for all sizes.
    """
    assumptions = as_texts(assume)
    analysis, is_complete = _trace(function, args, assumptions)
    if dims and not is_complete:
        contract = Contract(analysis.setting, dims, assumptions)
        fixed = [f"{each.name} == {size}" for each, size in contract.fixed.items()]
        ranges = [
            f"{sizes[0]} <= {each.name} <= {sizes[-1]} and {each.name} % {sizes.step} == {sizes[0] % sizes.step}"
            for each, sizes in contract.ranges.items()
        ]
        analysis, _ = _trace(function, args, (*assumptions, *fixed, *ranges))
    return analysis


def _trace(function: Callable[..., Any], args: Sequence[Any], assume: str | Iterable[str]) -> tuple[Analysis, bool]:
    graph, bound = Graph(name_of(function)), bind_arguments(function, args)
    paths = {name: "" if _is_keywords(bound, name) else name for name in bound.arguments}
    _declare_inputs(graph, [leaf for name, tree in bound.arguments.items() for leaf in leaves(tree, paths[name])])
    graph.premise = _premise(graph, (*declaration_of(function).assume, *as_texts(assume)))
    recorder = Recorder(graph)
    for name, tree in bound.arguments.items():
        bound.arguments[name] = map_leaves(partial(_argument, recorder), tree, paths[name])
    is_complete = False
    try:
        with interpreting(recorder):
            _declare_outputs(recorder, function(*bound.args, **bound.kwargs))
        is_complete = True
    except CheckError as error:
        graph.findings += _reasons(recorder, error)
    except Exception:
        # After a fault, the code may well stumble over an unknown value.
        if not recorder.has_errors and _first_caught(recorder) is None:
            raise
    if (caught := _first_caught(recorder)) is not None:
        # No run need take the way that the code went from there.
        stop, count = caught
        del graph.nodes[count:], graph.outputs[:], graph.findings[:]
        graph.findings += _reasons(recorder, stop)
        return analyse_in(Setting(graph)), False
    return Analysis(recorder.scope, Setting(graph)), is_complete


def _first_caught(recorder: Recorder) -> tuple[UndecidedError, int] | None:
    """The error that should have stopped the trace, if the function has handled it as one of its own."""
    return next(((error, count) for error, count in recorder.undecided if was_caught_by_the_user(error)), None)


def _is_keywords(bound: inspect.BoundArguments, name: str) -> bool:
    return bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD


def _declare_inputs(graph: Graph, arguments: list[tuple[str, Any]]) -> None:
    """Makes each tensor an input, and each unnamed dim an input size: `x_3` for `x[3]`."""
    distinct: dict[AbstractTensor, AbstractTensor] = {}  # a model's weights have few types, which are looked at once
    for name, leaf in arguments:
        if isinstance(leaf, AbstractTuple):
            arguments += leaves(leaf.items, name)
        elif (x := _input_type(leaf)) is not None:
            if name in graph.inputs:
                raise make_error("duplicate-value", f"two inputs are called `{name}`", "rename a key that holds a dot")
            graph.inputs[name] = distinct.setdefault(x, x)
    sizes = InputSizes()
    sizes.add_named(distinct)
    if unnamed := {x for x in distinct if not all(map(on_inputs_only, dims_in(x)))}:
        for name, value in graph.inputs.items():
            if isinstance(value, AbstractTensor) and value in unnamed:
                graph.inputs[name] = sizes.completed(name, value)
    graph.symbols = sizes.symbols


def _input_type(leaf: Any) -> AbstractTensor | None:
    """None for an argument that is passed as it is."""
    if isinstance(leaf, AbstractTensor):
        return leaf
    if isinstance(leaf, Tensor | np.ndarray):
        return AbstractTensor(leaf.shape, leaf.dtype)
    return AbstractTensor((), leaf.dtype) if isinstance(leaf, AbstractScalar) and leaf.value is None else None


def _premise(graph: Graph, assumptions: Sequence[str]) -> Cond:
    conditions = [none_negative(graph.inputs.values())]
    for text in assumptions:
        try:
            conditions.append(parse_condition(text))
        except ValueError as error:
            raise make_error("invalid-value", f"cannot read the assumption {text!r}: {error}") from None
        if unknown := sorted({each.name for each in symbols_of(conditions[-1])} - graph.symbols.keys()):
            sizes = f"the sizes are {', '.join(graph.symbols)}" if graph.symbols else "all sizes are fixed"
            raise make_error(
                "invalid-value", f"the assumption {text!r} names `{unknown[0]}`, which no input has", sizes
            )
    premise = all_of(*conditions)
    if Facts().given(premise).is_contradictory:
        raise make_error("invalid-value", f"no sizes meet the assumptions {', '.join(map(repr, assumptions))}")
    return premise


def _argument(recorder: Recorder, name: str, leaf: Any) -> Any:
    """What the function gets for one leaf of its arguments."""
    if name in recorder.graph.inputs:
        x = recorder.define(name, recorder.graph.inputs[name])
        return Number(recorder, x) if isinstance(leaf, AbstractScalar) else x
    if isinstance(leaf, AbstractTuple):
        return map_leaves(partial(_argument, recorder), leaf.items, name)
    leaf = leaf.value if isinstance(leaf, AbstractScalar) else leaf
    if isinstance(leaf, Expr):
        raise make_error("argument-kind", f"`{name}` is the bare size `{leaf}`", "read it from the shape of an input")
    return leaf


def _declare_outputs(recorder: Recorder, result: Any) -> None:
    """A dict's keys name its outputs, unless the inputs have one of those names."""
    graph = recorder.graph
    outputs = leaves(result, "") if isinstance(result, dict) or hasattr(result, "_fields") else []
    if not outputs or any(not name or name in recorder.scope.values for name, _ in outputs):
        prefix = "output"
        while any(name.partition(".")[0] == prefix for name in graph.inputs):
            prefix += "_"
        outputs = leaves(result, prefix)
    for name, leaf in outputs:
        if leaf is not None:
            recorder.scope.run([recorder.output(name, _output_tensor(recorder, name, leaf), "Identity")])


def _output_tensor(recorder: Recorder, name: str, leaf: Any) -> TracedTensor:
    if isinstance(leaf, TracedTensor) and leaf.type.recorder is recorder:
        return leaf
    if isinstance(leaf, Tensor | np.ndarray):
        return recorder.capture(leaf)
    if not is_number(plain(leaf)):
        remedy = "return tensors and numbers, or tuples, lists and dicts of them"
        raise make_error("argument-kind", f"`{name}` of {recorder.graph.name} is {leaf!r:.60}, not a tensor", remedy)
    return recorder.tensor(leaf, natural_dtype(plain(leaf)))


def _reasons(recorder: Recorder, error: CheckError) -> list[Diagnostic]:
    """The findings for an error that has stopped the trace. What an earlier fault left unknown is no new fault."""
    location = location_of(error)
    is_aftermath = recorder.has_errors and isinstance(error, UndecidedError) and error.is_lost
    return (
        [] if is_aftermath else [attrs.evolve(each, location=each.location or location) for each in error.diagnostics]
    )
