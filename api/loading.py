"""From a path or a proto to a graph."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypeAlias

from ..graph import Graph

if TYPE_CHECKING:
    from onnx import ModelProto

Source: TypeAlias = "str | os.PathLike[str] | ModelProto"


def load(source: Source) -> Graph:
    """Read an ONNX or MindIR file, or an `onnx.ModelProto`. Raises LoadError if it cannot be read."""
    import onnx

    from ..formats.onnx.reader import read_model

    return read_model(source if isinstance(source, onnx.ModelProto) else onnx.load(source, load_external_data=False))
