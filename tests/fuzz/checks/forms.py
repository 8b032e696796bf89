"""A graph has the same conditions inlined, in a function, in a Loop of one turn and in an If, or is undecided."""

import itertools
import re

import primcheck as pc
from primcheck.abstract import evaluate, on_inputs_only, unknown_dtype

from ..data_flow import DataFlow
from ..inlining import original
from ..trial import answer_of
from ..wrapping import WRAPPINGS, with_calls_inlined
from .reports import faults_in

_GRID = (0, 1, 2, 3, 4, 6, 9)  # for each size; the conditions are compared at all their combinations


def faults(trial, runtime):
    grid = [trial.case.sizes[0] | each for each in trial.grid(list(trial.report.symbols), _GRID)]
    plain = [(sizes, answer_of(trial.report, sizes)) for sizes in (*trial.case.sizes, *grid)]
    for form, case in _forms(trial):
        report = pc.check(case.model())
        is_lost = report.verdict == "undecided" and trial.report.verdict != "undecided"
        trial.tally[f"{form}, which made it undecided" if is_lost else form] += 1
        found = itertools.chain(
            faults_in(trial, report, DataFlow(case)),
            _differing_conditions(trial, report, plain),
            _differing_values(trial, report),
        )
        for fault in itertools.islice(found, 1):
            yield fault._replace(aspect=f"{fault.aspect} {form}", detail=f"{fault.detail}\n{case.as_text()}\nfor")


def _forms(trial):
    """One wrapping, since the same time finds more on another graph than on another form of this one."""
    if case := with_calls_inlined(trial):
        yield "with its calls inlined", case
    for form in trial.chance("form").sample(list(WRAPPINGS), len(WRAPPINGS)):
        if case := WRAPPINGS[form](trial):
            yield form, case
            return


def _differing_conditions(trial, report, plain):
    for sizes, answer in plain:
        other = answer_of(report, sizes)
        if answer.is_refuted_by(_with_earlier_nodes(other, report)):
            yield trial.fault("fails only", other.values[0], f"at {sizes}: {other.why}")
        if other.is_refuted_by(_with_earlier_nodes(answer, trial.report)):
            yield trial.fault("passes only", answer.values[0], f"at {sizes}: {answer.why}")


def _with_earlier_nodes(answer, report):
    """A condition may say that no data gives a node the size it needs. One that limits that size may fail first."""
    if answer.works is not False:
        return answer
    nodes, limiting = set(answer.values), {}
    for entry in report.unchecked:
        for size in re.findall(r"\bn\d+\b", entry.needs):
            limiting.setdefault(size, []).append(original(entry.value))
            if original(entry.value) in answer.values:
                nodes.update(limiting[size])
    return answer._replace(values=tuple(nodes))


def _differing_values(trial, report):
    working = [
        each for each in trial.case.sizes if answer_of(trial.report, each).works and answer_of(report, each).works
    ]
    for name in sorted(trial.report.values.keys() & report.values.keys()) if working else ():
        ours, theirs = trial.report.values[name], report.values[name]
        if not isinstance(ours, pc.AbstractTensor) or not isinstance(theirs, pc.AbstractTensor) or ours == theirs:
            continue
        for sizes in working:
            if _contradict(ours, theirs, sizes):
                detail = f"at {sizes}: {name} is {theirs} {theirs.elements}, not {ours} {ours.elements}"
                yield trial.fault("another value", name, detail)


def _contradict(a, b, sizes):
    if unknown_dtype not in (a.dtype, b.dtype) and a.dtype is not b.dtype:
        return True
    if a.rank is None or b.rank is None:
        return False
    pairs = list(zip(a.shape, b.shape, strict=False))
    if not a.dtype.is_float:
        pairs += zip(a.elements or (), b.elements or (), strict=False)
    known = (pair for pair in pairs if all(each is not None and on_inputs_only(each) for each in pair))
    return a.rank != b.rank or any(evaluate(first, sizes) != evaluate(second, sizes) for first, second in known)
