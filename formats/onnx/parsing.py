"""From a file's contents to a ModelProto, and back."""

from __future__ import annotations

import re
from itertools import accumulate
from pathlib import PurePath
from typing import NamedTuple

import onnx
from google.protobuf.message import DecodeError, EncodeError
from onnx import ModelProto

from ...checks import LoadError
from ..io.recognition import Contents, Format
from ..io.wire import parse
from .storage import LAYOUT
from .versions import INSTALLED

MAX_BRACKET_DEPTH = 128  # in a text, whose parsers recurse
_SUFFIXES = {
    Format.ONNX_TEXT: (".onnxtxt", ".onnxtext"),
    Format.ONNX_TEXTPROTO: (".textproto", ".txtpb", ".pbtxt", ".prototxt"),
    Format.ONNX_JSON: (".json", ".onnxjson"),
}
_NAMES = {Format.ONNX_TEXT: "ONNX text", Format.ONNX_TEXTPROTO: "ONNX textproto", Format.ONNX_JSON: "ONNX JSON"}
# Fields that only describe a model. A copy that lacks any other is refused.
_DESCRIPTIONS = frozenset({"doc_string", "metadata_props", "denotation"})


def parse_model(contents: Contents, *, skim: bool = True) -> ModelProto:
    """The model. With `skim`, the weights of a large file stay in `contents`, for a `Storage` to fetch."""
    data, name = contents.data, contents.name
    if isinstance(data, str):
        model = _parse_text(contents.format, data, name)
    else:
        model = parse(ModelProto, data, name, LAYOUT if skim else None)
    if not model.HasField("graph"):
        if model.ir_version and isinstance(data, memoryview) and len(data) < 64:
            raise LoadError(f"{name} is truncated: it ends before its graph; download or copy it again")
        raise LoadError(f"{name} holds no ONNX graph; it may be a tensor or another framework's model, so export one")
    # That MindIR borrowed ONNX's messages, with operators of its own and no opset.
    if model.producer_name == "MindSpore" and model.ir_version == 4 and not model.opset_import:
        raise LoadError(f"{name} is MindIR from MindSpore 1.0 or older, which is not read; export it with a newer one")
    if model.ir_version >= 3 and not model.opset_import:  # they come after the graph
        raise LoadError(f"{name} imports no opset, so it is truncated or incomplete; download or export it again")
    return model


def _parse_text(kind: Format, text: str, name: str) -> ModelProto:
    from google.protobuf import json_format, text_format

    from .quoted_sizes import parse_text_model

    if _bracket_depth(text) > MAX_BRACKET_DEPTH:
        raise LoadError(f"{name} nests brackets more than {MAX_BRACKET_DEPTH} deep, which is the limit; flatten it")
    if kind is Format.ONNX_JSON and '"graph"' not in text:
        raise LoadError(f"{name} is JSON, such as a configuration or a server's answer, not a model; name the model")
    try:
        if kind is Format.ONNX_JSON:
            return json_format.Parse(text, ModelProto())
        if kind is Format.ONNX_TEXTPROTO:
            return text_format.Parse(text, ModelProto())
        return parse_text_model(text)
    except DecodeError:  # the text parser hands its result over as bytes
        raise LoadError(f"{name} nests graphs more than about 32 deep, which is protobuf's limit; flatten it") from None
    except Exception as error:  # the parsers let all kinds through, from C++ too
        remedy = "mend it, or export it again"
        stated = re.search(r'ir_?version"?\s*:\s*"?(\d{1,9})', text, re.IGNORECASE)
        if stated and int(stated[1]) > onnx.IR_VERSION:
            remedy = f"its IR version is newer than {INSTALLED}, so upgrade that, or check the binary file"
        raise LoadError(f"{name} is not valid {_NAMES[kind]}: {_reason(error)}; {remedy}") from None


def _bracket_depth(text: str) -> int:
    tokens = re.findall(r'"(?:[^"\\]|\\.)*+"?|#[^\n]*+|([{}()])', text, re.DOTALL)
    return max(accumulate(1 if token in "{(" else -1 for token in tokens if token), default=0)


def _reason(error: Exception) -> str:
    """A parser's complaint, on one short line."""
    detail = error.args[0] if error.args else ""
    text = detail.decode(errors="replace") if isinstance(detail, bytes) else str(error)
    if place := re.match(r"\[ParseError at position \(line: (\d+) column: (\d+)\)\]", text):
        text = f"line {place[1]}, column {place[2]}: {text.splitlines()[-1]}"
    line = "".join(each if each.isprintable() else " " for each in text.split("\n")[0]).rstrip(". ")
    return line if len(line) <= 160 else f"{line[:100]} ... {line[-55:]}"


def format_for(path: PurePath) -> Format:
    """The format that a file's extension asks for."""
    return next((kind for kind, suffixes in _SUFFIXES.items() if path.suffix.lower() in suffixes), Format.ONNX)


class Serialised(NamedTuple):
    data: bytes
    notice: str | None = None  # of descriptions that the format has no place for


def serialise(model: ModelProto, kind: Format) -> Serialised:
    """ValueError if the format cannot hold all that bears on what the model does."""
    from google.protobuf import json_format

    from .differences import differences

    if kind is Format.ONNX:
        try:
            return Serialised(model.SerializeToString())
        except EncodeError:
            raise ValueError("the model is over protobuf's 2 GiB; move its weights to a data file") from None
    try:
        text = _as_text(model, kind)
        # A printer skips what it has no syntax for, and can write what the parser cannot read.
        lost = dict.fromkeys(differences(model, _parse_text(kind, text, "the result")))
        data = text.encode()
    except (EncodeError, LoadError, UnicodeError, json_format.Error):
        raise ValueError(f"{_NAMES[kind]} cannot hold this model; write it to a `.onnx` file") from None
    if essential := next((path for path in lost if _DESCRIPTIONS.isdisjoint(path)), None):
        raise ValueError(f"{_NAMES[kind]} cannot hold this model's `{'.'.join(essential)}`; write it to a `.onnx` file")
    if not lost:
        return Serialised(data)
    fields = ", ".join(dict.fromkeys(f"`{'.'.join(path[-2:])}`" for path in lost))
    return Serialised(data, f"the copy lacks what {_NAMES[kind]} has no place for: {fields}")


def _as_text(model: ModelProto, kind: Format) -> str:
    from google.protobuf import json_format, text_format

    if kind is Format.ONNX_TEXTPROTO:
        return text_format.MessageToString(model)
    if kind is Format.ONNX_JSON:
        return json_format.MessageToJson(model, preserving_proto_field_name=True)
    text: str = onnx.printer.to_text(model)
    return text
