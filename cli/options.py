"""Reads option values, from the command line and the configuration alike. Spaces and letter case are forgiven."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ..abstract import Abstract, AbstractTensor, Dim, DType, Shape, parse_dim, symbol
from ..abstract.dtypes import all_dtypes
from ..abstract.shape import MAX_SIZE
from ..checks import CODES
from ..checks.names import find_name, suggestion
from ..graph.input_sizes import InputSizes

_NUMBER = r"\s*\+?([0-9](?:_?[0-9]){0,30})\s*"
_SIZES = re.compile(rf"{_NUMBER}(?:\.\.{_NUMBER}(?::{_NUMBER})?)?")
_SPEC = re.compile(r"(?P<dtype>[\w.]*)\s*(?:\[(?P<dims>.*)\]|\((?P<tupled>.*)\))?", re.DOTALL)
_UNNAMED = frozenset({"?", "-1", "none", "_"})
# As ONNX, PyTorch and MLIR spell them. NumPy's `float` is 64 bits wide, but a model's is 32.
_DTYPE_ALIASES = {
    "float": "float32", "double": "float64", "half": "float16", "long": "int64", "str": "string",
    "fp16": "float16", "fp32": "float32", "fp64": "float64", "bf16": "bfloat16",
    "f16": "float16", "f32": "float32", "f64": "float64", "i32": "int32", "i64": "int64",
}  # fmt: skip


class UsageError(Exception):
    """An option or the configuration is wrong. The message is one line, with the cause and the remedy."""


class InputSpec(NamedTuple):
    """What `--input` gives. A part that is None stays as the model declares it."""

    dtype: DType | None
    dims: tuple[str, ...] | None  # kept as text until the model's own names for sizes are known

    def applied_to(self, name: str, declared: Abstract | None, symbols: Mapping[str, str]) -> AbstractTensor:
        try:
            shape = None if self.dims is None else _shape(self.dims, symbols)
        except ValueError as error:
            raise UsageError(f"input `{name}`: {error}") from None
        if isinstance(declared, AbstractTensor):
            return AbstractTensor(declared.shape if shape is None else shape, self.dtype or declared.dtype)
        if shape is None or self.dtype is None:
            raise UsageError(f"input `{name}`: give both a dtype and a shape, as in float32[batch,3]")
        return AbstractTensor(shape, self.dtype)


def pick(given: str, names: Collection[str], noun: str, otherwise: str | None = None) -> str:
    """The one of `names` that `given` means. The error offers the nearest, or `otherwise`, or lists them."""
    if (name := find_name(given, names)) is not None:
        return name
    listed = ", ".join(list(names)[:12])
    if len(names) > 12:
        listed += ", ..."
    advice = suggestion(given, names) or otherwise or (f"choose from {listed}" if names else "there are none")
    raise UsageError(f"there is no {noun} `{given.strip()}`; {advice}")


def read_codes(texts: Iterable[str]) -> frozenset[str]:
    """Codes, apart or joined by commas."""
    words = (word for text in texts for word in re.split(r"[,\s]+", text) if word)
    return frozenset(pick(word, CODES, "code", "`primcheck explain` lists them") for word in words)


def read_target(text: str) -> str:
    """The text as it is, once it is known to name a runtime."""
    from ..formats.onnx.targets.runtime import find_runtime

    try:
        find_runtime(text)
    except ValueError as error:
        raise UsageError(str(error)) from None
    return text


def read_sizes(text: str) -> int | range:
    """`SIZE`, `LO..HI` or `LO..HI:STEP`. Both ends are included."""
    match = _SIZES.fullmatch(text)
    if match is None:
        raise UsageError(f"`{text.strip()}` is not a size; write 8, 1..512 or 32..1024:32")
    low, high, step = (None if part is None else int(part) for part in match.groups())
    assert low is not None
    if max(low, high or 0, step or 0) >= MAX_SIZE:
        raise UsageError(f"`{text.strip()}` is too large; a size must fit in 64 bits")
    if high is None:
        return low
    if high < low:
        raise UsageError(f"the range {low}..{high} is empty; write the lower end first")
    if step == 0:
        raise UsageError(f"the step of `{text.strip()}` must be at least 1")
    return range(low, high + 1, step or 1)


def read_dims(texts: Iterable[str]) -> dict[str, int | range]:
    """Each text is `NAME=SIZES`, or several such joined by commas."""
    dims: dict[str, int | range] = {}
    for text in texts:
        # A name may hold a comma, as `Min(8, n)` does, so only one that follows a size separates.
        for pair in re.sub(r"(=[0-9\s_.:+]*),", "\\1\0", text).rstrip("\0 ").split("\0"):
            name, _, sizes = (part.strip() for part in pair.rpartition("="))
            if not name:
                raise UsageError(f"--dim {pair.strip()}: write NAME=SIZE or NAME=LO..HI, such as batch=1..64")
            try:
                value = read_sizes(sizes)
            except UsageError as error:
                raise UsageError(f"--dim {name}: {error}") from None
            if dims.setdefault(name, value) != value:
                raise UsageError(f"--dim gives `{name}` twice; for several sizes write a range, such as {name}=1..64")
    return dims


def read_inputs(texts: Iterable[str]) -> dict[str, InputSpec]:
    """Each text is `NAME=SPEC`. The name may hold anything, `=` included."""
    inputs: dict[str, InputSpec] = {}
    for text in texts:
        splits = ((text[: sign.start()].strip(), text[sign.end() :].strip()) for sign in re.finditer("=", text))
        name, spec = next((each for each in splits if _SPEC.fullmatch(each[1])), ("", ""))
        if not name:
            raise UsageError(f"--input {text.strip()}: write NAME=DTYPE[DIMS], such as x=float32[batch,3,h,w]")
        try:
            value = read_spec(spec)
        except UsageError as error:
            raise UsageError(f"--input {name}: {error}") from None
        if inputs.setdefault(name, value) != value:
            raise UsageError(f"--input gives `{name}` twice")
    return inputs


def read_spec(text: str) -> InputSpec:
    """`float32[batch,3]`, `float32` or `[batch,3]`."""
    match = _SPEC.fullmatch(text.strip())
    if match is None or not text.strip():
        raise UsageError(f"`{text.strip()}` is not a type; write float32[batch,3], float32 or [batch,3]")
    dims = match["tupled"] if match["dims"] is None else match["dims"]
    return InputSpec(_dtype(match["dtype"]) if match["dtype"] else None, None if dims is None else _split(dims))


def _dtype(text: str) -> DType:
    dtypes = {dtype.name: dtype for dtype in all_dtypes()}
    name = text.lower().removeprefix("torch.").removeprefix("np.")
    return dtypes[pick(_DTYPE_ALIASES.get(name, name), dtypes, "dtype", "write a type such as float32[batch,3]")]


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


def _shape(dims: tuple[str, ...], symbols: Mapping[str, str]) -> Shape:
    identifiers = InputSizes(symbols).spellings

    def named(text: str) -> Dim:
        if not (name := identifiers.get(text, text)).isidentifier():
            raise ValueError(f"the model has no size `{text}`, and a new size needs a plain name such as `batch`")
        return symbol(name)

    def dim(text: str) -> Dim | None:
        if text.lower() in _UNNAMED:
            return None
        found = named(text) if text in identifiers else parse_dim(text, named)
        if isinstance(found, int) and found > MAX_SIZE:
            raise ValueError(f"`{text}` is too large; a size must fit in 64 bits")
        return found

    return Shape(None if dims == ("...",) else [dim(text) for text in dims])
