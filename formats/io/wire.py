"""Protobuf's wire format: enough of it to step over weights, and to say what is wrong with a file."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypeVar

from google.protobuf.message import DecodeError, Message

from ...checks import LoadError
from .files import LARGE_FILE, release

VARINT, FIXED64, BYTES, FIXED32 = 0, 1, 2, 5
LARGE_FIELD = 4096  # nothing smaller is looked into
_MAX_DEPTH = 100  # of messages; protobuf refuses more
_MAX_FIELDS = 256  # in a message that is not a graph; one with more holds a long list, and no weights

M = TypeVar("M", bound=Message)
# A field's number and wire type, where it starts, where its value starts, and where it ends.
Field = tuple[int, int, int, int, int]


class WireError(Exception):
    """The bytes are not protobuf. `needed` is where the data would have to end, if it was cut short."""

    def __init__(self, needed: int | None = None) -> None:
        self.needed = needed


class Layout(NamedTuple):
    """Where a format keeps its weights."""

    # For "model" and each message on the way to a "tensor": the fields that lead on, and what they hold.
    routes: Mapping[str, Mapping[int, str]]
    # Given a tensor's fields: the one to leave out, and the encoded fields that say where it is.
    detach: Callable[[memoryview, list[Field]], tuple[Field, bytes] | None]


def encode_varint(number: int) -> bytes:
    return bytes((number,)) if number < 128 else bytes((number & 127 | 128,)) + encode_varint(number >> 7)


def encode_field(number: int, payload: bytes) -> bytes:
    return field_head(number, len(payload)) + payload


@lru_cache(maxsize=1024)
def field_head(number: int, length: int) -> bytes:
    """What comes before a payload of this length."""
    return encode_varint(number << 3 | BYTES) + encode_varint(length)


def read_varint(data: memoryview, position: int, end: int) -> tuple[int, int]:
    """The number at `position`, and the position after it."""
    number = 0
    for shift in range(0, 70, 7):
        if position >= end:
            raise WireError(position + 1)
        byte = data[position]
        position += 1
        number |= (byte & 127) << shift
        if byte < 128:
            return number, position
    raise WireError


def fields(data: memoryview, position: int, end: int) -> Iterator[Field]:
    while position < end:
        start = position
        tag, value = read_varint(data, position, end)
        kind = tag & 7
        if tag < 8 or kind not in (VARINT, FIXED64, BYTES, FIXED32):
            raise WireError
        if kind == BYTES:
            length, value = read_varint(data, value, end)
            position = value + length
        elif kind == VARINT:
            position = read_varint(data, value, end)[1]
        else:
            position = value + (8 if kind == FIXED64 else 4)
        if position > end:
            raise WireError(position)
        yield tag >> 3, kind, start, value, position


def skim(data: memoryview, layout: Layout) -> bytes:
    """The model in `data` without its large weights, which are never touched."""

    def message(kind: str, start: int, end: int, depth: int) -> bytes:
        found = fields(data, start, end)
        if kind != "graph":
            listed = list(islice(found, _MAX_FIELDS))
            if kind == "tensor" and len(listed) < _MAX_FIELDS and (detached := layout.detach(data, listed)):
                (_, _, before, _, after), pointer = detached
                release(data)
                return b"".join((data[start:before], data[after:end], pointer))
            found = iter(listed)
        routes = layout.routes.get(kind, {}) if depth < _MAX_DEPTH else {}
        parts: list[bytes | memoryview] = []
        for number, wire_type, before, value, after in found:
            if after - value >= LARGE_FIELD and wire_type == BYTES and number in routes:
                parts += data[start:before], encode_field(number, message(routes[number], value, after, depth + 1))
                start = after
        return b"".join((*parts, data[start:end]))

    return message("model", 0, len(data), 0)


def parse(kind: type[M], data: memoryview, name: str, layout: Layout | None = None) -> M:
    """The message in `data`. With a layout, the weights of a large file stay behind in `data`."""
    message = kind()
    try:
        message.ParseFromString(skim(data, layout) if layout and len(data) >= LARGE_FILE else data)  # type: ignore[arg-type]
    except (DecodeError, WireError) as error:
        raise LoadError(explain_failure(data, name, error, layout)) from None
    return message


def _nests_too_deep(data: memoryview, layout: Layout) -> bool:
    """Only newer releases of protobuf say so themselves."""
    pending = [("model", 0, len(data), 0)]
    while pending:
        kind, start, end, depth = pending.pop()
        if depth > _MAX_DEPTH:
            return True
        routes = layout.routes.get(kind, {})
        with suppress(WireError):
            for number, wire_type, _, value, after in fields(data, start, end) if routes else ():
                if wire_type == BYTES and number in routes and after - value >= 2 * (_MAX_DEPTH - depth):
                    pending.append((routes[number], value, after, depth + 1))
    return False


def explain_failure(data: memoryview, name: str, error: Exception, layout: Layout | None = None) -> str:
    if "depth" in str(error).lower() or (layout and _nests_too_deep(data, layout)):
        return f"{name} nests graphs more than about 32 deep, which is protobuf's limit; flatten the model"
    if data[0] not in (1 << 3 | VARINT, 1 << 3 | BYTES):  # every exporter writes the IR version first
        return f"{name} is not an ONNX or MindIR model; if it holds a model's weights, name the model's own file"
    try:
        for _ in islice(fields(data, 0, len(data)), 1 << 16):
            pass
    except WireError as fault:
        if fault.needed is not None and fault.needed < 1 << 32:
            sizes = f"it has {len(data):,} bytes of at least {fault.needed:,}"
            return f"{name} is truncated: {sizes}; download or copy it again"
    return f"{name} is damaged, perhaps by a transfer in text mode; download or export it again"
