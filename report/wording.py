"""The phrases that every form of a report shares."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

import attrs

from ..abstract import Predicate, SymbolKind, dims_in
from ..checks import CODES, Diagnostic, Label, Location, Origin, Severity
from ..formats.io.files import display_name
from ..graph.verdict.conclusion import Condition, Unchecked, Verdict
from ..graph.verdict.contract import ContractResult, sizes_text
from ..graph.verdict.limits import can_be_broken
from ..graph.verdict.result import Result
from .grouping import culprit_groups, grouped, silenced_groups
from .layout import printable
from .places import portable

_LONGEST_FORMULA = 240
_MAX_CULPRITS = 12
_LONGEST_LIST = 160  # in characters, of the nodes at which one culprit shows
IN_JSON = "(in full with --format json)"
UNCHECKED = "unchecked, since the data decides"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Sequence[str], limit: int = 3) -> str:
    """`a, b, c and 29 more`."""
    if len(items) > limit + 1:
        return f"{', '.join(items[:limit])} and {len(items) - limit:,} more"
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def shortened(text: str) -> str:
    """The start of a formula that nobody would read to its end. JSON has it whole."""
    return text if len(text) <= _LONGEST_FORMULA else f"{text[:_LONGEST_FORMULA].rpartition(' ')[0]} ..."


def bytes_text(count: int) -> str:
    for unit, size in (("TB", 10**12), ("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if count >= size:
            return f"{count / size:,.1f} {unit}"
    return counted(count, "byte")


def title(report: Result) -> str:
    """What to call the model; empty if it came from no file."""
    return display_name(report.path) if report.path else ""


def meaning(report: Result) -> str:
    """What the verdict says of this model, and in which runtime."""
    return f"{_meaning(report)} in {report.target}" if report.target else _meaning(report)


def _meaning(report: Result) -> str:
    contract = report.contract if report.contract and report.contract.size_status else None
    unmet = [each for each in (report.contract.expected if report.contract else ()) if each.status == "violated"]
    match report.verdict:
        case verdict if verdict is not Verdict.INVALID and contract and contract.size_status == "violated":
            return "fails at some of the given sizes" if contract.counterexample else "fails on some data"
        case _ if unmet:
            return f"gives {counted(len(unmet), 'output')} of another type than expected"
        case Verdict.VALID if contract is not None:
            return "works at the given sizes"
        case Verdict.VALID if report.analysis is not None and report.analysis.setting.stated:
            return "works for the input sizes that it assumes"
        case Verdict.VALID:
            return "works for all input sizes" if report.symbols else "works at its fixed input sizes"
        case Verdict.CONDITIONAL:
            count = len(report.conditions)
            return (
                f"works for the input sizes that meet {counted(count, 'condition')}"
                if count
                else "works for some sizes"
            )
        case Verdict.INVALID if contract is not None:
            return "fails at the given sizes"
        case Verdict.INVALID:
            return "fails at every input size" if report.symbols else "cannot run"
        case Verdict.UNDECIDED:
            return "could not be proved to work, or to fail"
    return "could not be checked"


def tally(groups: Iterable[Sequence[Diagnostic]]) -> str:
    """`2 errors, 1 warning`, counting a repeated fault once."""
    counts = Counter(group[0].severity for group in groups)
    return ", ".join(counted(counts[severity], severity) for severity in Severity if counts[severity])


def silenced_lines(report: Result) -> list[str]:
    """`warning[declared-shape] at /head, silenced by pyproject.toml`, for each code and silence."""
    lines = []
    for group in silenced_groups(report.silenced):
        first, by = group[0].finding, group[0].by
        names = dict.fromkeys(node_name(each.finding.node, each.finding.op, each.finding.value) for each in group)
        at = f" at {where}" if (where := listed(list(filter(None, names)))) else ""
        reason = f" ({by.reason})" if by.reason else ""
        lines.append(f"{first.severity}[{first.code}]{at}, silenced by {by}{reason}")
    return lines


def contract_text(contract: ContractResult) -> str:
    """What follows the contract's status."""
    text = f"for {', '.join(contract.terms)}"
    if contract.uncovered:
        text += f", where {listed(contract.uncovered)} {'meet' if contract.uncovered[1:] else 'meets'} the conditions"
    failing = sizes_text(contract.counterexample or {})
    return text if set(failing.split(", ")) <= {"", *contract.terms} else f"{text}; it fails at {failing}"


