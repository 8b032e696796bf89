"""An element condition is exact at both of its ends, and the data that a `when` names does fail."""

import re

import numpy as np

from primcheck.abstract import evaluate

from ..agreement import holds
from ..inlining import original
from ..trial import answer_of, answer_of_run

_WHEN = re.compile(r"(no|every) element of (\w+) is (\w+|-\d+)")
_TRUTHS = {"true": 1, "false": 0}


def faults(trial, runtime):
    report = trial.report
    if not report.element_conditions and all(each.when is None for each in report.conditions):
        return
    for sizes in trial.sizes:
        if answer_of(report, sizes).works and trial.is_small_at(sizes):
            for condition in report.element_conditions:
                yield from _faults_at_the_ends(trial, condition, sizes)
            for condition in report.conditions:
                if condition.when is not None:
                    yield from _faults_on_the_worst_data(trial, condition, sizes)


def _filled(trial, sizes, name, number):
    feeds = trial.case.feeds(sizes)
    return feeds | {name: np.full_like(feeds[name], number)}


def _faults_at_the_ends(trial, condition, sizes):
    low, high = evaluate(condition.min, sizes), evaluate(condition.max, sizes)
    dtype = trial.case.inputs[condition.input][0]
    least, most = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    for number in (each for each in (low - 1, low, high, high + 1) if least <= each <= most):
        trial.tally["ends of element conditions tried"] += 1
        feeds = _filled(trial, sizes, condition.input, number)
        claim, outcome = answer_of(trial.report, sizes, feeds), trial.run_on(feeds)
        detail = f"{condition}, filled with {number}"
        if claim.is_refuted_by(refusal := answer_of_run(outcome)):
            yield trial.fault("element condition is too wide", refusal.values[0], f"{detail}: {refusal.why}", sizes)
        if low > high and refusal.works is False and refusal.values[0] in map(original, condition.values):
            yield trial.fault("element condition allows nothing", refusal.values[0], detail, sizes)
        is_full = refusal.works and all(
            np.size(x) for x in (*outcome.values(), *feeds.values()) if not isinstance(x, list)
        )
        if is_full and not low <= number <= high:
            yield trial.fault("element condition is too narrow", condition.values[0], detail, sizes)


def _faults_on_the_worst_data(trial, condition, sizes):
    trial.tally["conditions tried on the data that they name"] += 1
    quantifier, name, text = _WHEN.fullmatch(condition.when).groups()
    number = (_TRUTHS[text] if text in _TRUTHS else int(text)) + (quantifier == "no")
    feeds = _filled(trial, sizes, name, number)
    answer, detail = answer_of_run(trial.run_on(feeds)), f"{condition} when {condition.when}"
    if answer.works and not holds(condition.predicate, sizes):
        yield trial.fault("needless condition on the worst data", condition.values[0], detail, sizes)
    if answer_of(trial.report, sizes, feeds).is_refuted_by(answer):
        yield trial.fault("the worst data fails", answer.values[0], f"{detail}: {answer.why}", sizes)
