"""Writes a copy of an ONNX file in which every value has its inferred type."""

from __future__ import annotations

import contextlib
import gzip
import os
from pathlib import Path
from typing import Any, NamedTuple

import attrs
from onnx import ModelProto

from ..checks import LoadError
from ..formats.io.external import DataFolder
from ..formats.io.files import PathLike, display_name, is_same_file, write_atomically
from ..formats.io.recognition import Format, read_contents
from ..formats.onnx.annotation import write_annotations
from ..formats.onnx.parsing import format_for, parse_model, serialise
from ..formats.onnx.reader import ModelReader
from ..formats.onnx.storage import Storage, data_files
from ..report import Report
from .checking import check


class Annotated(NamedTuple):
    report: Report  # of the check whose results were written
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
    reader = ModelReader(model, Storage(folder))
    report = check(reader.read(), **options)
    analysis = report.analysis
    assert analysis is not None
    write_annotations(reader, analysis)
    notices = _write(model, Path(target)) + _stranded_weights(locations, folder, Path(source), Path(target))
    return Annotated(attrs.evolve(report, path=os.fspath(source)), notices)


def _leads_to(folder: DataFolder, location: str, path: PathLike) -> bool:
    with contextlib.suppress(LoadError):
        return is_same_file(folder.find(location), path)
    return False


def _write(model: ModelProto, target: Path) -> tuple[str, ...]:
    is_compressed = target.suffix.lower() == ".gz"
    kind = format_for(target.with_suffix("") if is_compressed else target)
    try:
        data = serialise(model, kind)
    except ValueError as error:
        raise OSError(f"{display_name(target)} cannot be written: {error}") from None
    write_atomically(target, gzip.compress(data, 6, mtime=0) if is_compressed else data)
    if kind is Format.ONNX_TEXT and any(node.doc_string or node.metadata_props for node in model.graph.node):
        return ("ONNX text has no place for the nodes' doc strings and metadata, so the copy lacks them",)
    return ()


def _stranded_weights(locations: list[str], folder: DataFolder, source: Path, target: Path) -> tuple[str, ...]:
    """A notice if the copy does not find the data files that the source names."""
    if source.is_file() and is_same_file(source.parent, target.parent):
        return ()
    lost = [each for each in locations if not _leads_to(folder, each, target.parent / each)]
    if not lost:
        return ()
    files = display_name(lost[0]) + (f" and {len(lost) - 1:,} more data files" if len(lost) > 1 else "")
    return (f"the weights are in {files}; to run {display_name(target)}, copy them into its folder",)
