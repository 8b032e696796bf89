"""Finds the line of Python that an exporter recorded for a node."""

from __future__ import annotations

import re

from onnx import NodeProto

from ...checks import Location

# torch.export writes a Python traceback, outermost frame first.
_TRACEBACK_FRAME = re.compile(r'File "([^"\n]+)", line (\d{1,9})[^\n]*(?:\n[ \t]+(?!File ")([^\n]*))?')
# TorchScript writes `path(line): function`, innermost frame first.
_SCRIPT_FRAME = re.compile(r"^([^\n]{1,1000}\.py)\((\d{1,9})\): ", re.MULTILINE)
_FRAMEWORK = re.compile(r"[/\\]torch[/\\]|^<")
_MAX_LENGTH = 1 << 16


def source_location(node: NodeProto) -> Location | None:
    """The innermost frame that is not PyTorch's own."""
    traces = [entry.value for entry in node.metadata_props if entry.key == "pkg.torch.onnx.stack_trace"]
    for trace in (*traces, node.doc_string):
        if not isinstance(trace, str) or len(trace) > _MAX_LENGTH:
            continue
        frames = [Location(file, int(line), code.strip()) for file, line, code in _TRACEBACK_FRAME.findall(trace)][::-1]
        frames = frames or [Location(file, int(line)) for file, line in _SCRIPT_FRAME.findall(trace)]
        if frames:
            return next((frame for frame in frames if not _FRAMEWORK.search(frame.file)), frames[0])
    return None
