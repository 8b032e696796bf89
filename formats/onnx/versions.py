"""What in a model is newer than the installed `onnx`, or than primcheck."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import onnx

from ...checks import Diagnostic
from .table import ML, NEWEST_OPSETS

NEWEST_IR_VERSION = max(14, onnx.IR_VERSION)  # primcheck itself reads the dtypes that IR versions 12 to 14 added
_INSTALLED_OPSETS = {"": onnx.defs.onnx_opset_version(), ML: onnx.defs.onnx_ml_opset_version()}
INSTALLED = f"the installed onnx {onnx.__version__}"


def newest_opset(domain: str) -> int | None:
    """The newest opset of a standard domain that both the tables and the installed `onnx` know."""
    return min(_INSTALLED_OPSETS[domain], NEWEST_OPSETS[domain]) if domain in NEWEST_OPSETS else None


def lacks_schemas(domain: str, opset: int) -> bool:
    """Then nothing tells which operators have changed, so no rule can be trusted."""
    return opset > _INSTALLED_OPSETS.get(domain, opset)


def newer_opsets(imports: Iterable[tuple[str, int]]) -> Iterator[Diagnostic]:
    for domain, opset in dict.fromkeys(imports):
        what = f"opset {opset} of {domain or 'ai.onnx'}"
        if lacks_schemas(domain, opset):
            newest = _INSTALLED_OPSETS[domain]
            message = f"{what} is newer than {newest}, the newest that {INSTALLED} knows, so its nodes are not checked"
            upgrade = "onnx" if opset <= NEWEST_OPSETS[domain] else "onnx and primcheck"
            yield Diagnostic("newer-opset", message, help=f"upgrade {upgrade}, or export with opset {newest}")
        elif opset > (newest := NEWEST_OPSETS.get(domain, opset)):
            yield Diagnostic("newer-opset", f"{what} is newer than {newest}, the newest that is known")


def newer_ir_version(version: int) -> Diagnostic:
    message = f"IR version {version} is newer than {NEWEST_IR_VERSION}, the newest that is known with {INSTALLED}"
    return Diagnostic("newer-ir-version", message, help="upgrade onnx and primcheck")
