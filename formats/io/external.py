"""The files beside a model that hold its weights."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ...checks import LoadError
from .files import LARGE_FILE, STANDARD_INPUT, PathLike, contents_of, display_name
from .recognition import LFS_POINTER


class DataFolder:
    """Reads data files, and only those inside the model's folder.

    If the model is a link, the folder that it leads to is the model's too. That is how a Hugging Face
    cache works: the model and its data are both links into one folder of blobs.
    """

    def __init__(self, model: PathLike) -> None:
        path = Path(model)
        is_file = os.fspath(model) != STANDARD_INPUT and path.is_file()
        self._folders = tuple(dict.fromkeys((path.parent.resolve(), path.resolve().parent))) if is_file else ()
        self._found: dict[str, Path] = {}
        self._mapped: dict[Path, memoryview] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_mapped": {}}

    def spelling(self, location: str) -> str:
        """A backslash parts folders, as an exporter on Windows meant it, unless a file has one in its name."""
        is_literal = "\\" not in location or any(os.path.lexists(each / location) for each in self._folders)
        return location if is_literal else location.replace("\\", "/")

    def find(self, location: str) -> Path:
        """The file that the model calls `location`."""
        if location in self._found:
            return self._found[location]
        name = display_name(location)
        if not self._folders:
            raise LoadError(f"the weights are in a separate file, {name}; load the model from its path")
        for folder in self._folders if "\0" not in location else ():
            path = Path(os.path.realpath(folder / self.spelling(location)))
            if not any(path.is_relative_to(each) for each in self._folders):
                raise LoadError(f"the data file {name} is outside the model's folder, so it is not read; move it there")
            if os.path.isfile(path):
                return self._found.setdefault(location, path)
        raise LoadError(f"the data file {name} is missing; put it in the model's folder")

    def read(self, location: str, offset: int, length: int) -> memoryview:
        path, name = self.find(location), display_name(location)
        try:
            data = self._read(path, name, offset, length) if min(offset, length) >= 0 else None
        except (OSError, OverflowError, ValueError) as error:
            raise LoadError(f"the data file {name} cannot be read ({error}); check its permissions") from None
        if data is None or len(data) != length:
            wanted = f"{length:,} bytes at offset {offset:,}"
            raise LoadError(f"the data file {name} is truncated: it lacks {wanted}; download or copy it again")
        return data

    def _read(self, path: Path, name: str, offset: int, length: int) -> memoryview:
        if path not in self._mapped:
            with path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                # A map keeps its file open, and a model may have a small file for each of thousands of weights.
                if size < LARGE_FILE:
                    if file.read(len(LFS_POINTER)) == LFS_POINTER:
                        raise LoadError(f"the data file {name} is a Git LFS pointer; fetch it with `git lfs pull`")
                    file.seek(min(offset, size))
                    return memoryview(file.read(min(length, size)))
                self._mapped[path] = contents_of(file)
        return self._mapped[path][offset : offset + length]
