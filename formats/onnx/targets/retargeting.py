"""Turns a check by the specification into one by a runtime."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import attrs

from ....abstract import Abstract, AbstractTensor
from ....checks import CheckAndConvert, Diagnostic, Severity
from ....graph import Graph, Operation
from ....graph.inference.analysis import Analysis, analyse
from ....graph.inference.setting import Setting
from ....graph.ir import Rule
from ..reader import read_model
from ..source import OnnxGraph, OnnxOperation
from .buffers import buffer_demands
from .calls import with_call_demands
from .demands import Demand
from .departures import Tolerance, departures_of
from .feeding import feeding
from .folding import as_written, may_matter, objections_after_folding
from .loader import Objection, infer_on_loading, inlined, vendor_results
from .model_checks import check_model, has_newer_opset
from .node_rules import RuntimeRule
from .optimiser import may_be_removed
from .propagation import matrices_of_shapes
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
    inferred = infer_on_loading(graph.model, vendor_results(analysis), knows_items=False)
    found = [inferred] if isinstance(inferred, Objection) else []
    if not found and may_matter(runtime, analysis):
        # The runtime loads a model before it is given any input, so this check has none of the caller's sizes.
        copy = read_model(inlined(graph.model), graph.external)
        _adapt(copy, runtime)
        found = list(objections_after_folding(runtime, analyse(copy)))
    found = found or list(matrices_of_shapes(runtime, analysis))
    demands = [_objecting(runtime, each, graph) for each in found] or buffer_demands(runtime, analysis.scope)
    for node in (node for each in found if each.mistaken for node in as_written(each.mistaken, graph)):
        node.operation = attrs.evolve(node.operation, in_runtime=partial(_with_unknown_results, node.operation))
    return attrs.evolve(setting, graph=attrs.evolve(graph, nodes=[*graph.nodes, *demands])) if demands else None


def _with_unknown_results(
    operation: Operation, check: CheckAndConvert, inputs: Sequence[Abstract | None], specified: Rule
) -> Sequence[Abstract]:
    """Some later nodes would get the shape that the runtime believes, and others the one that it computes."""
    rule = operation.in_runtime
    results = specified(check, inputs) if rule is None else rule(check, inputs, specified)
    return [AbstractTensor(None, x.dtype) if isinstance(x, AbstractTensor) else x for x in results]


def _object(runtime: Runtime, objection: Objection, check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
    _, said, departure, advice, mistaken = objection
    if departure and runtime.departs(departure):
        check.report("target-load", f"{runtime} infers shapes on loading, and refuses this node: {said}", help=advice)
        return
    code, fault = ("target-run", "gets this node wrong") if mistaken else ("target-load", "may refuse this node")
    message = f"{runtime} infers shapes on loading, and {fault}: {said}"
    check.diagnostics.append(Diagnostic(code, message, severity=Severity.WARNING, help=advice))
    check.cannot_check(f"the runtime's own shape inference {'gets it wrong' if mistaken else 'may refuse it'}")


def _objecting(runtime: Runtime, objection: Objection, graph: OnnxGraph) -> Demand:
    node, state = objection.node, partial(_object, runtime, objection)
    value, name = next(filter(None, node.output), ""), node.name
    written = as_written(value, graph)
    if len(written) == 1 and written[0].operation.name == node.op_type:
        value, name = written[0].value, written[0].name
    return Demand(node.op_type, value, [], state, name)


def _adapt(main: Graph, runtime: Runtime) -> None:
    adapted: dict[tuple[Operation, bool], Operation] = {}
    for graph in list(main.walk()):
        for node in graph.nodes:
            if isinstance(operation := node.operation, OnnxOperation):
                key = operation, may_be_removed(node, graph)
                node.operation = adapted.get(key) or adapted.setdefault(key, _in_runtime(runtime, *key))
        graph.nodes = list(with_call_demands(runtime, graph))


def _in_runtime(runtime: Runtime, operation: OnnxOperation, is_removable: bool) -> OnnxOperation:
    for each in departures_of(Tolerance, operation, runtime):
        operation = each.change(operation)
    return attrs.evolve(operation, in_runtime=RuntimeRule(runtime, operation, is_removable))
