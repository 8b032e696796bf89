"""A line and a column for everything in a report, since an editor can go nowhere without them."""

from __future__ import annotations

import linecache
import os
import re
from collections.abc import Mapping
from functools import cached_property

from ..checks import Location, Span
from ..formats.io.files import display_name
from .places import split_function


class Positions:
    def __init__(self, path: str | None) -> None:
        self._path = path or "<model>"
        self._file, self._function = split_function(self._path)

    @cached_property
    def subject(self) -> Location:
        """Where the file defines the subject's name; else its start."""
        if self._function is None:
            return Location(display_name(self._path), 1)
        name = re.split(r"[.(]", self._function)[0]
        definition = re.compile(rf"(?:def|class)\s+({name})\b|({name})\s*[:=]")
        for number, line in enumerate(linecache.getlines(os.path.abspath(self._file)), 1):
            if match := definition.match(line):
                start, end = match.span(match.lastindex or 0)
                return Location(self._file, number, line.strip(), Span(start + 1, number, end + 1))
        return Location(self._file, 1)

    def of(self, location: Location | None, value: str | None) -> Location:
        """A model file's source lines are those of the machine that exported it, so they do not count."""
        if self._function is not None:
            return location or self.subject
        return self._definitions.get(value or "", self.subject)

    @cached_property
    def _definitions(self) -> Mapping[str, Location]:
        from ..formats.onnx.text_positions import definitions_in

        return definitions_in(self._path)
