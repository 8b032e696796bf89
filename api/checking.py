"""`check` and `infer_shapes`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..graph import Graph, analyse
from ..graph.conclusion import conclude
from ..report import Report
from .loading import load

if TYPE_CHECKING:
    from onnx import ModelProto


def check(
    subject: Any,
    *args: Any,
    dims: Mapping[str, int | range] | None = None,
    assume: Iterable[str] = (),
    inputs: Mapping[str, Any] | None = None,
    read_values: bool = True,
) -> Report:
    """Check a graph, a path, an `onnx.ModelProto`, or a function on abstract `args`."""
    graph = subject if isinstance(subject, Graph) else load(subject)
    analysis = analyse(graph, inputs)
    found = conclude(analysis)
    path = os.fspath(subject) if isinstance(subject, str | os.PathLike) else None
    return Report(found.verdict, found.diagnostics, found.conditions, found.assumptions, None, path, analysis)


def infer_shapes(model: ModelProto) -> ModelProto:
    """A copy of `model` in which every value has its inferred dtype and shape."""
    from ..formats.onnx.annotation import annotate_model

    copy = type(model)()
    copy.CopyFrom(model)
    annotate_model(copy)
    return copy
