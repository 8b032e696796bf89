"""Reads ONNX text with sizes such as `float["past + seq"]`, which the parsers of older releases refuse."""

from __future__ import annotations

import re
from functools import cache

import onnx
from google.protobuf.message import Message
from onnx import ModelProto, TensorShapeProto

_STRING = r'"(?:[^"\\]|\\.)*+"'
# Strings and comments are matched only to be stepped over. Of all brackets, only a shape's follow a word.
_SHAPES = re.compile(rf'{_STRING}|#[^\n]*+|(\b\w++\s*+\[(?:{_STRING}|[^]["])*+\])', re.DOTALL)
_STAND_IN = "primcheck_quoted_size_"


def parse_text_model(text: str) -> ModelProto:
    if _parser_takes_them():
        return onnx.parser.parse_model(text)
    names: dict[str, str] = {}

    def stand_in(quoted: re.Match[str]) -> str:
        names[key := f"{_STAND_IN}{len(names)}"] = re.sub(r"\\(.)", r"\1", quoted[0][1:-1])
        return key

    def unquoted(found: re.Match[str]) -> str:
        return re.sub(_STRING, stand_in, found[0]) if found[1] else found[0]

    model = onnx.parser.parse_model(_SHAPES.sub(unquoted, text))
    pending: list[Message] = [model] if names else []
    while pending:
        message = pending.pop()
        if isinstance(message, TensorShapeProto.Dimension) and message.dim_param in names:
            message.dim_param = names[message.dim_param]
        for field, value in message.ListFields():
            if field.message_type is not None:
                pending += [value] if isinstance(value, Message) else value
    return model


@cache
def _parser_takes_them() -> bool:
    try:
        onnx.parser.parse_graph('g (float["a + b"] x) => (y) { y = Relu(x) }')
    except onnx.parser.ParseError:
        return False
    return True
