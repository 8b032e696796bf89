"""What `-o` may write to. A slip such as `-o *.onnx` must never cost a model or a program."""

from __future__ import annotations

import ast
import json
import os
import re
import warnings
from collections.abc import Iterable

from ..checks import LoadError
from ..formats.io.files import is_same_file, read_bytes
from ..formats.io.recognition import LFS_POINTER, Format, read_contents
from ..formats.io.text import decode
from .options import UsageError
from .subjects import MODEL_SUFFIXES

# `.json` is missing because reports have it too.
_MODEL_SUFFIXES = (*MODEL_SUFFIXES, ".onnxjson", ".textproto", ".txtpb", ".pbtxt", ".prototxt")
_PYTHON_SUFFIXES = (".py", ".pyi", ".pyw")
_ARRAYS = re.compile(rb"\x93NUMPY|PK\x03\x04.{26}[^\0]{0,255}\.npy|PK\x05\x06", re.DOTALL)
_NOT_IN_TEXT = re.compile(r"[\0-\x08\x0e-\x1a\x1c-\x1f]")  # a coloured report has escapes
_HEAD = 4096


def check_destination(output: str, sources: Iterable[str]) -> None:
    """Refuse, before any work is done, an output that cannot be written, is one of the inputs, or is Python."""
    if not output or os.path.isdir(output):
        raise UsageError(f"`{output}` is not the name of a file; give -o one")
    if not os.path.isdir(folder := os.path.dirname(output) or "."):
        raise UsageError(f"cannot write {output}: there is no folder {folder}")
    if any(is_same_file(source, output) for source in sources):
        raise UsageError(f"{output} is an input, and would be overwritten; give -o another name")
    if _is_named(output, _PYTHON_SUFFIXES) or _is_python(_text_in(output) or ""):
        raise UsageError(f"{output} is Python source by its name or its contents; give -o another name")


def check_report_destination(output: str, sources: Iterable[str]) -> None:
    check_destination(output, sources)
    if _is_named(output, _MODEL_SUFFIXES):
        raise UsageError(f"a report cannot go to {output}; to write shapes into a model, use `primcheck infer -o`")
    _spare_models(output)


def check_arrays_destination(output: str, sources: Iterable[str]) -> None:
    check_destination(output, sources)
    if not output.lower().endswith((".npz", ".npy")):
        raise UsageError(f"the outputs are saved as NumPy arrays, so end {output} in .npz")
    if not _ARRAYS.match(_contents(output)[:_HEAD]):
        _spare_models(output)


def _spare_models(output: str) -> None:
    """No list of formats is complete, and weights have none, so any file that is not text may be a model's."""
    text = _text_in(output)
    if text is None or (text and _is_model(output, text)):
        raise UsageError(f"{output} may hold a model, and would be overwritten; give -o another name, or delete it")


def _is_named(path: str, suffixes: tuple[str, ...]) -> bool:
    """Whether the file, or the one that it links to, has one of these extensions."""
    return any(name.lower().removesuffix(".gz").endswith(suffixes) for name in (path, os.path.realpath(path)))


def _contents(path: str) -> memoryview:
    """What writing to `path` would destroy. A pipe or a device holds nothing."""
    return read_bytes(os.path.abspath(path)) if os.path.isfile(path) else memoryview(b"")


def _text_in(path: str) -> str | None:
    """None if the file is not text."""
    data = _contents(path)
    if _NOT_IN_TEXT.search(decode(data[:_HEAD], "replace")):
        return None
    try:
        return decode(data)
    except UnicodeDecodeError:
        return None


def _is_model(path: str, text: str) -> bool:
    """Whether a text is a model, even one with a mistake in it, or stands for one."""
    try:
        kind = read_contents(path).format
    except LoadError:
        return text.startswith((LFS_POINTER.decode(), "/annex/objects/", "<?xml"))
    if kind is Format.ONNX_JSON:
        try:
            return "graph" in json.loads(text)
        except (ValueError, RecursionError):
            return '"graph"' in text
    return kind is not Format.ONNX  # which is only the guess for a text with colours


def _is_python(text: str) -> bool:
    """JSON and some lines of a report parse as Python too, but they import and define nothing."""
    if not re.search(r"^[ \t]*(import|from|def|class)\s", text, re.MULTILINE):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
