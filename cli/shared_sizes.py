"""Sizes that are named for several models at once, of which some may lack them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

import attrs

from ..api.loading import load
from ..checks import CheckError, LoadError
from ..formats.io.files import STANDARD_INPUT
from ..graph.inference.flags import with_flags
from ..graph.inference.setting import Setting
from ..graph.inputs import with_inputs
from ..graph.verdict.contract import UnknownSizeError, dim_named
from .config import Config
from .imports import announce
from .options import UsageError
from .settings import Settings
from .subjects import check_options, check_subject, expand, file_of, is_function


@attrs.frozen
class Group:
    """The models that the command, or one table of the configuration, names its sizes for."""

    members: Sequence[tuple[str, Settings]] = attrs.field(eq=False)
    # Each task of a worker process brings a copy, and the copies must share their answers.
    identity: bytes = attrs.Factory(lambda: os.urandom(16))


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
    return cause.name if can_be_read_again and _any_has(groups[cause.name], cause.name) else None


@lru_cache(maxsize=256)
def _any_has(group: Group, name: str) -> bool:
    """The models are read for this only once one has turned out to lack the size."""
    return any(_has_size(subject, settings, name) for subject, settings in group.members if subject != STANDARD_INPUT)


def _has_size(subject: str, settings: Settings, name: str) -> bool:
    try:
        dim_named(_setting(subject, Settings(inputs=settings.inputs)), name)
    except (UnknownSizeError, UsageError, LoadError, CheckError):  # its own check reports all but the first
        return False
    return True


def _setting(subject: str, settings: Settings) -> Setting:
    if is_function(subject):
        announce(file_of(subject), "to see which sizes its model has")
        analysis = check_subject(subject, settings).analysis
        assert analysis is not None
        return analysis.setting
    graph = load(subject)
    with check_options(graph, settings) as options:
        return with_flags(Setting(*with_inputs(graph, options["inputs"])))
