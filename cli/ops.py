"""`primcheck ops`."""

from __future__ import annotations

import argparse
import inspect
import sys
from collections.abc import Iterator

from .. import ops
from ..ops.catalogue import Entry, describe, entries, function_names
from ..primitives import Primitive
from ..report.layout import Page, Piece, Styled, columns
from .console import Status, look_of
from .options import pick
from .subjects import use_plugins


def execute(options: argparse.Namespace) -> Status:
    use_plugins(options.plugin)
    known = {entry.name: entry for entry in (*_users_entries(), *entries())}
    page = Page(**look_of(sys.stdout, options.color))
    if options.name is None:
        for name in sorted(known, key=str.lower):
            _write_brief(page, known[name])
    else:
        given = options.name.strip().removeprefix("ops.")
        # A function often has its primitive's name in lower case, and then the primitive says more.
        folded = {name.lower() for name in known}
        functions = [name for name in function_names() if name.replace("_", "") not in folded]
        name = pick(given, [*known, *functions], "primitive", "`primcheck ops` lists them")
        if name in known:
            _write_full(page, known[name])
        else:
            _write_function(page, name)
    print(page)
    return Status.OK


def _users_entries() -> list[Entry]:
    """The primitives that plugins have defined."""

    def descendants(kind: type[Primitive]) -> Iterator[type[Primitive]]:
        for child in kind.__subclasses__():
            yield child
            yield from descendants(child)

    # attrs replaces a class when it adds slots, so only the one that its module holds counts.
    return [
        describe(kind)
        for kind in descendants(Primitive)
        if kind.__module__.partition(".")[0] != "primcheck"
        and getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind
    ]


def _write_heading(page: Page, name: str, signature: str) -> None:
    page.line(Styled(name, "strong"), signature.removeprefix(name), hang=" " * 8)


def _write_brief(page: Page, entry: Entry) -> None:
    _write_heading(page, entry.name, entry.signature)
    by_dtypes: dict[str, list[str]] = {}
    for each in entry.parameters:
        by_dtypes.setdefault(each.dtypes, []).append(each.name)
    dtypes = "; ".join(f"{', '.join(names)}: {allowed}" for allowed, names in by_dtypes.items())
    page.line("    ", Styled(dtypes, "type"), Styled(f"  [{entry.runs_on}]", "quiet"), hang=" " * 8)


def _write_full(page: Page, entry: Entry) -> None:
    _write_heading(page, entry.name, entry.signature)
    _write_doc(page, entry.doc)
    rows: list[list[Piece]] = [
        [f"  {each.name}", each.takes, Styled(each.dtypes, "type"), Styled(each.notes, "quiet")]
        for each in entry.parameters
    ]
    for row in columns(rows):
        page.line(*row, hang=" " * 6)
    page.gap()
    page.line(Styled("  backends  ", "quiet"), entry.runs_on)


def _write_function(page: Page, name: str) -> None:
    function = getattr(ops, name)
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    _write_heading(page, name, str(inspect.Signature(parameters)))
    _write_doc(page, inspect.getdoc(function) or "")


def _write_doc(page: Page, doc: str) -> None:
    for paragraph in doc.split("\n\n"):
        page.gap()
        page.line("  ", " ".join(paragraph.split()), hang="  ")
    page.gap()
