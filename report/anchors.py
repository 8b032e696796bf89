"""The file and the lines that a code host should attach a finding to. It resolves paths from the repository's root."""

from __future__ import annotations

import os
from pathlib import Path

import attrs

from ..checks import Diagnostic, Location
from ..checks.diagnostics import PACKAGE_FOLDERS
from ..formats.io.files import STANDARD_INPUT
from .places import portable, split_function
from .positions import Positions


def from_root(path: str) -> str:
    """`path` with forward slashes, and relative to its repository; with none, to the working directory."""
    root = _root_of(path)
    return portable(path) if root is None else Path(os.path.abspath(path)).relative_to(root).as_posix()


def _root_of(path: str) -> Path | None:
    folders = Path(os.path.abspath(path)).parents
    clones = [folder for folder in folders if os.path.exists(folder / ".git")]
    # The files of a submodule are reported to the repository that holds it.
    while clones[1:] and os.path.isfile(clones[0] / ".git") and os.path.isfile(clones[1] / ".gitmodules"):
        del clones[0]
    if clones:
        return clones[0]
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", ""))  # a runner that lacks git checks out no .git
    return workspace if workspace in folders else None


class Anchors:
    """For the findings of one model."""

    def __init__(self, path: str | None) -> None:
        self._file, self.function = split_function(path or "")
        self._positions = Positions(path)

    def of(self, finding: Diagnostic | None = None) -> Location | None:
        """That of a finding, or of the whole model. None if there is no file to name."""
        location, value = (finding.location, finding.value) if finding else (None, None)
        if self._file in ("", STANDARD_INPUT):
            return self.source(location) if location and not self._file else None
        where = self._positions.of(location, value)
        if self.function and os.path.isfile(self._file) and not self._is_hosted(where.file):
            where = self._positions.subject
        return attrs.evolve(where, file=from_root(where.file))

    def source(self, location: Location) -> Location:
        """A line of Python. An exporter's relative path has nothing to do with where the check runs."""
        is_here = self.function is not None or os.path.isabs(location.file)
        return attrs.evolve(location, file=from_root(location.file) if is_here else portable(location.file))

    def _is_hosted(self, file: str) -> bool:
        """A host shows nothing at a line of an installed package, or of another repository."""
        ours, theirs = (_root_of(os.path.realpath(each)) for each in (self._file, file))
        return PACKAGE_FOLDERS.isdisjoint(Path(file).parts) and ours in (None, theirs)
