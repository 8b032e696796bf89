"""`fix`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

import attrs
from onnx import ModelProto

from ..formats.io.files import PathLike, display_name, write_atomically
from ..formats.onnx.reader import read_model
from ..formats.onnx.targets.runtime import find_runtime
from ..formats.onnx.tensors import ExternalData, no_external_data
from ..graph.verdict.conclusion import Verdict
from ..repair.choices import RefusalError
from ..repair.mending import mend
from ..report import Report
from ..report.fixes import Fix
from .checking import check
from .copies import SourceFile, encode, spare_source
from .loading import Source


def fix(
    model: Source,
    output: PathLike | None = None,
    *,
    dynamic: Mapping[str, str] | None = None,
    dims: Mapping[str, int] | None = None,
    target: str | None = None,
    overwrite: bool = False,
) -> Fix:
    """Mend an ONNX model, given as a path or an `onnx.ModelProto`, and write the result to `output` if that is given.

    `dynamic` names the axes to free, as in `{"x[0]": "batch"}`. Without it, those are freed that are declared dynamic
    and work at one size only. `dims` gives the exported values of such axes. The result must run in `target`.
    Raises RefusalError, and writes nothing, unless the result is known to be right.
    """
    file = None
    external: ExternalData = no_external_data
    if isinstance(model, str | os.PathLike):
        if output is not None:
            spare_source(model, output, overwrite)
        file = SourceFile(model, "only ONNX files can be mended; export it to ONNX, or change its source")
        if output is not None:
            file.spare_weights(output)
        model, external = file.model, file.storage
    elif not isinstance(model, ModelProto):
        raise TypeError(f"expected a path or an onnx.ModelProto, but got {type(model).__name__}")
    mended = mend(model, external, dynamic or {}, dims or {}, find_runtime(target or "onnxruntime"))
    report = check(read_model(mended.model, external), target=target)
    verified, unverified = _checked(report, mended.verified, mended.unverified)
    result = Fix(mended.model, tuple(mended.edits), report, verified, unverified, tuple(mended.notices))
    return result if output is None else _written(result, file, Path(output))


def _checked(report: Report, verified: list[str], unverified: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What was verified and what was not, with the check of the result first."""
    if report.errors:
        error = report.errors[0]
        raise RefusalError(f"the result would still have a fault: {error.message}", error.help)
    if report.verdict is Verdict.UNDECIDED:
        return tuple(verified), ("its shapes, since the check of them is undecided", *unverified)
    return ("its shapes are checked" + (f" for {report.target}" if report.target else ""), *verified), tuple(unverified)


def _written(result: Fix, file: SourceFile | None, output: Path) -> Fix:
    data, notices = encode(result.model, output)
    copied = file.bring_weights(output) if file else []
    write_atomically(output, data)
    notices += tuple(f"its weights are copied to {display_name(output.parent / each)}" for each in copied)
    notices += file.linked_weights(output) if file else ()
    path = os.fspath(output)
    return attrs.evolve(
        result, report=attrs.evolve(result.report, path=path), notices=result.notices + notices, path=path
    )
