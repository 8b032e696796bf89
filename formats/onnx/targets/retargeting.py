"""Turns a check by the specification into one by a runtime."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

import attrs
from onnx import TypeProto, helper

from ....abstract import Abstract, AbstractTensor
from ....checks import CheckAndConvert, Diagnostic, Severity
from ....graph import Graph, Operation
from ....graph.inference.analysis import Analysis
from ....graph.inference.setting import Setting
from ..reader import read_model
from ..source import OnnxGraph, OnnxOperation
from ..table import MICROSOFT
from ..types import encode_type, has_element_type
from .buffers import buffer_demands
from .demands import Demand
from .departures import Tolerance, departures_of
from .feeding import feeding
from .loader import Objection, objections
from .model_checks import check_model, has_newer_opset
from .node_rules import RuntimeRule
from .optimiser import may_be_removed
from .runtime import Runtime


def retargeted(setting: Setting, runtime: Runtime) -> Setting:
    """The same inputs and sizes, for a graph whose nodes do and need what they do and need in `runtime`."""
    graph = setting.graph
    assert isinstance(graph, OnnxGraph)
    copy = read_model(graph.model, graph.external)  # its nodes may be changed, which the caller's may not
    assert isinstance(copy, OnnxGraph)
    findings = [*copy.findings, *check_model(runtime, copy)]
    # What a runtime would do with the nodes of an opset that it refuses is not known.
    if not has_newer_opset(runtime, graph.model):
        _adapt(copy, runtime)
    fed = [feeding(runtime, name, graph.inputs[name]) for name in setting.inputs]
    changed = attrs.evolve(graph, nodes=[*fed, *copy.nodes], findings=findings, target=str(runtime))
    return attrs.evolve(setting, graph=changed)


def with_loading(setting: Setting, runtime: Runtime, analysis: Analysis) -> Setting | None:
    """A retargeted setting with what follows from the runtime's own inference, if anything does.

    `analysis` is that of its check, which must have found no error: ONNX's inference is not safe on every graph.
    """
    graph = setting.graph
    assert isinstance(graph, OnnxGraph)
    first = next(chain(objections(graph.model, _vendor_results(analysis)), _folded_clashes(analysis)), None)
    demands = buffer_demands(runtime, analysis.scope) if first is None else [_objecting(runtime, first)]
    return attrs.evolve(setting, graph=attrs.evolve(graph, nodes=[*graph.nodes, *demands])) if demands else None


def _is_as_declared(analysis: Analysis) -> bool:
    """Whether the check knew no more of the inputs than the runtime does on loading."""
    setting = analysis.setting
    return not setting.fixed and setting.inputs.keys() <= set(setting.flags.values())


def _folded_clashes(analysis: Analysis) -> Iterator[Objection]:
    """The runtime infers again once it has folded constants, and may then find a clash in a dead branch."""
    for finding in analysis.scope.shared.dead_errors if _is_as_declared(analysis) else ():
        if (site := finding.site) is not None:
            tensors = (x for x in site.scope.inputs_of(site.node) if isinstance(x, AbstractTensor))
            if all(x.shape.static is not None for x in tensors):
                node = helper.make_node(site.node.operation.name, [], site.node.outputs, site.node.name)
                yield Objection(node, finding.diagnostic.message, None, "remove the branch, which never runs")


def _vendor_results(analysis: Analysis) -> dict[str, TypeProto]:
    """Without the sizes that only this check knows, because the caller gave them."""
    as_declared = _is_as_declared(analysis)
    results: dict[str, TypeProto] = {}
    for scope in analysis.scopes():
        for node in scope.graph.nodes:
            is_vendors = isinstance(node.operation, OnnxOperation) and node.operation.domain.startswith(MICROSOFT)
            for name in node.outputs if is_vendors else ():
                if isinstance(x := scope.values[name], AbstractTensor) and has_element_type(x):
                    dims = (
                        [dim if isinstance(dim, int) and as_declared else None for dim in x.shape] if x.rank else None
                    )
                    results[name] = TypeProto.FromString(encode_type(AbstractTensor(dims, x.dtype)))
    return results


def _objecting(runtime: Runtime, objection: Objection) -> Demand:
    node, said, departure, advice = objection

    def state(check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
        if departure and runtime.departs(departure):
            check.report(
                "target-load", f"{runtime} infers shapes on loading, and refuses this node: {said}", help=advice
            )
            return
        message = f"{runtime} infers shapes on loading, and may refuse this node: {said}"
        check.diagnostics.append(Diagnostic("target-load", message, severity=Severity.WARNING, help=advice))
        check.cannot_check("the runtime's own shape inference may refuse it")

    return Demand(node.op_type, next(filter(None, node.output), ""), [], state, node.name)


def _adapt(main: Graph, runtime: Runtime) -> None:
    adapted: dict[tuple[Operation, bool], Operation] = {}
    for graph in list(main.walk()):
        for node in graph.nodes:
            if isinstance(operation := node.operation, OnnxOperation):
                key = operation, may_be_removed(node, graph)
                node.operation = adapted.get(key) or adapted.setdefault(key, _in_runtime(runtime, *key))


def _in_runtime(runtime: Runtime, operation: OnnxOperation, is_removable: bool) -> OnnxOperation:
    for each in departures_of(Tolerance, operation, runtime):
        operation = each.change(operation)
    return attrs.evolve(operation, in_runtime=RuntimeRule(runtime, operation, is_removable))
