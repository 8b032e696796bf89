"""Reports as SARIF 2.1.0, for code scanning services and editors."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ..checks import CODES, Diagnostic, Location, Span
from ..graph.verdict.result import Result, Silence
from . import wording
from .anchors import Anchors
from .grouping import finding_groups, silenced_groups
from .json import Json, contract_json, element_condition_json, unchecked_json
from .layout import printable

# In a message, brackets make links and braces make placeholders.
_IN_MESSAGE = str.maketrans({"{": "{{", "}": "}}"})
_IN_LINK = _IN_MESSAGE | str.maketrans({"[": r"\[", "]": r"\]", "\\": r"\\"})
_LINE_HASH = "primaryLocationLineHash"  # the only fingerprint that code scanning reads
_CHANGEABLE = re.compile(r"`[^`]*`|\[[^\]]*\]|\d+")


class Part(NamedTuple):
    """One model's share of a log."""

    results: list[Json]
    outcome: Json


def to_sarif(reports: Iterable[Result], version: str) -> Json:
    return document(map(part, reports), version)


def part(report: Result) -> Part:
    outcome = {
        "path": report.path,
        "verdict": str(report.verdict),
        "conditions": [each.expr for each in report.conditions],
        "assumptions": [str(each) for each in report.assumptions],
        "element_conditions": [element_condition_json(each) for each in report.element_conditions],
        "unchecked": [unchecked_json(each) for each in report.unchecked],
        "contract": report.contract and contract_json(report.contract),
    }
    anchors = Anchors(report.path)
    results = [_result(anchors, group) for group in finding_groups(report.diagnostics)]
    for silenced in silenced_groups(report.silenced):
        suppressed = {"suppressions": [_suppression(silenced[0].by)]}
        groups = finding_groups(each.finding for each in silenced)
        results += [_result(anchors, group) | suppressed for group in groups]
    return Part(results, outcome)


def _suppression(by: Silence) -> Json:
    return {"kind": "external" if by.line is None else "inSource", "justification": by.reason or f"silenced by {by}"}


def document(parts: Iterable[Part], version: str) -> Json:
    """One run of primcheck `version` over the models."""
    given = list(parts)
    results = _told_apart([result for each in given for result in each.results])
    codes = list(dict.fromkeys(result["ruleId"] for result in results))
    run = {
        "tool": {"driver": {"name": "primcheck", "version": version, "rules": list(map(_rule, codes))}},
        "columnKind": "unicodeCodePoints",
        "results": [result | {"ruleIndex": codes.index(result["ruleId"])} for result in results],
        "properties": {"models": [each.outcome for each in given]},
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(name: str) -> Json:
    code = CODES[name]
    return {
        "id": name,
        "shortDescription": {"text": code.meaning},
        "fullDescription": {"text": f"{code.meaning} For example: {code.example}"},
        "help": {"text": code.remedy},
        "defaultConfiguration": {"level": str(code.severity)},
    }


def _result(anchors: Anchors, group: Sequence[Diagnostic]) -> Json:
    first = group[0]
    where = anchors.of(first)
    location: Json = {} if where is None else {"physicalLocation": _physical(where)}
    if names := [name for each in group if (name := each.node or each.value)]:
        location["logicalLocations"] = [{"name": name, "kind": "node"} for name in dict.fromkeys(names)]
    sources = {each: text for each, text in _source_lines(anchors, first).items() if each != where}
    # Code scanning shows a related location only where the message links to it.
    links = [f"{_plain(text)}: {_link(each, number)}" for number, (each, text) in enumerate(sources.items(), 1)]
    file = where and where.file
    return {
        "ruleId": first.code,
        "level": str(first.severity),
        "message": {"text": "\n".join([_plain(wording.in_full(group)), *links])},
        "locations": [location],
        "relatedLocations": [
            {"id": number, "physicalLocation": _physical(each), "message": {"text": _plain(text)}}
            for number, (each, text) in enumerate(sources.items(), 1)
        ],
        "occurrenceCount": len(group),
        "partialFingerprints": {
            "primcheck/v1": _digest(file, first.code, first.value or first.message),
            _LINE_HASH: _digest(file, anchors.function, *_identity(first, is_source=anchors.function is not None)),
        },
    }


def _identity(finding: Diagnostic, *, is_source: bool) -> tuple[object, ...]:
    """What an edit elsewhere leaves alone: no line number, no size, and no name that a counter has made."""
    if is_source and finding.location:
        place = "".join(finding.location.code.partition("#")[0].split())
    else:
        place = finding.node or finding.value or ""
    gist = _CHANGEABLE.sub("", re.split(r";|, but ", finding.message)[0])
    return finding.code, place, finding.op, gist, [(each.input, each.aspect) for each in finding.labels]


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _told_apart(results: Sequence[Json]) -> list[Json]:
    """Twins are numbered by their place, so that silencing one does not renumber the others."""

    def place(index: int) -> tuple[int, int, str]:
        region = results[index]["locations"][0].get("physicalLocation", {}).get("region", {})
        return region.get("startLine", 0), region.get("startColumn", 0), results[index]["message"]["text"]

    numbered, seen = list(results), Counter[str]()
    for index in sorted(range(len(results)), key=place):
        prints = results[index]["partialFingerprints"]
        seen[prints[_LINE_HASH]] += 1
        unique = f"{prints[_LINE_HASH]}:{seen[prints[_LINE_HASH]]}"
        numbered[index] = results[index] | {
            "partialFingerprints": prints | {_LINE_HASH: unique, "primcheck/v2": unique}
        }
    return numbered


def _source_lines(anchors: Anchors, diagnostic: Diagnostic) -> dict[Location, str]:
    said = {diagnostic.location: wording.place(diagnostic) or diagnostic.message}
    for label in diagnostic.labels:
        for origin in label.chain:
            said.setdefault(origin.location, wording.step(origin))
    return {anchors.source(location): printable(text) for location, text in said.items() if location is not None}


def _plain(text: str) -> str:
    return text.translate(_IN_MESSAGE).replace("](", "] (")


def _link(location: Location, number: int) -> str:
    return f"[{printable(location.file).translate(_IN_LINK)}:{location.line}]({number})"


def _physical(location: Location) -> Json:
    file = location.file
    uri = Path(file).as_uri() if Path(file).is_absolute() else quote(os.fsencode(file))
    # Code scanning needs both ends of a region, even in a file that has no lines.
    line = max(location.line, 1)
    span = location.span or Span(1, line, len(location.code) + 1)
    region = {"startLine": line, "startColumn": span.column, "endLine": span.end_line, "endColumn": span.end_column}
    return {"artifactLocation": {"uri": uri}, "region": region}
