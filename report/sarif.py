"""Reports as SARIF 2.1.0, for code scanning services and editors."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ..checks import CODES, Diagnostic
from ..graph.verdict.result import Result, Silence
from . import wording
from .grouping import finding_groups, silenced_groups
from .json import Json, contract_json, element_condition_json, unchecked_json
from .layout import printable
from .places import anchor, portable

# In a message, brackets make links and braces make placeholders.
_IN_MESSAGE = str.maketrans({"{": "{{", "}": "}}"})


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
    results = [_result(report.path, group) for group in finding_groups(report.diagnostics)]
    for silenced in silenced_groups(report.silenced):
        suppressed = {"suppressions": [_suppression(silenced[0].by)]}
        results += [_result(report.path, group) | suppressed for group in finding_groups(e.finding for e in silenced)]
    return Part(results, outcome)


def _suppression(by: Silence) -> Json:
    return {"kind": "external" if by.line is None else "inSource", "justification": by.reason or f"silenced by {by}"}


def document(parts: Iterable[Part], version: str) -> Json:
    """One run of primcheck `version` over the models."""
    given = list(parts)
    results = [result for each in given for result in each.results]
    codes = list(dict.fromkeys(result["ruleId"] for result in results))
    run = {
        "tool": {"driver": {"name": "primcheck", "version": version, "rules": list(map(_rule, codes))}},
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


def _result(path: str | None, group: Sequence[Diagnostic]) -> Json:
    first = group[0]
    file, line = anchor(path, first.location)
    location: Json = {} if file is None else {"physicalLocation": _physical(file, line)}
    if names := [name for each in group if (name := each.node or each.value)]:
        location["logicalLocations"] = [{"name": name, "kind": "node"} for name in dict.fromkeys(names)]
    identity = ascii((file, first.code, first.value or first.message)).encode()
    return {
        "ruleId": first.code,
        "level": str(first.severity),
        "message": _message(wording.in_full(group)),
        "locations": [location],
        "relatedLocations": _source_lines(first),
        "occurrenceCount": len(group),
        "partialFingerprints": {"primcheck/v1": hashlib.sha256(identity).hexdigest()[:32]},
    }


def _source_lines(diagnostic: Diagnostic) -> list[Json]:
    said = {diagnostic.location: wording.place(diagnostic) or diagnostic.message}
    for label in diagnostic.labels:
        for origin in label.chain:
            said.setdefault(origin.location, wording.step(origin))
    return [
        {
            "id": number,
            "physicalLocation": _physical(portable(location.file), location.line),
            "message": _message(printable(text)),
        }
        for number, (location, text) in enumerate(said.items())
        if location is not None
    ]


def _message(text: str) -> Json:
    return {"text": text.translate(_IN_MESSAGE).replace("](", "] (")}


def _physical(file: str, line: int | None) -> Json:
    uri = Path(file).as_uri() if Path(file).is_absolute() else quote(os.fsencode(file))
    # Code scanning shows only results that have a line, and a model file has none.
    return {"artifactLocation": {"uri": uri}, "region": {"startLine": max(line or 1, 1)}}
