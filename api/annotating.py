"""Writes a copy of an ONNX file in which every value has its inferred type."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

import attrs
from onnx import ModelProto

from ..abstract import Abstract, AbstractTensor
from ..formats.io.files import PathLike, display_name, write_atomically
from ..formats.onnx.annotation import annotate, declare_input
from ..formats.onnx.reader import read_model
from ..graph.inference import Analysis
from ..graph.verdict.limits import can_be_broken, simplify_limits
from ..graph.verdict.sorting import sort_requirements
from ..report import Report
from ..report.wording import listed
from .checking import check
from .copies import SourceFile, encode, spare_source


class Annotated(NamedTuple):
    report: Report  # of the check of the source
    notices: tuple[str, ...]  # what the user should know about the copy, a line each


def annotate_file(source: PathLike, target: PathLike, *, overwrite: bool = False, **options: Any) -> Annotated:
    """Check `source` with `check`'s options, and write it to `target` with nothing changed but its annotations.

    The target's extension picks the format. Raises LoadError for a bad source, FileExistsError if the target is
    the source (without `overwrite`) or one of its data files, and another OSError if it cannot be written.
    """
    spare_source(source, target, overwrite)
    file = SourceFile(source, "only ONNX files can be annotated; print its shapes instead")
    file.spare_weights(target)
    model, storage = file.model, file.storage
    report = check(read_model(model, storage), **options)
    assert report.analysis is not None
    # The options reach the annotations only through the inputs' types, since a model has no place for the rest.
    notices = _declare_inputs(model, report.analysis)
    notices += _assumptions(annotate(model, storage))
    data, lacking = encode(model, Path(target))
    write_atomically(target, data)
    notices += lacking + _stranded_weights(file.stranded(Path(target)), target) + file.linked_weights(Path(target))
    return Annotated(attrs.evolve(report, path=os.fspath(source)), notices)


def _declare_inputs(model: ModelProto, analysis: Analysis) -> tuple[str, ...]:
    """Give the inputs the types that they were checked with. Returns a notice for each that cannot have it."""
    graph, notices = analysis.graph, []
    for info in model.graph.input:
        declared, checked = graph.inputs.get(info.name), analysis.scope.values.get(info.name)
        default = graph.weights[info.name].abstract if info.name in graph.weights else None
        if declared is None or checked is None or checked == default:
            continue
        if (checked := checked.bare() if isinstance(checked, AbstractTensor) else checked) == declared:
            continue
        if default is None or _admits(checked, default):
            declare_input(info, declared, checked)
        else:
            notices.append(f"the default of `{info.name}` is not {checked}, so the copy declares that input as before")
    return tuple(notices)


def _admits(value: Abstract, default: AbstractTensor) -> bool:
    if not isinstance(value, AbstractTensor) or value.dtype is not default.dtype:
        return False
    if value.rank != default.rank:
        return value.rank is None
    return all(dim == size or not isinstance(dim, int) for dim, size in zip(value.shape, default.shape, strict=True))


def _assumptions(analysis: Analysis) -> tuple[str, ...]:
    """A notice if some shapes rest on more than the inputs' types."""
    limits = simplify_limits(sort_requirements(analysis).limits, analysis.scope.facts)
    taken = [str(limit) for limit in limits if can_be_broken(limit)]
    return (f"the shapes in the copy assume {listed(taken, 6)}",) if taken else ()


def _stranded_weights(lost: list[str], target: PathLike) -> tuple[str, ...]:
    if not lost:
        return ()
    files = display_name(lost[0]) + (f" and {len(lost) - 1:,} more data files" if len(lost) > 1 else "")
    return (f"the weights are in {files}; to run {display_name(target)}, copy them into its folder",)
