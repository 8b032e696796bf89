"""Traces a function on every path: its inputs and its premise going in, and one analysis coming out."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ..abstract import (
    AbstractScalar,
    AbstractTensor,
    AbstractTuple,
    Cond,
    all_of,
    dims_in,
    on_inputs_only,
    parse_condition,
    symbols_of,
)
from ..checks import Facts, error_from, make_error
from ..eager import Tensor
from ..graph.collector import collector_paused
from ..graph.inference.analysis import Analysis, analyse_in
from ..graph.inference.flags import with_flags
from ..graph.inference.setting import Setting
from ..graph.input_sizes import InputSizes
from ..graph.inputs import none_negative
from ..graph.ir import Graph
from ..graph.pytree import leaves
from ..graph.verdict.conclusion import conclude
from ..graph.verdict.contract import Contract
from .frameworks import adapted, is_for_torch
from .growing import Earlier
from .joining import Joiner
from .layer_joins import LayerJoins
from .paths import MAX_PATHS, explore, stretches
from .redirection import redirected
from .runs import End, Ending, Run, Subject, run_once
from .signatures import as_texts, bind_arguments, declaration_of, name_of
from .source import is_deliberate, is_from_a_library
from .state import Reach
from .watching import keep_trace

# Whole paths lose nothing, whereas a join may lose the elements of a tensor. So a few are followed as they are.
_PATHS_BEFORE_JOINING = 24


class _Trace(NamedTuple):
    analysis: Analysis
    is_complete: bool  # whether some path got to the end, and the check could follow each of the others
    has_branches: bool


def trace(function: Callable[..., object], *args: object, assume: str | Iterable[str] = ()) -> Graph:
    """The graph of the operators that `function` calls on `args`, or on its declared inputs.

    Each tensor among the arguments, at any depth of tuples, lists and dicts, becomes an input. Other
    values are passed as they are. `assume` states what holds of the sizes, as in `"seq <= 512"`.

    A refused call becomes a node like any other, for `check` to report, and a test that can go either way becomes a
    branch. If the function cannot be followed to its end, a CheckError holds every fault up to there.
    """
    function, args = adapted(function, args)
    with _prepared(function, args) as reach:
        analysis, is_complete, _ = _trace(_subject(function, args, as_texts(assume)), reach)
    if not is_complete:
        raise error_from(conclude(analysis).diagnostics)
    return analysis.graph


def analyse_function(
    function: Callable[..., Any], *args: Any, assume: str | Iterable[str] = (), dims: Mapping[str, Any] | None = None
) -> Analysis:
    """What tracing has inferred. If the function cannot be followed to its end, the graph has the reason as a finding.

    The contract `dims` is assumed only where the function branches, so that otherwise the graph is for all sizes.
    """
    (function, args), assumptions = adapted(function, args), as_texts(assume)
    with _prepared(function, args) as reach:
        traced = _trace(_subject(function, args, assumptions), reach, 1 if dims else MAX_PATHS)
        if dims and (traced.has_branches or not traced.is_complete):
            promised = _as_assumptions(Contract(traced.analysis.setting, dims, assumptions))
            reach.restore()
            traced = _trace(_subject(function, args, (*assumptions, *promised)), reach)
    return traced.analysis


def _as_assumptions(contract: Contract) -> Iterator[str]:
    """What it says of the input sizes. A flag is no size until the graph is there."""
    flags = contract.setting.flags
    yield from (f"{each.name} == {size}" for each, size in contract.fixed.items() if each not in flags)
    for each, sizes in contract.ranges.items():
        if each not in flags:
            yield f"{sizes[0]} <= {each.name} <= {sizes[-1]} and {each.name} % {sizes.step} == {sizes[0] % sizes.step}"


@contextmanager
def _prepared(function: Callable[..., Any], args: Sequence[Any]) -> Iterator[Reach]:
    """Within the block the function's code can compute with sizes. Afterwards a model is as it was."""
    arguments = bind_arguments(function, args).arguments
    passed = [leaf for _, leaf in leaves(arguments, "") if not isinstance(leaf, AbstractTensor)]
    reach = Reach([function, *passed])
    try:
        with collector_paused(), redirected(reach.functions):
            yield reach
    finally:
        # PyTorch's code may keep a tensor anywhere, and a real call must not find a proxy there.
        (reach.restore if is_for_torch(function) else reach.restore_objects)()


def _subject(function: Callable[..., Any], args: Sequence[Any], assume: Sequence[str]) -> Subject:
    graph, bound = Graph(name_of(function)), bind_arguments(function, args)
    paths = {name: "" if _is_keywords(bound, name) else name for name in bound.arguments}
    _declare_inputs(graph, [leaf for name, tree in bound.arguments.items() for leaf in leaves(tree, paths[name])])
    graph.premise = _premise(graph, (*declaration_of(function).assume, *assume))
    return Subject(function, bound, paths, graph, Earlier())


def _trace(subject: Subject, reach: Reach, max_paths: int = MAX_PATHS) -> _Trace:
    first = run_once(subject, ())
    recorder = first.recorder
    if first.ending.kind is End.RETURNED and not recorder.decisions.taken:  # the run has inferred the whole graph
        for name, value in first.ending.outputs.items():
            recorder.scope.run([recorder.output(name, recorder.handle(value), "Identity")])
        return _Trace(Analysis(recorder.scope, Setting(recorder.graph)), True, False)

    def run_again(script: Sequence[bool]) -> Run:
        reach.restore()
        return run_once(subject, script)

    has_layers = max_paths > _PATHS_BEFORE_JOINING and is_for_torch(subject.function)
    root = explore(first, run_again, _PATHS_BEFORE_JOINING if has_layers else max_paths)
    layers = LayerJoins(subject, reach)
    if has_layers and not subject.earlier.facts.is_exhausted and any(each.is_limit for each in stretches(root)):
        root = explore(layers.run(()), layers.run, max_paths)
    joiner = Joiner(subject.header, root, forks=layers.forks)
    returns = any(each.kind is End.RETURNED for each in joiner.endings)
    # PyTorch's compiled code refuses a proxy or a traced size in many ways that no real call would meet.
    is_doubtful = is_for_torch(subject.function) and any(each.kind is End.STOPPED for each in joiner.endings)
    if not returns and not is_doubtful and all(_is_own_fault(each, first) for each in joiner.endings):
        error = joiner.endings[0].error
        assert error is not None
        keep_trace(error, joiner.graph)
        raise error
    is_complete = returns and not any(each.reasons for each in joiner.endings)
    return _Trace(analyse_in(with_flags(Setting(joiner.graph))), is_complete, bool(joiner.forks))


def _is_own_fault(ending: Ending, first: Run) -> bool:
    """Whether it is an exception to pass on. One that refuses the sizes, as a library may too, is a finding instead."""
    error = ending.error
    if error is None or ending.kind is End.STOPPED or not is_deliberate(error):
        return error is not None
    return not (first.recorder.decisions.has_compared_sizes or is_from_a_library(error))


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
