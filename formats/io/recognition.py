"""Tells from its contents what a file is. Its name is never trusted."""

from __future__ import annotations

import enum
import re
from typing import NamedTuple

from ...checks import LoadError
from .files import PathLike, decompress, display_name, read_bytes
from .text import decode


class Format(enum.Enum):
    ONNX = enum.auto()
    ONNX_TEXT = enum.auto()
    ONNX_TEXTPROTO = enum.auto()
    ONNX_JSON = enum.auto()
    MINDIR = enum.auto()


class Contents(NamedTuple):
    format: Format
    data: memoryview | str  # decompressed, and decoded if the format is a text
    name: str  # for messages


LFS_POINTER = b"version https://git-lfs"
_HEAD = 4096
_GZIP = b"\x1f\x8b\x08"
_ONNX_START = re.compile(rb"\x08[\x01-\x7f][\x12\x1a\x22\x28\x32\x3a\x42]")
_EXPORT = "export the model to ONNX"
_PYTORCH = "a PyTorch file, not an exported graph; export the model with `torch.onnx.export`"
_SAFETENSORS = f"a safetensors file, which holds weights and no graph; {_EXPORT}"

# What files that are not models start with, what each is, and what to do. The first match counts.
_BINARY_ACCIDENTS = (
    (rb'.{4}\0{4}\{\s*["}]', _SAFETENSORS),
    (rb"GGUF", f"a GGUF file, which holds weights and no graph; {_EXPORT} from its original checkpoint"),
    (rb".{4}ORTM", "an ONNX Runtime `.ort` file; check the `.onnx` file that it was converted from"),
    (rb".{4}TFL3", "a TensorFlow Lite file; convert it to ONNX, with `tf2onnx` for example"),
    (rb".{4}MSL\d", "a MindSpore Lite file; check the MindIR file that it was converted from"),
    (rb"[\xd8-\xda]\x5e\x3a\x7f", "an encrypted MindIR file; export it again without `enc_key`"),
    (rb"PK\x03\x04.{26}[^\0]{0,255}(data\.pkl|/data/|/code/|/version|/archive_format)", _PYTORCH),
    (rb"\x80[\x02-\x05].{0,9}\x8a\x0a\x6c\xfc\x9c\x46", _PYTORCH),
    (rb"\x93NUMPY|PK\x03\x04.{26}[^\0]{0,255}\.npy", "a NumPy file, which holds arrays and no graph; name the model"),
    (rb"PK(\x03\x04|\x05\x06)", "a zip archive; unpack it, and name the model inside"),
    (rb".{257}ustar", "a tar archive; unpack it, and name the model inside"),
    (rb"\x80[\x02-\x05]", f"a Python pickle, which is never loaded since it could run code; {_EXPORT}"),
    (rb"\x89HDF\r\n", f"an HDF5 file, as Keras saves; {_EXPORT}"),
    (rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf", "compressed, and not with gzip; decompress it first"),
)
_TEXT_ACCIDENTS = (
    (LFS_POINTER.decode(), "a Git LFS pointer, not the model itself; fetch the model with `git lfs pull`"),
    (r"/annex/objects/", "a git-annex pointer, not the model itself; fetch the model with `git annex get`"),
    (
        r"(?i)<(!doctype\s+html|!--|(html|head|body|meta|script|title)[\s>])",
        "a saved web page, not a model; download the file again by its direct (raw) link",
    ),
    (r"<\?xml", "XML, such as a server's error page or an OpenVINO model; name an ONNX or MindIR file"),
)
_MODEL_FIELDS = (
    "ir_version|opset_import|producer_name|producer_version|domain|model_version|doc_string|graph"
    "|metadata_props|training_info|functions|configuration"
)


def read_contents(path: PathLike) -> Contents:
    """The file at `path`, if it may be a model. Else LoadError says what it is."""
    data, name = read_bytes(path), display_name(path)
    if data[:3] == _GZIP and not _may_be_safetensors(data):
        data = decompress(data, name)
    head = bytes(data[:_HEAD])
    if not head:
        raise LoadError(f"{name} is empty; download or export the model again")
    # Binary ONNX opens with its IR version and a field's tag, and MindIR with its own version as a string.
    if _ONNX_START.match(head) and not _may_be_safetensors(data):
        return Contents(Format.ONNX, data, name)
    if re.match(rb"\n(\x01\d|[\x03-\x08]\d\.\d)", head):
        return Contents(Format.MINDIR, data, name)
    for pattern, what in _BINARY_ACCIDENTS:
        if re.match(pattern, head, re.DOTALL):
            raise LoadError(f"{name} is {what}")
    if not _is_text(head):
        return Contents(Format.ONNX, data, name)  # protobuf has no magic number, so only parsing can tell
    kind = _text_format(decode(data[: 1 << 20], "replace"), name)
    try:
        return Contents(kind, decode(data), name)
    except UnicodeDecodeError as error:
        raise LoadError(f"{name} is not valid {error.encoding} at byte {error.start:,}; save it as UTF-8") from None


def _may_be_safetensors(data: memoryview) -> bool:
    """Such a file opens with the length of its header, which can look like any magic number."""
    return bytes(data[4:9]) == b"\0\0\0\0{"


def _is_text(head: bytes) -> bool:
    """Raw weights have zero bytes as UTF-16 does, but they do not spell ASCII."""
    start = decode(head, "replace")[:256]
    return not re.search(r"[\0-\x08\x0e-\x1f]", start) and (b"\0" not in head[:4] or start[:1].isascii())


def _text_format(text: str, name: str) -> Format:
    start = re.sub(r"\A(?:\s|#[^\n]*+)*+", "", text)
    if not start:
        raise LoadError(f"{name} is empty but for blank lines or comments; download or export the model again")
    for pattern, what in _TEXT_ACCIDENTS:
        if re.match(pattern, start):
            raise LoadError(f"{name} is {what}")
    if start.startswith("{"):
        return Format.ONNX_JSON
    if re.match(rf"({_MODEL_FIELDS})\s*[:{{<]", start):
        return Format.ONNX_TEXTPROTO
    if start.startswith("<") or re.search(r"\)\s*=>\s*\(", start):
        return Format.ONNX_TEXT
    opening = start[:50].splitlines()[0]
    raise LoadError(f"{name} is a text that starts {opening!r}, not a model; name an ONNX or MindIR file")
