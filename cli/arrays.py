"""Reads and writes the .npy and .npz files of `primcheck run`. Nothing is ever unpickled."""

from __future__ import annotations

import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ..abstract import AbstractSequence, AbstractTensor, as_dtype
from ..formats.io.files import atomic_writer
from ..graph import Graph
from .options import UsageError, pick

_NPY_MAGIC, _ZIP_MAGIC = b"\x93NUMPY", b"PK"
_POSITIONAL = re.compile(r"arr_\d+")  # what `np.savez` calls the arrays that it is given no names for


def split_input(text: str) -> tuple[str, str]:
    """The name and the file of `NAME=FILE` or `FILE`. Either may hold `=`, so a file that exists decides."""
    splits = [("", text), *((text[: sign.start()], text[sign.end() :]) for sign in re.finditer("=", text))]
    candidates = [(name, os.path.expanduser(each)) for name, path in splits for each in (path, path.strip())]
    return next((each for each in candidates if os.path.exists(each[1])), candidates[-1])


def read_arrays(texts: Iterable[str], graph: Graph) -> dict[str, Any]:
    """The arrays by input name. Those that come with no name fill the remaining inputs in order."""
    named: dict[str, Any] = {}
    unnamed = []
    for text in texts:
        for given, value in _contents(*split_input(text), graph):
            if not given:
                unnamed.append(value)
            elif named.setdefault(name := pick(given, graph.inputs, "input"), value) is not value:
                raise UsageError(f"--input gives `{name}` twice")
    free = [name for name in graph.inputs if name not in named and name not in graph.weights]
    if len(unnamed) > len(free):
        raise UsageError("there are more arrays than the model has inputs; name each, as in --input x=x.npy")
    named.update(zip(free, unnamed, strict=False))
    return {name: _as_declared(value, graph.inputs[name]) for name, value in named.items()}


def _contents(name: str, path: str, graph: Graph) -> Iterator[tuple[str, Any]]:
    held = _load(path)
    if isinstance(held, np.ndarray):
        yield name, held
    elif not name:
        yield from (("" if _POSITIONAL.fullmatch(key) and key not in graph.inputs else key, held[key]) for key in held)
    elif isinstance(graph.inputs[name := pick(name, graph.inputs, "input")], AbstractSequence):
        yield name, list(held.values())
    else:
        yield name, _array_called(name, held, path)


def read_array(name: str, path: str) -> np.ndarray:
    """The file's one array, or that which is called `name`."""
    held = _load(path)
    return held if isinstance(held, np.ndarray) else _array_called(name, held, path)


def _array_called(name: str, held: Mapping[str, np.ndarray], path: str) -> np.ndarray:
    if name not in held and len(held) != 1:
        raise UsageError(f"{path} holds {len(held)} arrays, and none is called `{name}`")
    return held[name] if name in held else next(iter(held.values()))


def _load(path: str) -> np.ndarray | dict[str, np.ndarray]:
    try:
        with open(path, "rb") as file:
            if not file.read(len(_NPY_MAGIC)).startswith((_NPY_MAGIC, _ZIP_MAGIC)):
                raise UsageError(f"{path} is not a .npy or .npz file; save the input with numpy.save")
            file.seek(0)
            held = np.load(file, allow_pickle=False)
            arrays = held if isinstance(held, np.ndarray) else dict(held)
    except FileNotFoundError:
        raise UsageError(f"{path} does not exist; write --input NAME=FILE.npy, or --dim for random inputs") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror or error}") from None
    except (ValueError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        if "allow_pickle" in str(error):
            raise UsageError(f"{path} holds pickled objects, which could run code; save plain arrays") from None
        raise UsageError(f"{path} is truncated or damaged ({error}); save it again") from None
    if isinstance(arrays, dict) and not all(isinstance(each, np.ndarray) for each in arrays.values()):
        raise UsageError(f"{path} is a zip file that does not hold arrays; save the inputs with numpy.savez")
    return arrays


def _as_declared(value: Any, declared: object) -> Any:
    """NumPy saves the dtypes that it lacks, such as bfloat16, as raw bytes."""
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.kind == "S":
        return _decoded(value)
    if value.dtype.kind == "V" and isinstance(declared, AbstractTensor) and not declared.dtype.native:
        return value.view(declared.dtype.numpy) if value.itemsize == declared.dtype.numpy.itemsize else value
    return value.astype(value.dtype.newbyteorder("="), copy=False)


def _decoded(strings: np.ndarray) -> np.ndarray:
    """ONNX's strings are UTF-8, where NumPy would take bytes for ASCII."""
    try:
        return np.char.decode(strings, "utf-8").reshape(strings.shape) if strings.size else strings.astype(str)
    except UnicodeDecodeError as error:
        raise UsageError(f"the input string {error.object[:40]!r} is not UTF-8; save the strings as text") from None


def flattened(outputs: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """An array for each output, and for each item of a sequence as `name.0`. An absent optional is left out."""
    arrays: dict[str, np.ndarray] = {}
    for name, value in outputs.items():
        if isinstance(value, list):
            arrays |= flattened({f"{name}.{position}": item for position, item in enumerate(value)})
        elif value is not None:
            arrays[name] = np.asarray(value)
    return arrays


def save_outputs(path: str, arrays: Mapping[str, np.ndarray]) -> None:
    with atomic_writer(path) as file:
        if path.lower().endswith(".npy"):
            if len(arrays) != 1:
                raise UsageError(f"a .npy file holds one array, and there are {len(arrays)}; give -o a .npz file")
            np.save(file, _storable(*arrays.values()), allow_pickle=False)
            return
        # `np.savez` takes names as keywords, so it could not save an output that is called `file`.
        with zipfile.ZipFile(file, "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, _storable(array), allow_pickle=False)


def _storable(array: np.ndarray) -> np.ndarray:
    """In a dtype that NumPy alone can read back, with the same values."""
    dtype = as_dtype(array.dtype)
    if dtype.kind == "string":
        return array.astype(str)
    return array if dtype.native else array.astype(np.float32 if dtype.is_float else np.int8)
