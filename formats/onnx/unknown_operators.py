"""The finding for an operator that has no rule: an error if it cannot exist, and otherwise a warning."""

from __future__ import annotations

import difflib

from ...checks import Diagnostic, Severity
from .operators import known_operators
from .schemas import find_schema
from .versions import INSTALLED, newest_opset

OLDEST_OPSET = 7
# Runtimes and exporters have these in the default domain, though no opset does.
UNOFFICIAL = frozenset({
    "ATen", "Affine", "Crop", "DynamicSlice", "GRUUnit", "GivenTensorFill", "ImageScaler", "ParametricSoftplus",
    "Scale", "ScaledTanh", "MemcpyFromHost", "MemcpyToHost", "SimplifiedLayerNormalization",
    "DisentangledAttention_TRT", "EfficientNMS_TRT", "MultilevelCropAndResize_TRT", "PyramidROIAlign_TRT",
})  # fmt: skip


def unknown_operator(domain: str, name: str, opset: int) -> Diagnostic:
    spellings = {
        other.lower(): f"{place}.{other}".lstrip(".") for place, other in sorted(known_operators(), reverse=True)
    }
    near = difflib.get_close_matches(name.lower(), spellings, 1, 0.85)
    guess = f"did you mean {spellings[near[0]]}?" if near else None
    is_standard = opset <= (newest_opset(domain) or -1)
    if is_standard and name not in UNOFFICIAL and find_schema(domain, name, opset) is None:
        message = f"opset {opset} of {domain or 'ai.onnx'} has no operator {name or 'without a name'}"
        advice = guess or "if it is a custom operator, give it a domain of its own"
        return Diagnostic("unknown-operator", message, severity=Severity.ERROR, help=advice)
    advice = guess or "a plugin can give it a rule; see `--plugin`"
    return Diagnostic("unknown-operator", f"there is no rule for {f'{domain}.{name}'.lstrip('.')}", help=advice)


def too_old(opset: int) -> Diagnostic:
    message = f"opset {opset} is older than {OLDEST_OPSET}, the oldest with rules"
    return Diagnostic("unknown-operator", message, help="convert the model with `onnx.version_converter`")


def without_schema(domain: str, name: str, opset: int) -> Diagnostic:
    """For an operator of ONNX's own that primcheck has a rule for, and the installed `onnx` has never heard of."""
    if newest_opset(domain) is None:  # the preview domains gain operators without a new opset
        return Diagnostic("unknown-operator", f"{domain}.{name} is newer than {INSTALLED}", help="upgrade onnx")
    advice = f"it came after opset {newest_opset(domain)}; export with a newer one"
    return Diagnostic("malformed", f"{name} is not part of opset {opset}", help=advice)
