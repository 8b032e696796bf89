"""Writes a copy of an ONNX file in which every value has its inferred type."""

from __future__ import annotations

import contextlib
import gzip
import os
from pathlib import Path
from typing import Any, NamedTuple

import attrs
from onnx import ModelProto

from ..abstract import Abstract, AbstractTensor
from ..checks import LoadError
from ..formats.io.external import DataFolder
from ..formats.io.files import PathLike, display_name, is_same_file, write_atomically
from ..formats.io.recognition import Format, read_contents
from ..formats.onnx.annotation import annotate, declare_input
from ..formats.onnx.parsing import format_for, parse_model, serialise
from ..formats.onnx.reader import read_model
from ..formats.onnx.storage import Storage, data_files
from ..graph.inference import Analysis
from ..graph.verdict.conditions import simplify_limits
from ..graph.verdict.sorting import sort_requirements
from ..report import Report
from ..report.wording import can_be_broken, listed
from .checking import check


class Annotated(NamedTuple):
    report: Report  # of the check of the source
    notices: tuple[str, ...]  # what the user should know about the copy, a line each


def annotate_file(source: PathLike, target: PathLike, *, overwrite: bool = False, **options: Any) -> Annotated:
    """Check `source` with `check`'s options, and write it to `target` with nothing changed but its annotations.

    The target's extension picks the format. Raises LoadError for a bad source, FileExistsError if the target is
    the source (without `overwrite`) or one of its data files, and another OSError if it cannot be written.
    """
    if not overwrite and is_same_file(source, target):
        raise FileExistsError(f"{display_name(target)} is the input; name another file, or ask to overwrite it")
    contents = read_contents(source)
    if contents.format is Format.MINDIR:
        raise LoadError(f"{contents.name} is MindIR, and only ONNX files can be annotated; print its shapes instead")
    model, folder = parse_model(contents, skim=False), DataFolder(source)
    del contents  # unmaps the file, which may be about to be replaced
    locations = data_files(model)
    for location in locations:
        if is_same_file(Path(source).parent / location, target) or _leads_to(folder, location, target):
            raise FileExistsError(f"{display_name(target)} holds the model's weights; name another file")
    storage = Storage(folder)
    report = check(read_model(model, storage), **options)
    assert report.analysis is not None
    # The options reach the annotations only through the inputs' types, since a model has no place for the rest.
    notices = _declare_inputs(model, report.analysis)
    notices += _assumptions(annotate(model, storage))
    notices += _write(model, Path(target))
    notices += _stranded_weights(locations, folder, Path(source), Path(target))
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


def _leads_to(folder: DataFolder, location: str, path: PathLike) -> bool:
    with contextlib.suppress(LoadError):
        return is_same_file(folder.find(location), path)
    return False


def _write(model: ModelProto, target: Path) -> tuple[str, ...]:
    is_compressed = target.suffix.lower() == ".gz"
    kind = format_for(target.with_suffix("") if is_compressed else target)
    try:
        data, notice = serialise(model, kind)
    except ValueError as error:
        raise OSError(f"{display_name(target)} cannot be written: {error}") from None
    write_atomically(target, gzip.compress(data, 6, mtime=0) if is_compressed else data)
    return (notice,) if notice else ()


def _stranded_weights(locations: list[str], folder: DataFolder, source: Path, target: Path) -> tuple[str, ...]:
    """A notice if the copy does not find the data files that the source names."""
    if source.is_file() and is_same_file(source.parent, target.parent):
        return ()
    lost = [each for each in locations if not _leads_to(folder, each, target.parent / each)]
    if not lost:
        return ()
    files = display_name(lost[0]) + (f" and {len(lost) - 1:,} more data files" if len(lost) > 1 else "")
    return (f"the weights are in {files}; to run {display_name(target)}, copy them into its folder",)
