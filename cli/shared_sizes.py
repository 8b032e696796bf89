"""Sizes that are named for several models at once, of which some may lack them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from ..checks import CheckError, LoadError
from ..formats.io.files import STANDARD_INPUT
from ..graph.verdict.contract import UnknownSizeError, dim_named
from .config import Config
from .options import UsageError
from .settings import Settings
from .subjects import check_subject, expand


class Group:
    """The models that the command, or one table of the configuration, names its sizes for."""

    def __init__(self, members: Sequence[tuple[str, Settings]]) -> None:
        self._members = [(subject, each) for subject, each in members if subject != STANDARD_INPUT]
        self._known: dict[str, bool] = {}

    def has_size(self, name: str, but_for: str) -> bool:
        """Whether any model has it. They are read only now, since one has turned out to lack it."""
        if name not in self._known:
            self._known[name] = any(_has_size(*each, name) for each in self._members if each[0] != but_for)
        return self._known[name]


Groups: TypeAlias = Mapping[str, Group]  # for the name of each size that a model is given


def groups_for(subjects: Sequence[str], config: Config, given: Settings) -> list[Groups]:
    """For each subject. A table's group has all its models, so that one of them can be checked alone."""

    def group(members: Sequence[str]) -> Group:
        return Group([(each, config.settings_for(each).then(given)) for each in members])

    of_tables = {table.pattern: group(expand(table.subjects)) for table in config.models if table.settings.dims}
    of_command = dict.fromkeys(dict(given.dims), group(subjects)) if given.dims else {}
    return [
        {name: of_tables[table.pattern] for table in config.tables_for(subject) for name, _ in table.settings.dims}
        | of_command
        for subject in subjects
    ]


def size_of_others(error: UsageError, subject: str, groups: Groups) -> str | None:
    """The name that `error` is about, if that is of a size which this model lacks and another in its group has."""
    cause = error.__cause__
    if not isinstance(cause, UnknownSizeError) or cause.name not in groups:
        return None
    can_be_read_again = subject != STANDARD_INPUT
    return cause.name if can_be_read_again and groups[cause.name].has_size(cause.name, subject) else None


def _has_size(subject: str, settings: Settings, name: str) -> bool:
    try:
        analysis = check_subject(subject, Settings(inputs=settings.inputs)).analysis
        return analysis is not None and dim_named(analysis.setting, name) is not None
    except (UnknownSizeError, UsageError, LoadError, CheckError):  # its own check reports all but the first
        return False
