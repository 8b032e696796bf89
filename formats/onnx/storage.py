"""Where a tensor's bytes are when they are not in its proto: left behind in a skimmed file, or in a data file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from google.protobuf.message import Message
from onnx import ModelProto, TensorProto

from ...checks import LoadError
from ..io.external import DataFolder
from ..io.files import LARGE_FILE
from ..io.wire import BYTES, LARGE_FIELD, VARINT, Field, Layout, read_varint
from .tensors import SKIMMED, byte_count, external_entries, location_of, skimmed_span

# Fields of TensorProto. Packed floats and doubles are laid out as raw data is.
_DATA_TYPE, _FLOATS, _RAW, _DOUBLES, _DATA_LOCATION = 2, 4, 9, 10, 14
_PACKED_TYPES = {_FLOATS: TensorProto.FLOAT, _DOUBLES: TensorProto.DOUBLE}


def _detach(data: memoryview, tensor: list[Field]) -> tuple[Field, bytes] | None:
    numbers = {number: read_varint(data, value, end)[0] for number, kind, _, value, end in tensor if kind == VARINT}
    holders = [field for field in tensor if field[0] in (_RAW, _FLOATS, _DOUBLES)]
    if len(holders) != 1 or numbers.get(_DATA_LOCATION):
        return None
    number, kind, _, start, end = holders[0]
    is_raw = number == _RAW or _PACKED_TYPES[number] == numbers.get(_DATA_TYPE)
    if kind != BYTES or end - start < LARGE_FIELD or not is_raw:
        return None
    pointer = TensorProto(data_location=TensorProto.EXTERNAL)
    pointer.external_data.add(key=SKIMMED, value=f"{start}:{end}")
    return holders[0], pointer.SerializeToString()


LAYOUT = Layout(
    {
        "model": {7: "graph", 25: "function"},
        "graph": {1: "node", 5: "tensor", 15: "sparse"},
        "function": {7: "node"},
        "node": {5: "attribute"},
        "attribute": {5: "tensor", 6: "graph", 22: "sparse"},
        "sparse": {1: "tensor", 2: "tensor"},
    },
    _detach,
)


class Storage:
    """Gives the bytes of one model's external tensors."""

    def __init__(self, folder: DataFolder, own_file: bytes | memoryview | None = None) -> None:
        self.folder, self._own_file = folder, None if own_file is None else memoryview(own_file)

    def __reduce__(self) -> tuple[Any, ...]:
        """Only a large file has weights that were left in it."""
        is_skimmed = self._own_file is not None and len(self._own_file) >= LARGE_FILE
        return Storage, (self.folder, bytes(self._own_file or b"") if is_skimmed else None)

    def __call__(self, tensor: TensorProto) -> memoryview:
        if self._own_file is not None and (span := skimmed_span(tensor)) is not None:
            return self._own_file[span.start : span.stop]
        entries = external_entries(tensor)
        try:
            offset = int(entries.get("offset") or 0)
            length = int(entries.get("length") or 0) or byte_count(tensor)
        except ValueError:
            raise LoadError(f"the offset or length of `{tensor.name}` is not a number; export it again") from None
        return self.folder.read(location_of(tensor), offset, length)


def data_files(model: ModelProto) -> list[str]:
    """The data files that a model names."""
    tensors = (each for each in _tensors(model) if each.data_location == TensorProto.EXTERNAL)
    return list(dict.fromkeys(map(location_of, tensors)))


def _tensors(model: ModelProto) -> Iterator[TensorProto]:
    pending: list[tuple[str, Message]] = [("model", model)]
    while pending:
        kind, message = pending.pop()
        if isinstance(message, TensorProto):
            yield message
            continue
        routes = LAYOUT.routes[kind]
        for field, value in message.ListFields():
            if field.number in routes:
                pending += [(routes[field.number], each) for each in ([value] if isinstance(value, Message) else value)]