def node_name(node: str | None, op: str | None, value: str | None) -> str:
    """A node by its name, or else by what it makes."""
    if node:
        return node
    return " ".join(filter(None, (op, value and f"`{value}`")))


def located(text: str, location: Location | None) -> str:
    return f"{text} ({source_line(location)})" if location else text


def source_line(location: Location | None) -> str:
    return str(attrs.evolve(location, file=portable(location.file))) if location else ""


def place(diagnostic: Diagnostic) -> str:
    """The node or value that a finding is about; empty if it is about the whole model."""
    name = node_name(diagnostic.node, diagnostic.op, diagnostic.value)
    return name and f"{'node' if diagnostic.node or diagnostic.op else 'value'} {name}"


def advice(diagnostic: Diagnostic) -> str:
    """What to do: the finding's own help, or else the usual remedy for its code."""
    if diagnostic.help or diagnostic.code == "unreadable":  # whose message holds its remedy
        return diagnostic.help or ""
    remedy = CODES[diagnostic.code].remedy
    return remedy[0].lower() + remedy[1:].removesuffix(".")


def repeats(group: Sequence[Diagnostic]) -> str:
    """Where else a fault occurs; empty if nowhere."""
    if len(group) == 1:
        return ""
    if _are_symptoms(group):
        is_said = group[0].message.startswith(str(group[0].cause))
        return f"{len(group):,} findings have " + ("this cause:" if is_said else f"one cause, that {group[0].cause}:")
    # At the same node, only the value tells a repeat from the first.
    others = (node_name(None if each.node == group[0].node else each.node, None, each.value) for each in group[1:])
    names = list(filter(None, dict.fromkeys(others)))
    times = "twice" if len(group) == 2 else f"{len(group):,} times"
    return f"this occurs {times}" + (f"; also at {listed(names)}" if names else "")


def _are_symptoms(group: Sequence[Diagnostic]) -> bool:
    """Whether they are different findings with one cause, rather than one that recurs."""
    return group[0].cause is not None and len({(each.code, each.op, each.culprit) for each in group}) > 1


def culprits(group: Sequence[Diagnostic]) -> list[str]:
    """What there is to mend, each with the nodes at which it shows; empty if the first finding says it all."""
    kinds = culprit_groups(group) if _are_symptoms(group) else []
    lines = []
    for kind in kinds[:_MAX_CULPRITS]:
        others = len({each.culprit for each in kind}) - 1
        like = f" (and {others:,} more like it)" if others else ""
        names = list(dict.fromkeys(node_name(each.node, None, each.value) for each in kind))
        lines.append(located(f"{kind[0].culprit}{like}, at {listed(names, _how_many_fit(names))}", kind[0].location))
    if left_out := sum(map(len, kinds[_MAX_CULPRITS:])):
        lines.append(f"and {counted(left_out, 'more finding')} {IN_JSON}")
    return lines


def _how_many_fit(names: Sequence[str]) -> int:
    return max(2, sum(length <= _LONGEST_LIST for length in itertools.accumulate(len(name) + 2 for name in names)))


def step(origin: Origin) -> str:
    """`28, from /down/MaxPool`."""
    source = (
        node_name(origin.node, origin.op, origin.value) if origin.kind == "node" else f"{origin.kind} `{origin.value}`"
    )
    return f"{origin.text}, from {source}" if origin.text else f"from {source}"


def steps(chain: Sequence[Origin]) -> list[tuple[str, Location | None]]:
    """Each step of a chain, with its source line unless the step before has the same."""
    before = [None, *(origin.location for origin in chain)]
    return [
        (step(each), None if each.location == last else each.location)
        for each, last in zip(chain, before, strict=False)
    ]


