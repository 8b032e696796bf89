"""Reads an ONNX file in order to write a changed copy, and writes that without harm to the file or its weights."""

from __future__ import annotations

import contextlib
import filecmp
import gzip
import shutil
from pathlib import Path

from onnx import ModelProto

from ..checks import LoadError
from ..formats.io.external import DataFolder
from ..formats.io.files import PathLike, atomic_writer, display_name, is_same_file
from ..formats.io.recognition import Format, read_contents
from ..formats.onnx.parsing import format_for, parse_model, serialise
from ..formats.onnx.storage import Storage, data_files


class SourceFile:
    def __init__(self, path: PathLike, mindir_advice: str) -> None:
        contents = read_contents(path)
        if contents.format is Format.MINDIR:
            raise LoadError(f"{contents.name} is MindIR, and {mindir_advice}")
        # Nothing of `contents` is kept, since the file may be about to be replaced.
        self.model = parse_model(contents, skim=False)
        self._path, self._folder = Path(path), DataFolder(path)
        self._locations = [self._folder.spelling(each) for each in data_files(self.model)]
        self.storage = Storage(self._folder)

    def spare_weights(self, target: PathLike) -> None:
        """FileExistsError if `target` is one of the model's data files, or is where a copy would look for one."""
        for location in self._locations:
            is_beside = (Path(target).parent / location).resolve() == Path(target).resolve()
            if is_beside or is_same_file(self._path.parent / location, target) or self._leads_to(location, target):
                raise FileExistsError(f"{display_name(target)} holds the model's weights; name another file")

    def stranded(self, target: Path) -> list[str]:
        """The data files that a copy at `target` would not find."""
        if self._path.is_file() and is_same_file(self._path.parent, target.parent):
            return []
        return [each for each in self._locations if not self._leads_to(each, target.parent / each)]

    def linked_weights(self, target: Path) -> tuple[str, ...]:
        """A notice if the copy at `target` has its data files only as links that it may not follow.

        That is so in a Hugging Face snapshot, where the model is a link too, and the copy is not.
        """
        copy = DataFolder(target)
        for location in self._locations:
            if self._leads_to(location, target.parent / location):
                try:
                    copy.find(location)
                except LoadError:
                    cause = f"{display_name(location)} is a link out of its folder"
                    remedy = "write it to another folder, with a real copy of that file beside it"
                    return (f"{display_name(target)} cannot read its weights, since {cause}; to run it, {remedy}",)
        return ()

    def bring_weights(self, target: Path) -> list[str]:
        """Copy the data files that are there into the folder of `target`. Returns those that were copied."""
        wanted = {}
        for location in self.stranded(target):
            with contextlib.suppress(LoadError):
                wanted[location] = self._folder.find(location)
        for location, found in list(wanted.items()):
            if (place := target.parent / location).exists():
                if not filecmp.cmp(found, place, shallow=False):
                    raise FileExistsError(f"{display_name(place)} is in the way of the model's weights; move it")
                del wanted[location]
        for location, found in wanted.items():
            (place := target.parent / location).parent.mkdir(parents=True, exist_ok=True)
            with open(found, "rb") as data, atomic_writer(place) as copy:
                shutil.copyfileobj(data, copy)
        return list(wanted)

    def _leads_to(self, location: str, path: PathLike) -> bool:
        with contextlib.suppress(LoadError):
            return is_same_file(self._folder.find(location), path)
        return False


def spare_source(source: PathLike, target: PathLike, overwrite: bool) -> None:
    if not overwrite and is_same_file(source, target):
        raise FileExistsError(f"{display_name(target)} is the input; name another file, or ask to overwrite it")


def encode(model: ModelProto, target: Path) -> tuple[bytes, tuple[str, ...]]:
    """The file in the format that the extension picks, and a notice if that has no place for something."""
    is_compressed = target.suffix.lower() == ".gz"
    kind = format_for(target.with_suffix("") if is_compressed else target)
    try:
        data, notice = serialise(model, kind)
    except ValueError as error:
        raise OSError(f"{display_name(target)} cannot be written: {error}") from None
    return gzip.compress(data, 6, mtime=0) if is_compressed else data, (notice,) if notice else ()
