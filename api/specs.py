"""Reads a tensor's type from text, such as `float32[batch,3]`. Spaces and letter case are forgiven."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..abstract import Dim, DType, parse_dim
from ..abstract.dtypes import all_dtypes
from ..abstract.shape import MAX_SIZE
from ..checks.names import find_name, suggestion

SPEC = re.compile(r"(?P<dtype>[\w.]*)\s*(?:\[(?P<dims>.*)\]|\((?P<tupled>.*)\))?", re.DOTALL)
_UNNAMED = frozenset({"?", "-1", "none", "_"})
# As ONNX, PyTorch and MLIR spell them. NumPy's `float` is 64 bits wide, but a model's is 32.
_DTYPE_ALIASES = {
    "float": "float32", "double": "float64", "half": "float16", "long": "int64", "str": "string",
    "fp16": "float16", "fp32": "float32", "fp64": "float64", "bf16": "bfloat16",
    "f16": "float16", "f32": "float32", "f64": "float64", "i32": "int32", "i64": "int64",
}  # fmt: skip


class Spec(NamedTuple):
    """A part that is None was left out."""

    dtype: DType | None
    dims: tuple[str, ...] | None  # kept as text until the model's own names for sizes are known


def parse_spec(text: str) -> Spec:
    """`float32[batch,3]`, `float32` or `[batch,3]`. ValueError for any other text."""
    match = SPEC.fullmatch(text.strip())
    if match is None or not text.strip():
        raise ValueError(f"`{text.strip()}` is not a type; write float32[batch,3], float32 or [batch,3]")
    dims = match["tupled"] if match["dims"] is None else match["dims"]
    return Spec(_dtype(match["dtype"]) if match["dtype"] else None, None if dims is None else _split(dims))


def parse_dims(
    texts: tuple[str, ...], spellings: Mapping[str, str], named: Callable[[str], Dim], *, takes_axes: bool = False
) -> tuple[Dim | None, ...] | None:
    """None for any rank, or for any size. `named` gives a name's dim, and `spellings` are names however they look."""

    def dim(text: str) -> Dim | None:
        if text.lower() in _UNNAMED:
            return None
        found = named(text) if text in spellings else parse_dim(text, named, takes_axes=takes_axes)
        if isinstance(found, int) and found > MAX_SIZE:
            raise ValueError(f"`{text}` is too large; a size must fit in 64 bits")
        return found

    return None if texts == ("...",) else tuple(map(dim, texts))


def _dtype(text: str) -> DType:
    dtypes = {dtype.name: dtype for dtype in all_dtypes()}
    name = text.lower().removeprefix("torch.").removeprefix("np.")
    name = _DTYPE_ALIASES.get(name, name)
    if (found := find_name(name, dtypes)) is None:
        advice = suggestion(name, dtypes) or "write a type such as float32[batch,3]"
        raise ValueError(f"there is no dtype `{name}`; {advice}")
    return dtypes[found]


def _split(text: str) -> tuple[str, ...]:
    """At the commas outside brackets. One may trail, as in a Python tuple."""
    parts, depth = [""], 0
    for char in text:
        depth += (char in "([") - (char in ")]")
        if char == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += char
    return tuple(part.strip() for part in (parts if parts[-1].strip() else parts[:-1]))
