"""The parts of MindIR's protobuf schema that are read, so that MindSpore need not be installed."""

from __future__ import annotations

import copyreg
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from ..io.wire import BYTES, LARGE_FIELD, Field, Layout, encode_field

# Each message's fields, with their numbers and types. A star marks a repeated one.
_MESSAGES = {
    "Model": {"graph": (7, "Graph"), "functions": (8, "Graph*"), "primitives": (12, "Primitive*")},
    "Graph": {
        "node": (1, "Node*"),
        "name": (2, "string"),
        "parameter": (3, "Tensor*"),
        "input": (5, "ValueInfo*"),
        "output": (6, "ValueInfo*"),
    },
    "Node": {
        "input": (1, "string*"),
        "output": (2, "string*"),
        "op_type": (4, "string"),
        "attribute": (5, "Attribute*"),
        "domain": (7, "string"),
    },
    "Primitive": {"name": (1, "string"), "op_type": (2, "string"), "attribute": (3, "Attribute*")},
    "ValueInfo": {"name": (1, "string"), "tensor": (2, "Tensor*"), "attr_info": (5, "Attribute")},
    "Attribute": {
        "name": (1, "string"),
        "f": (2, "float"),
        "i": (3, "int64"),
        "d": (4, "double"),
        "s": (5, "bytes"),
        "t": (6, "Tensor"),
        "floats": (8, "float*"),
        "doubles": (9, "double*"),
        "ints": (10, "int64*"),
        "strings": (11, "bytes*"),
        "tensors": (12, "Tensor*"),
        "ref_attr_name": (15, "string"),
        "type": (16, "int32"),
        "values": (17, "Attribute*"),
    },
    "Tensor": {
        "dims": (1, "int64*"),
        "data_type": (2, "int32"),
        "name": (7, "string"),
        "raw_data": (9, "bytes"),
        "external_data": (12, "ExternalData"),
        "compression_type": (16, "int32"),
    },
    "ExternalData": {"location": (1, "string"), "offset": (2, "int64"), "length": (3, "int64")},
}
SKIMMED = "primcheck.skimmed"  # as a location: the model's own file


def _message_classes() -> dict[str, Any]:
    described = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="mindir.proto", syntax="proto3")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, (number, spec) in fields.items():
            kind = spec.removesuffix("*")
            field = message.field.add(name=name, number=number)
            field.label = described.LABEL_OPTIONAL if kind == spec else described.LABEL_REPEATED
            if kind in _MESSAGES:
                field.type, field.type_name = described.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = described.Type.Value(f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return {name: message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in _MESSAGES}


MESSAGES = _message_classes()


def _tensor_from(data: bytes) -> Any:
    return MESSAGES["Tensor"].FromString(data)


# A weight keeps its message, whose class has no module in which pickle could find it.
copyreg.pickle(MESSAGES["Tensor"], lambda tensor: (_tensor_from, (tensor.SerializeToString(),)))


def _detach(data: memoryview, tensor: list[Field]) -> tuple[Field, bytes] | None:
    raw, external = (_MESSAGES["Tensor"][name][0] for name in ("raw_data", "external_data"))
    holders = [field for field in tensor if field[0] in (raw, external)]
    if len(holders) != 1:
        return None
    number, kind, _, start, end = holders[0]
    if (number, kind) != (raw, BYTES) or end - start < LARGE_FIELD:
        return None
    pointer = MESSAGES["ExternalData"](location=SKIMMED, offset=start, length=end - start)
    return holders[0], encode_field(external, pointer.SerializeToString())


LAYOUT = Layout(
    {
        "model": {7: "graph", 8: "graph"},
        "graph": {1: "node", 3: "tensor"},
        "node": {5: "attribute"},
        "attribute": {6: "tensor", 12: "tensor"},
    },
    _detach,
)
