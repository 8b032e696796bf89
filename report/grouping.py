"""Folds what a model repeats layer after layer: inputs, conditions and findings."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from ..abstract import Abstract
from ..checks import Diagnostic, Label, Severity
from ..graph.verdict.conclusion import Condition, Unchecked
from ..graph.verdict.result import Silenced

T = TypeVar("T")

_MIN_FOLDED = 4  # fewer similar rows are easier to read one by one
_NAME = re.compile(r"`[^`]*`|\b(?!(?:u?int|b?float|complex)\d)[^\W\d]\w*")
_DIGITS = re.compile(r"(\d+)")
_SERIAL = re.compile(r"_?\d+")


class SignatureRow(NamedTuple):
    """One input or output, or several whose names differ in their numbers only."""

    name: str  # such as "past.{0..31}.key"
    first: str  # the first one's own name
    value: Abstract  # and its value
    note: str = ""
    members: int = 1


def _stem(name: str) -> str:
    return _SERIAL.sub("", name)


@lru_cache(maxsize=1024)
def _unnumbered(text: str) -> str:
    """`text` without the numbers in its names. Sizes and dtypes keep theirs."""
    return _NAME.sub(lambda name: _stem(name[0]), text)


def grouped(items: Iterable[T], key: Callable[[T], Hashable], at_least: int = 1) -> list[list[T]]:
    """Items with one key together, in order of appearance. A group under `at_least` stays apart."""
    keyed = [(key(item), item) for item in items]
    groups: dict[Hashable, list[T]] = {}
    for shared, item in keyed:
        groups.setdefault(shared, []).append(item)
    result = []
    for shared, item in keyed:
        if shared in groups:
            result.append(groups.pop(shared) if len(groups[shared]) >= at_least else [item])
    return result


def signature_rows(values: Mapping[str, Abstract]) -> list[SignatureRow]:
    texts = {value: str(value) for value in set(values.values())}  # the layers' caches mostly have one type

    def likeness(name: str) -> Hashable:
        return tuple(_DIGITS.split(name)[::2]), _unnumbered(texts[values[name]])

    rows = []
    for names in grouped(values, likeness, _MIN_FOLDED):
        first = values[names[0]]
        if len(names) == 1:
            rows.append(SignatureRow(names[0], names[0], first))
        else:
            same = all(texts[values[name]] == texts[first] for name in names)
            note = f"{len(names)} of them" if same else f"the first of {len(names)}, each with sizes of its own"
            rows.append(SignatureRow(_pattern(names), names[0], first, note, len(names)))
    return rows


def _pattern(names: Sequence[str]) -> str:
    pattern = ""
    for spellings in zip(*(_DIGITS.split(name) for name in names), strict=True):
        distinct = sorted(set(spellings), key=lambda digits: (len(digits), digits))
        if len(distinct) == 1:
            pattern += distinct[0]
        elif len(distinct[-1]) < 10 and int(distinct[-1]) - int(distinct[0]) == len(distinct) - 1:
            pattern += f"{{{distinct[0]}..{distinct[-1]}}}"
        else:
            shown = distinct if len(distinct) <= 4 else [*distinct[:2], "...", distinct[-1]]
            pattern += f"{{{','.join(shown)}}}"
    return pattern


def condition_groups(conditions: Iterable[Condition]) -> list[list[Condition]]:
    """Conditions that say the same of numbered sizes, such as each layer's cache."""
    return grouped(conditions, lambda each: (_unnumbered(each.main_case), each.when), _MIN_FOLDED)


def unchecked_groups(entries: Iterable[Unchecked]) -> list[list[Unchecked]]:
    """The nodes that need the same of the data."""
    return grouped(entries, lambda each: (each.op, _unnumbered(each.needs)))


def silenced_groups(entries: Iterable[Silenced]) -> list[list[Silenced]]:
    """The findings of one code that one silence has set aside."""
    return grouped(entries, lambda each: (each.finding.code, each.finding.severity, each.by))


def culprit_groups(symptoms: Iterable[Diagnostic]) -> list[list[Diagnostic]]:
    """Of the findings of one cause, those whose culprits differ in the numbers in their names only."""
    return grouped(symptoms, lambda each: _unnumbered(each.culprit or ""))


def finding_groups(diagnostics: Iterable[Diagnostic]) -> list[list[Diagnostic]]:
    """One list for each fault, with its repeats and its other symptoms. Errors come first."""

    def evidence(label: Label) -> Hashable:
        return _unnumbered(str(label.abstract)), _stem(label.chain[-1].value) if label.chain else None

    def likeness(each: Diagnostic) -> Hashable:
        if each.cause is not None:
            return each.severity, each.cause
        labels = tuple(map(evidence, each.labels))
        return each.code, each.severity, each.op, _unnumbered(each.message), each.location, labels

    return sorted(grouped(diagnostics, likeness), key=lambda group: list(Severity).index(group[0].severity))
