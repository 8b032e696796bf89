"""From a path or a proto to a graph."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypeAlias

from ..formats.io.external import DataFolder
from ..formats.io.recognition import Format, read_contents
from ..graph import Graph

if TYPE_CHECKING:
    from onnx import ModelProto

Source: TypeAlias = "str | os.PathLike[str] | ModelProto"


def load(source: Source) -> Graph:
    """Read an ONNX or MindIR file, "-" for standard input, or an `onnx.ModelProto`.

    The contents decide the format. Raises LoadError if they are not a model.
    """
    if not isinstance(source, str | os.PathLike):
        return _load_proto(source)
    contents = read_contents(source)
    if contents.format is Format.MINDIR:
        from ..formats.mindir.reader import read_mindir

        return read_mindir(contents, source)

    from ..formats.onnx.parsing import parse_model
    from ..formats.onnx.reader import read_model
    from ..formats.onnx.storage import Storage

    own_file = None if isinstance(contents.data, str) else contents.data
    return read_model(parse_model(contents), Storage(DataFolder(source), own_file))


def _load_proto(model: ModelProto) -> Graph:
    from onnx import ModelProto

    from ..formats.onnx.reader import read_model

    if not isinstance(model, ModelProto):
        raise TypeError(f"expected a path or an onnx.ModelProto, but got {type(model).__name__}")
    return read_model(model)
