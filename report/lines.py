"""The shapes at each line of a Python subject that was traced under `watching`: for `infer`, and for editors."""

from __future__ import annotations

import linecache
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..abstract import UNKNOWN, Abstract, Cond, all_of, negate
from ..graph.inference import Analysis
from ..graph.inference.scope import Scope
from ..graph.verdict.result import Result
from ..tracing.watching import Sighting
from . import wording
from .grouping import grouped
from .json import Json, value_json
from .layout import Page, Piece, Styled, measure
from .places import portable

_WIDEST_CODE = 80  # a longer line has its shapes beneath it
_MAX_IN_HINT, _MAX_IN_LISTING = 3, 12


class Variant(NamedTuple):
    """A type that a variable has after a line, on some round of a loop, some call or some path."""

    name: str  # as the source spells it, or `return`
    value: Abstract
    when: str | None  # the sizes that lead to it, where the line's paths differ and that is known

    @property
    def text(self) -> str:
        return f"{self.value} if {wording.shortened(self.when)}" if self.when else str(self.value)


class LineShapes(NamedTuple):
    file: str
    line: int
    function: range  # the lines of the function that holds it
    variants: Sequence[Variant]  # those of one name together, in the order in which they first occur

    def rows(self, limit: int) -> list[str]:
        """`x: float32[n, 8]`, and under it `or float32[n, 16]`."""
        shown = self.variants if len(self.variants) <= limit + 1 else self.variants[:limit]
        rows = []
        for first, *others in grouped(shown, lambda each: each.name):
            rows.append(f"{first.name}: {first.text}")
            rows += [f"{'or':>{len(first.name) + 1}} {each.text}" for each in others]
        left_out = len(self.variants) - len(shown)
        return [*rows, f"and {left_out:,} more"] if left_out else rows

    @property
    def hint(self) -> str:
        """The first few, on one line."""
        return ", ".join(row.strip() for row in self.rows(_MAX_IN_HINT)).replace(", or ", " or ")

    def to_json(self) -> Json:
        values = [{"name": name, **value_json(value), "when": when} for name, value, when in self.variants]
        return {"file": self.file, "line": self.line, "values": values}


def line_shapes(report: Result) -> list[LineShapes]:
    """File by file in the order of their first use, and then line by line."""
    if (analysis := report.analysis) is None:
        return []
    lines = []
    for sightings in grouped(_sightings(analysis.scope), lambda each: each[0].location):
        first = sightings[0][0]
        assert first.location is not None
        variants = list(_variants(analysis, sightings))
        lines.append(LineShapes(first.location.file, first.location.line, first.function, variants))
    files = grouped(lines, lambda each: each.file)
    return [each for file in files for each in sorted(file, key=lambda each: each.line)]


def _sightings(scope: Scope) -> Iterator[tuple[Sighting, Scope]]:
    for node in scope.graph.nodes:
        if isinstance(node, Sighting):
            yield node, scope
        for inner in scope.inner.get(node, ()):
            yield from _sightings(inner)


def _variants(analysis: Analysis, sightings: Sequence[tuple[Sighting, Scope]]) -> Iterator[Variant]:
    seen = [
        (label, analysis.present(_value(scope, name)), scope)
        for sighting, scope in sightings
        for label, name in sighting.values
    ]
    for of_name in grouped(seen, lambda each: each[0]):
        paths = {scope for _, _, scope in of_name}
        for of_type in grouped(of_name, lambda each: str(each[1])):
            own = list(dict.fromkeys(scope for _, _, scope in of_type))
            label, value, _ = of_type[0]
            yield Variant(label, value, None if len(own) == len(paths) else _when(analysis, own))


def _value(scope: Scope, name: str) -> Abstract:
    """A sighting reads nothing, so a branch has not captured the value for it."""
    while name not in scope.values and scope.caller is not None:
        scope = scope.caller.scope
    return scope.values[name] or UNKNOWN


def _when(analysis: Analysis, scopes: Sequence[Scope]) -> str | None:
    """The condition on which one of them runs. None if that is always, or if the data decides."""
    avoided: Cond = True
    for scope in scopes:
        if (runs := scope.runs) is None:
            return None
        avoided = all_of(avoided, negate(runs))
    cond = negate(avoided)
    return None if isinstance(cond, bool) else analysis.present_text(str(cond))


def write_listing(page: Page, report: Result, lines: Sequence[LineShapes]) -> None:
    """Each function that held a tensor, with the shapes and the errors beside its lines."""
    errors: dict[tuple[str, int], dict[Piece, None]] = {}
    for error in report.errors:
        if (where := error.location) is not None:
            errors.setdefault((where.file, where.line), {})[Styled(f"error[{error.code}]", "error")] = None
    for in_file in grouped(lines, lambda each: each.file):
        file = in_file[0].file
        numbers = sorted({number for each in in_file for number in each.function})
        code = {
            number: f"{number:>{len(str(numbers[-1]))}}  {linecache.getline(file, number).expandtabs().rstrip()}"
            for number in numbers
        }
        shapes = {each.line: [Styled(row, "type") for row in each.rows(_MAX_IN_LISTING)] for each in in_file}
        column = max((width for each in shapes if (width := measure(code[each])) <= _WIDEST_CODE), default=8) + 2
        page.gap()
        page.line(Styled(portable(file), "strong"))
        for number in numbers:
            if number - 1 not in code and number != numbers[0]:
                page.gap()
            _write_beside(page, code[number], [*shapes.get(number, ()), *errors.get((file, number), ())], column)


def _write_beside(page: Page, code: str, remarks: Sequence[Piece], column: int) -> None:
    if not remarks or measure(code) + 2 > column:
        page.line(code)
        code = ""
    for remark in remarks:
        page.line(code, " " * (column - measure(code)), Styled("# ", "quiet"), remark)
        code = ""
