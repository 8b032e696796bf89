"""The configurations that the server has met, each with its running check and its latest results."""

from __future__ import annotations

import asyncio
import linecache
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import attrs

from ...checks import Location, Severity
from ...report.editor import failure
from ...report.json import Json
from ...report.places import split_function
from ...report.positions import Positions
from ..config import Config, find_config
from ..options import UsageError
from .processes import run_check


@attrs.define
class _Project:
    results: dict[str, Json] = attrs.Factory(dict)  # by subject, relative to the folder
    task: asyncio.Task[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self.task is not None and not self.task.done()

    def stop(self) -> None:
        if self.task is not None:
            self.task.cancel()


@attrs.define
class Projects:
    limit: float  # in seconds, for one subject
    arguments: Sequence[str]  # further options of `check`
    on_change: Callable[[], None]
    log: Callable[[str], None]
    _by_folder: dict[Path, _Project] = attrs.field(factory=dict, init=False)

    @property
    def is_busy(self) -> bool:
        return any(project.is_busy for project in self._by_folder.values())

    def results(self) -> Iterator[tuple[str, Json]]:
        for project in self._by_folder.values():
            yield from project.results.items()

    def stop(self) -> None:
        for project in self._by_folder.values():
            project.stop()

    def check(self, file: Path, *, is_changed: bool) -> None:
        """Start to check the project of this file. A change replaces a running check. UsageError for a bad table."""
        linecache.clearcache()
        try:
            config = find_config(file.parent)
        except UsageError:
            self._forget(file, None)
            raise
        folder = None if config.path is None else Path(config.path).absolute().parent.resolve()
        self._forget(file, folder)
        if folder is None:
            self.log(f"no pyproject.toml above {file} has a [tool.primcheck] table, so nothing is checked")
            return
        project = self._by_folder.setdefault(folder, _Project())
        if not is_changed and project.is_busy:
            return
        project.stop()
        subjects = _python_subjects(config, folder, first=file)
        if not subjects:
            self.log(f'{config.path} lists no Python model, such as [tool.primcheck.models."net.py:model"]')
        project.results = {each: project.results[each] for each in subjects if each in project.results}
        for stray in config.strays():
            project.results[stray] = failure(Location(str(config.path), 1), "configuration", stray, Severity.WARNING)
        self.on_change()
        project.task = asyncio.create_task(self._check_each(project, folder, subjects)) if subjects else None

    def _forget(self, file: Path, keeping: Path | None) -> None:
        """Drop the projects between a file and the folder of its configuration, which have theirs no longer."""
        for folder in file.parents:
            if folder == keeping:
                return
            if (project := self._by_folder.pop(folder, None)) is not None:
                project.stop()
                self.on_change()

    async def _check_each(self, project: _Project, folder: Path, subjects: Sequence[str]) -> None:
        """A process for each, so that one hang costs the others nothing but time."""
        for subject in subjects:
            start = time.monotonic()
            finished = await run_check(str(folder), subject, ["--config=pyproject.toml", *self.arguments], self.limit)
            project.results[subject] = finished.report or failure(
                Positions(os.path.join(folder, subject)).subject, "check-failed", f"the check {finished.failure}"
            )
            self.on_change()
            if finished.printed:
                self.log(f"the check of {subject} printed:\n{finished.printed}")
            self.log(f"checked {subject} in {time.monotonic() - start:.1f} s")


def _python_subjects(config: Config, folder: Path, first: Path) -> list[str]:
    """Relative to the folder. Those of the file in hand come first."""
    found = [(Path(file).resolve(), name) for file, name in map(split_function, config.subjects()) if name]
    ordered = sorted(dict.fromkeys(found), key=lambda each: each[0] != first)
    return [f"{os.path.relpath(file, folder)}:{name}" for file, name in ordered]
