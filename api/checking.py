"""`check` and `infer_shapes`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias

import attrs

from ..abstract import AbstractTensor
from ..graph import Graph
from ..graph.collector import collector_paused
from ..graph.inference.flags import with_flags
from ..graph.inference.setting import Setting
from ..graph.inputs import with_inputs
from ..graph.verdict.conclusion import conclude
from ..graph.verdict.contract import Contract, Dims
from ..graph.verdict.contract_check import Checked
from ..graph.verdict.defaults import check_contract
from ..report import Report
from .loading import Source, load

if TYPE_CHECKING:
    from onnx import ModelProto


Subject: TypeAlias = "Graph | Source | Callable[..., object]"


def check(
    subject: Subject,
    *args: object,
    dims: Mapping[str, int | range | tuple[int, ...]] | None = None,
    assume: str | Iterable[str] = (),
    inputs: Mapping[str, object] | None = None,
    values: Mapping[str, object] | None = None,
    expect: Mapping[str, str | AbstractTensor] | None = None,
    read_values: bool = True,
    target: str | None = None,
) -> Report:
    """Check a graph, a path, an `onnx.ModelProto`, or a function on abstract `args`. Faults are reported, not raised.

    `dims` fixes sizes, or promises a `range` or an inclusive `(low, high)` of them. `assume` states
    relations between sizes. `inputs` gives abstract or concrete values in place of declared inputs,
    whose elements inference reads unless `read_values` is off; to a function it gives keyword arguments.
    `values` fixes the elements of inputs,
    each with a number or an array, or promises a `range` or an inclusive `(low, high)` of them.
    `expect` gives the types that outputs must have, such as "float32[batch,1000]".
    `target` names the runtime that must load and run an ONNX model: "onnxruntime" or "onnxruntime==1.22".
    """
    assume = [assume] if isinstance(assume, str) else list(assume)
    path = os.fspath(subject) if isinstance(subject, str | os.PathLike) else None
    if callable(subject):
        from ..tracing import analyse_function
        from ..tracing.signatures import with_arguments

        if inputs:  # the function's Python may act on their shapes, so they cannot be exchanged after tracing
            subject, inputs = with_arguments(subject, inputs), None
        traced = analyse_function(subject, *args, assume=assume, dims=dims)
        if not dims and not values and not expect and read_values and target is None:
            return _report(Checked(traced, conclude(traced)), None)
        graph = traced.graph
    elif args:
        raise TypeError("only a function takes abstract arguments; use `inputs=` for a model")
    else:
        graph = subject if isinstance(subject, Graph) else load(subject)
    setting, sizes, terms = setting_of(graph, dims, inputs, values, read_values=read_values)

    def contract_of(setting: Setting) -> Contract:
        return Contract(setting, sizes, assume, terms)

    checked = check_setting(setting, target, contract_of)
    if expect:
        from .expecting import check_outputs

        checked = check_outputs(checked, contract_of(attrs.evolve(checked.analysis.setting, fixed={})), expect)
    return _report(checked, path)


def setting_of(
    graph: Graph,
    dims: Dims | None,
    inputs: Mapping[str, object] | None,
    values: Mapping[str, object] | None,
    *,
    read_values: bool = True,
) -> tuple[Setting, Dims, list[str]]:
    """The graph with these inputs, the sizes of its contract, and the terms that the values add to that."""
    graph, given = with_inputs(graph, inputs or {})
    setting = Setting(graph, given, read_values=read_values)
    if not values:
        return setting, dims or {}, []
    from .values import GivenValues

    if not read_values:
        raise ValueError("`values` are given, but `read_values` is off")
    told = GivenValues.of(setting, values)
    return told.setting, told.with_dims(dims or {}), told.terms


def check_setting(
    setting: Setting,
    target: str | None,
    contract_of: Callable[[Setting], Contract] = lambda each: Contract(each, {}, ()),
) -> Checked:
    def checked(setting: Setting) -> Checked:
        return check_contract(contract_of(with_flags(setting)))

    if target is None and setting.graph.format != "onnx":
        return checked(setting)
    from .targeting import check_for_target, with_remarks

    return with_remarks(checked(setting)) if target is None else check_for_target(setting, target, checked)


def _report(checked: Checked, path: str | None) -> Report:
    analysis, found, contract = checked
    return Report.of(analysis, found, contract, path)


@collector_paused()
def infer_shapes(model: ModelProto) -> ModelProto:
    """A copy of `model` in which every value has the dtype and shape that are true of every run."""
    from onnx import ModelProto

    from ..formats.onnx.annotation import annotate

    if not isinstance(model, ModelProto):
        raise TypeError(f"infer_shapes takes an onnx.ModelProto, but got {type(model).__name__}")
    annotated = ModelProto()
    annotated.CopyFrom(model)
    graph = annotate(annotated).graph
    graph.nodes.clear()  # scopes refer to each other, so otherwise the collector would have to find these
    return annotated
