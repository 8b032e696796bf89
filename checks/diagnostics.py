"""Findings as data. Only the `report` layer lays them out."""

from __future__ import annotations

from typing import Literal, NamedTuple

import attrs

from ..abstract import Abstract
from .codes import CODES, Severity

# What about a value matters: one size, one element, its rank, its dtype, or all of it.
Aspect = Literal["size", "element", "rank", "dtype", "whole"]
PACKAGE_FOLDERS = frozenset({"site-packages", "dist-packages"})  # a location under one is not in the user's own code


class Span(NamedTuple):
    """An expression that starts on a location's line. Columns count characters from 1, and the end is exclusive."""

    column: int
    end_line: int
    end_column: int


@attrs.frozen
class Location:
    """A line of the Python source that a node came from."""

    file: str
    line: int
    code: str = ""
    span: Span | None = attrs.field(default=None, eq=False, repr=False)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f": {self.code}" if self.code else "")


@attrs.frozen
class Origin:
    """One step on the way back to where a size or a dtype was decided."""

    value: str
    kind: Literal["input", "weight", "constant", "node"]
    text: str  # what this step had or made, such as "28" or "float16"
    node: str | None = None
    op: str | None = None
    location: Location | None = None


@attrs.frozen
class Label:
    """Points at one input of the node or call that a finding is about."""

    input: int
    aspect: Aspect = "whole"
    index: int | None = None  # the axis of a size, or the position of an element
    abstract: Abstract | None = None
    name: str = ""  # the value's name in a graph, or the parameter's in a call
    chain: tuple[Origin, ...] = ()  # nearest first


@attrs.frozen
class Diagnostic:
    code: str
    message: str
    labels: tuple[Label, ...] = ()
    severity: Severity = attrs.field()
    node: str | None = None
    op: str | None = None
    value: str | None = None  # the node's first output
    origins: tuple[str, ...] = ()  # most telling first
    location: Location | None = None
    help: str | None = None
    cause: str | None = None  # a report shows the findings that share one as a single fault
    culprit: str | None = None  # with a cause, what there is to mend for this one

    @severity.default
    def _severity_of_code(self) -> Severity:
        return CODES[self.code].severity

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR

    def __str__(self) -> str:
        lines = [f"{self.severity}[{self.code}]: {self.message}"]
        lines += [f"  --> {self.location}"] if self.location else []
        lines += [f"   | {label.name or f'input {label.input}'}: {label.abstract}" for label in self.labels]
        return "\n".join([*lines, f"   = help: {self.help}"] if self.help else lines)
