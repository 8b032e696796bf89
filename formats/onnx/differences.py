"""Compares two models field by field, to tell what a format has not kept."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet
from onnx import TensorProto

from ...checks import LoadError
from .tensors import no_external_data, to_array

UNKNOWN_FIELDS = "fields of a newer ONNX"
# A tensor's elements may be in any of these.
_ELEMENT_FIELDS = frozenset(name for name in TensorProto.DESCRIPTOR.fields_by_name if name.endswith("_data")) - {
    "external_data"
}


def differences(original: Message, copy: Message) -> Iterator[tuple[str, ...]]:
    """The path of each field that `copy` does not have as `original` does. An unset field counts as its default."""
    if original == copy:
        return
    if len(UnknownFieldSet(original)) != len(UnknownFieldSet(copy)):
        yield (UNKNOWN_FIELDS,)
    fields = {field.name: field for message in (original, copy) for field, _ in message.ListFields()}
    if isinstance(original, TensorProto) and isinstance(copy, TensorProto) and _have_equal_elements(original, copy):
        fields = {name: field for name, field in fields.items() if name not in _ELEMENT_FIELDS}
    for name, field in fields.items():
        ours, theirs = getattr(original, name), getattr(copy, name)
        presence_matters = isinstance(ours, Message) or field.containing_oneof is not None
        if presence_matters and original.HasField(name) != copy.HasField(name):
            yield (name,)
        else:
            yield from ((name, *path) for path in _in_values(ours, theirs))


def _in_values(ours: Any, theirs: Any) -> Iterator[tuple[str, ...]]:
    if isinstance(ours, Message):
        yield from differences(ours, theirs)
    elif isinstance(ours, int | float | str | bytes):
        if repr(ours) != repr(theirs):  # unlike `==`, this is right about NaN and -0.0
            yield ()
    elif len(ours) != len(theirs):
        yield ()
    else:
        for pair in zip(ours, theirs, strict=True):
            yield from _in_values(*pair)


def _have_equal_elements(a: TensorProto, b: TensorProto) -> bool:
    try:
        first, second = to_array(a, no_external_data), to_array(b, no_external_data)
    except LoadError:
        return False
    if first.dtype.hasobject:
        return np.array_equal(first, second)
    is_number = first == first  # text has one spelling for every NaN
    return bool(
        (first.dtype, first.shape) == (second.dtype, second.shape)
        and (is_number == (second == second)).all()
        and first[is_number].tobytes() == second[is_number].tobytes()
    )
