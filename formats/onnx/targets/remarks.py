"""What a check without a target says of the newest runtime: that it refuses the model, or tolerates an error."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs
from onnx import ModelProto

from ....checks import CheckAndConvert, Diagnostic
from ....graph.inference.analysis import Analysis, analyse_in
from ....graph.inference.scope import Finding, Site
from ....graph.inference.setting import Setting
from ....graph.verdict.placing import placed
from ..source import OnnxGraph, OnnxOperation
from .departures import DEPARTURES, Tolerance
from .kernels import Use
from .model_checks import check_model, has_newer_opset
from .node_rules import RuntimeRule
from .optimiser import may_be_removed
from .retargeting import retargeted
from .runtime import NAME, Runtime, known_runtimes


def refusal_note(analysis: Analysis) -> Diagnostic | None:
    """The first sure reason why it would not load or run the model."""
    runtime, graph = known_runtimes()[-1], analysis.graph
    assert isinstance(graph, OnnxGraph)
    reason = next(check_model(runtime, graph), None) or next(_refused_nodes(runtime, analysis), None)
    if reason is None:
        return None
    advice = f"`--target {NAME}` gives every reason, and what to do"
    note = Diagnostic("target-refuses", reason.message, help=advice)
    return attrs.evolve(note, node=reason.node, op=reason.op, value=reason.value, location=reason.location)


def _refused_nodes(runtime: Runtime, analysis: Analysis) -> Iterator[Diagnostic]:
    """Goes by the values that inference has found, which costs far less than a second check."""
    rules: dict[OnnxOperation, RuntimeRule] = {}
    for scope in analysis.scopes():
        value_of = scope.values.__getitem__
        for node in scope.first_nodes:
            operation = node.operation
            if not isinstance(operation, OnnxOperation) or operation.action is None:
                continue
            rule = rules.get(operation) or rules.setdefault(operation, RuntimeRule(runtime, operation))
            use = Use(operation, scope.inputs_of(node), list(map(value_of, node.outputs)))
            if not rule.may_refuse(use):
                continue
            check = CheckAndConvert(scope.facts, operation.name)
            rule.check_demands(check, use)
            for error in check.diagnostics:
                is_sure = scope.runs is True if error.code == "target-run" else not may_be_removed(node, scope.graph)
                if error.is_error and is_sure:
                    yield placed(Finding(error, Site(scope, node)), None)


def with_tolerated(diagnostics: Sequence[Diagnostic], setting: Setting) -> tuple[Diagnostic, ...]:
    """Each error says so if the runtime has no fault to find with its node. `setting` has the sizes that fail."""
    runtime = known_runtimes()[-1]
    suspects = [each for each in diagnostics if each.is_error and _has_tolerance(each.op)]
    if not suspects or has_newer_opset(runtime, _model_of(setting)):
        return tuple(diagnostics)
    log = analyse_in(retargeted(setting, runtime)).log
    doubted = [each.site for each in log.findings if each.diagnostic.is_error] + [site for site, _ in log.undecided]
    doubted += [site for each in log.conditions for site in each.sites]
    failing = {site.node.value for site in doubted if site is not None}
    remark = f"{runtime} tolerates this; `--target {NAME}` checks by its rules"
    return tuple(
        attrs.evolve(each, help="; ".join(filter(None, [each.help, remark])))
        if each in suspects and each.value not in failing
        else each
        for each in diagnostics
    )


def _has_tolerance(op: str | None) -> bool:
    return any(isinstance(each, Tolerance) for each in DEPARTURES.get(op or "", ()))


def _model_of(setting: Setting) -> ModelProto:
    assert isinstance(setting.graph, OnnxGraph)
    return setting.graph.model
