"""Reads option values, from the command line and the configuration alike. Spaces and letter case are forgiven."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ..abstract import Abstract, AbstractTensor, Dim, DType, Shape, symbol
from ..abstract.shape import MAX_SIZE
from ..api.specs import SPEC, Spec, parse_dims, parse_spec
from ..checks import CODES
from ..checks.names import find_name, suggestion
from ..graph.input_sizes import InputSizes

_NUMBER = r"\s*\+?([0-9](?:_?[0-9]){0,30})\s*"
_SIZES = re.compile(rf"{_NUMBER}(?:\.\.{_NUMBER}(?::{_NUMBER})?)?")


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
    return {name: InputSpec(*spec) for name, spec in read_specs("--input", texts, "x=float32[batch,3,h,w]").items()}


def read_specs(option: str, texts: Iterable[str], example: str) -> dict[str, Spec]:
    """Each text is `NAME=SPEC`. The name may hold anything, `=` included."""
    specs: dict[str, Spec] = {}
    for text in texts:
        splits = ((text[: sign.start()].strip(), text[sign.end() :].strip()) for sign in re.finditer("=", text))
        name, spec = next((each for each in splits if SPEC.fullmatch(each[1])), ("", ""))
        if not name:
            raise UsageError(f"{option} {text.strip()}: write NAME=DTYPE[DIMS], such as {example}")
        try:
            value = read_spec(spec)
        except UsageError as error:
            raise UsageError(f"{option} {name}: {error}") from None
        if specs.setdefault(name, value) != value:
            raise UsageError(f"{option} gives `{name}` twice")
    return specs


def read_spec(text: str) -> Spec:
    try:
        return parse_spec(text)
    except ValueError as error:
        raise UsageError(str(error)) from None


def _shape(dims: tuple[str, ...], symbols: Mapping[str, str]) -> Shape:
    identifiers = InputSizes(symbols).spellings

    def named(text: str) -> Dim:
        if not (name := identifiers.get(text, text)).isidentifier():
            raise ValueError(f"the model has no size `{text}`, and a new size needs a plain name such as `batch`")
        return symbol(name)

    return Shape(parse_dims(dims, identifiers, named))
