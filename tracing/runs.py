"""One run of a function on traced inputs, and how it ends."""

from __future__ import annotations

import enum
import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import attrs
import numpy as np

from ..abstract import AbstractScalar, AbstractTuple, Expr
from ..checks import CheckError, Diagnostic, make_error
from ..checks.errors import NoRuleError
from ..eager import Tensor
from ..graph.ir import Graph
from ..graph.pytree import leaves, map_leaves
from ..primitives import interpreting
from ..primitives.core.literals import is_number, natural_dtype, plain
from .arrays import TracedArray
from .growing import Earlier
from .layer_calls import CallEnded, LayerCalls
from .recorder import Recorder
from .sizes import Number
from .source import (
    call_traced,
    interrupts_a_raise,
    is_deliberate,
    location_of,
    refused_by_python,
    was_caught_by_the_user,
)
from .stopping import UndecidedError
from .tensor import TracedTensor
from .watching import sightings_for

# Python raises these where it meets a traced value in place of a real one, so a real call may well not.
_ARTEFACTS = (TypeError, AttributeError, NameError, ImportError, RuntimeError, MemoryError)


class End(enum.Enum):
    RETURNED = enum.auto()
    RAISED = enum.auto()  # as a real call would
    STOPPED = enum.auto()  # the check cannot go on


@attrs.frozen
class Ending:
    kind: End
    outputs: Mapping[str, str] = attrs.Factory(dict)  # the value that each is
    reasons: Sequence[Diagnostic] = ()  # none if it only stumbled over what a fault left unknown
    error: BaseException | None = None  # the function's own exception
    form: Hashable = None  # of a layer's result, if the run was for one call that had no other effect


class Subject(NamedTuple):
    """A function, its arguments, and the name under which each argument's leaves are inputs."""

    function: Callable[..., Any]
    bound: inspect.BoundArguments
    paths: Mapping[str, str]
    header: Graph  # with its inputs and its premise, and no nodes
    earlier: Earlier


class Run(NamedTuple):
    recorder: Recorder
    ending: Ending


def run_once(subject: Subject, script: Sequence[bool], layer_calls: LayerCalls | None = None) -> Run:
    """Call the function, with its first open tests going as `script` says."""
    graph = attrs.evolve(subject.header, nodes=[], outputs=[], weights={}, findings=[])
    recorder = Recorder(graph, script, subject.earlier)
    recorder.layer_calls = layer_calls
    arguments = {
        name: map_leaves(partial(_argument, recorder), tree, subject.paths[name])
        for name, tree in subject.bound.arguments.items()
    }
    bound = inspect.BoundArguments(subject.bound.signature, arguments)
    try:
        with interpreting(recorder), sightings_for(recorder):
            ending = _returned(recorder, call_traced(subject.function, bound.args, bound.kwargs))
    except CallEnded as ended:
        tensors, form = ended.result or ((), None)
        ending = Ending(End.RETURNED, {str(index): x.name for index, x in enumerate(tensors)}, form=form)
    except (Exception, SystemExit) as error:
        ending = _interrupted(recorder, error)
    finally:
        recorder.release()
    for stop, node_count, decision_count in recorder.undecided:
        if was_caught_by_the_user(stop):  # no real call need take the way that the code went from there
            del recorder.nodes[node_count:], recorder.decisions.taken[decision_count:]
            return Run(recorder, _stopped(recorder, stop))
    return Run(recorder, ending)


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


def _returned(recorder: Recorder, result: Any) -> Ending:
    """A dict's keys name its outputs, unless the inputs have one of those names."""
    outputs = leaves(result, "") if isinstance(result, dict) or hasattr(result, "_fields") else []
    if not outputs or any(not name or name in recorder.scope.values for name, _ in outputs):
        prefix = "output"
        while any(name.partition(".")[0] == prefix for name in recorder.graph.inputs):
            prefix += "_"
        outputs = leaves(result, prefix)
    values: dict[str, str] = {}
    try:
        for name, leaf in outputs:
            while name in values:  # the keys 0 and "0" read alike
                name += "_"
            if leaf is not None:
                values[name] = _output_tensor(recorder, name, leaf).name
    except CheckError as error:
        return _stopped(recorder, error)
    return Ending(End.RETURNED, values)


def _output_tensor(recorder: Recorder, name: str, leaf: Any) -> TracedTensor:
    if isinstance(leaf, TracedTensor) and leaf.type.recorder is recorder:
        return leaf
    if isinstance(leaf, Tensor | np.ndarray | TracedArray):
        return recorder.capture(leaf)
    if not is_number(plain(leaf)):
        remedy = "return tensors and numbers, or tuples, lists and dicts of them"
        raise make_error("argument-kind", f"`{name}` of {recorder.graph.name} is {leaf!r:.60}, not a tensor", remedy)
    return recorder.tensor(leaf, natural_dtype(plain(leaf)))


def _interrupted(recorder: Recorder, error: BaseException) -> Ending:
    taken = recorder.decisions.taken
    has_new_fault = recorder.error_count > (taken[-1].error_count if taken else 0)
    if isinstance(error, UndecidedError) and taken and not has_new_fault and (line := interrupts_a_raise(error)):
        message = f"the error of `{line.code}`"
        return Ending(End.RAISED, reasons=[Diagnostic("invalid-value", message, location=line)])
    if isinstance(error, CheckError):
        is_real = not isinstance(error, UndecidedError | NoRuleError) and not has_new_fault
        return Ending(End.RAISED, reasons=_placed(error)) if is_real else _stopped(recorder, error)
    is_real = is_deliberate(error) or not isinstance(error, _ARTEFACTS)
    if has_new_fault or (recorder.has_errors and not is_real):  # the code may well stumble over an unknown value
        return Ending(End.STOPPED)
    text = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    if is_real:
        return Ending(End.RAISED, reasons=[Diagnostic("invalid-value", text, location=location_of(error))], error=error)
    if isinstance(error, TypeError) and (line := refused_by_python(error, Number)):
        message = "the standard library needs a plain number here, but got one that can vary"
        remedy = "fix the sizes that this line uses"
        return Ending(End.STOPPED, reasons=[Diagnostic("undecided-branch", message, location=line, help=remedy)])
    remedy = "if a real call does not raise that, fix the sizes that this line uses"
    stop = Diagnostic("undecided-branch", f"the trace ended in {text}", location=location_of(error), help=remedy)
    return Ending(End.STOPPED, reasons=[stop], error=error)


def _stopped(recorder: Recorder, error: CheckError) -> Ending:
    """What an earlier fault left unknown is no new fault."""
    is_aftermath = recorder.has_errors and isinstance(error, UndecidedError) and error.is_lost
    return Ending(End.STOPPED, reasons=[] if is_aftermath else _placed(error))


def _placed(error: CheckError) -> list[Diagnostic]:
    location = location_of(error)
    return [attrs.evolve(each, location=each.location or location) for each in error.diagnostics]