def reasons(condition: Condition, limit: int = 2) -> list[tuple[str, Location | None]]:
    """The first requirements behind a condition, each with the nodes that state it and the first one's line."""
    groups = grouped(condition.imposed_by, lambda each: each.message)
    found: list[tuple[str, Location | None]] = []
    for group in groups[:limit]:
        names = list(dict.fromkeys(node_name(each.node, each.op, each.value) for each in group))
        others = sum(map(len, groups[limit:])) if len(found) == limit - 1 else 0
        also = f"; also {counted(others, 'other node')}" if others else ""
        found.append((f"{shortened(group[0].message)}, at {listed(names, 2)}{also}", group[0].location))
    return found


def when_text(condition: Condition) -> str:
    """What follows a condition that binds only some data; empty for any other."""
    if condition.when is None:
        return ""
    is_unpadded = condition.when.startswith("no element") or (
        "mask" in condition.when and condition.when.endswith((" 1", "true"))
    )
    return f" when no token is padding ({condition.when})" if is_unpadded else f" when {condition.when}"


def ranges_text(report: Result) -> str:
    """`input_ids in -30522..30521, token_type_ids in -2..1`."""
    return listed([shortened(str(each)) for each in report.element_conditions], 6)


def unchecked_text(group: Sequence[Unchecked]) -> str:
    """`Gather needs indices that fit axis 0, of size 128, at embed`."""
    names = list(dict.fromkeys(node_name(each.node, None, each.value) for each in group))
    return f"{group[0].op} needs {shortened(group[0].needs)}, at {listed(names, 2)}"


def assumptions_text(report: Result) -> str:
    return listed_assumptions(report.assumptions, report.analysis.setting.stated if report.analysis else [])


def listed_assumptions(assumptions: Iterable[Predicate], stated: Sequence[Predicate] = ()) -> str:
    """`batch >= 1, seq >= 1`. A bound that many sizes share is stated once."""
    shown = (each for each in assumptions if each in stated or can_be_broken(each))
    split = [text.partition(" ") for text in map(str, shown)]
    phrases = []
    for group in grouped(split, lambda parts: parts[2] if parts[0].isidentifier() else parts, at_least=5):
        names = [name for name, _, _ in group]
        phrases.append(f"each of ({listed(names, 6)}) {group[0][2]}" if names[1:] else shortened("".join(group[0])))
    return ", ".join(phrases) if len(phrases) <= 8 else listed(phrases, 7)


def legend(report: Result) -> str:
    """What the signature's names stand for, where the file does not have them."""
    renamed = [f"{name} is {declared}" for name, declared in report.symbols.items() if name != declared]
    sizes = (each for value in report.outputs.values() for dim in dims_in(value) for each in dim.symbols)
    from_data = sorted({each.name for each in sizes if each.kind is SymbolKind.DATA}, key=lambda n: (len(n), n))
    verb = "depends" if len(from_data) == 1 else "depend"
    said = f"{listed(from_data)} {verb} on the data" if from_data else ""
    return "; ".join(filter(None, (listed(renamed, 5), said)))


def label_name(label: Label) -> str:
    """Empty if the input has no name but its position."""
    return "" if label.name == f"input {label.input}" else label.name


def in_full(group: Sequence[Diagnostic]) -> str:
    """A finding as plain lines, for tools that supply the frame themselves."""
    first = group[0]
    lines = [first.message]
    if where := place(first):
        lines.append(located(f"at {where}", first.location))
    for label in first.labels:
        about = " ".join(filter(None, (f"input {label.input}", label_name(label), str(label.abstract or ""))))
        lines.append(f"{about}: {' <- '.join(map(step, label.chain))}" if label.chain else about)
    lines += [repeats(group), *culprits(group)] if len(group) > 1 else []
    lines += [f"help: {advice(first)}"] if advice(first) else []
    return "\n".join(map(printable, lines))
