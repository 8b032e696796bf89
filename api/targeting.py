"""The target of a check: applying one, and what is said of the newest runtime without one."""

from __future__ import annotations

from collections.abc import Callable

import attrs

from ..formats.onnx.source import OnnxGraph
from ..formats.onnx.targets.remarks import refusal_note, with_tolerated
from ..formats.onnx.targets.retargeting import retargeted, with_loading
from ..formats.onnx.targets.runtime import find_runtime
from ..graph.inference.setting import Setting
from ..graph.verdict.conclusion import Verdict
from ..graph.verdict.contract import parse_sizes
from ..graph.verdict.contract_check import Checked


def check_for_target(setting: Setting, target: str, check: Callable[[Setting], Checked]) -> Checked:
    runtime = find_runtime(target)
    if not isinstance(setting.graph, OnnxGraph):
        raise ValueError(f"the target {runtime} runs only ONNX models; export this one, or check it with no target")
    setting = retargeted(setting, runtime)
    checked = check(setting)
    if checked.conclusion.verdict is Verdict.INVALID:
        return checked
    loaded = with_loading(setting, runtime, checked.analysis)
    return checked if loaded is None else check(loaded)


def with_remarks(checked: Checked) -> Checked:
    """For an ONNX model that was checked by the specification."""
    analysis, conclusion, contract = checked
    failing, _ = parse_sizes(analysis.setting, (contract and contract.counterexample) or {})
    diagnostics = with_tolerated(conclusion.diagnostics, analysis.setting.at(failing))
    if conclusion.verdict is not Verdict.INVALID and (note := refusal_note(analysis)):
        diagnostics += (note,)
    return checked._replace(conclusion=attrs.evolve(conclusion, diagnostics=diagnostics))
