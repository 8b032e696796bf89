"""A contract of ranges and relations agrees with trying each size in it."""

import itertools
from typing import NamedTuple

import primcheck as pc

from ..agreement import all_hold
from ..generator import NAMES
from ..trial import Answer, answer_of, left_to_the_data, let_off
from .sizes import nearest_faults

_UNRANGED = range(13)  # the sizes that are tried for a name without a range
_MAX_CHECKED = 3  # points that get a check of their own; the symbolic report answers for the rest
_TIES = ("{0} == {1} + {2}", "{0} == {1}", "{0} == 2 * {1}", "{0} == {1} + 1", "{0} + {1} == 8", "{0} == {1} * {2}")
_BOUNDS = ("{0} <= 4", "{0} >= 3", "{0} <= {1}", "{0} % 2 == 0", "{0} + {1} <= 7", "2 <= {0} <= 5", "{0} != {1}")


class Relation(NamedTuple):
    text: str
    names: frozenset
    is_tie: bool

    def holds(self, sizes):
        return eval(self.text, {}, sizes)


class Terms(NamedTuple):
    ranges: dict
    relations: list

    def allow(self, sizes):
        in_ranges = all(sizes[name] in allowed for name, allowed in self.ranges.items())
        return in_ranges and all(relation.holds(sizes) for relation in self.relations)

    @property
    def assume(self):
        return [each.text for each in self.relations]

    @property
    def covered(self):
        """The sizes that it fixes, ranges or bounds, and those that are tied to them."""
        found = set(self.ranges).union(*(each.names for each in self.relations if not each.is_tie))
        for _ in NAMES:
            found = found.union(*(each.names for each in self.relations if each.names & found))
        return found

    @property
    def determined(self):
        """Those of which it leaves a finite choice. No assumption may narrow them."""
        found = set(self.ranges)
        for _ in NAMES:
            found = found.union(
                *(each.names for each in self.relations if each.is_tie and len(each.names - found) == 1)
            )
        return found

    def __str__(self):
        return f"dims={self.ranges}, assume={self.assume}"


def _terms(trial):
    chance, ranges, relations = trial.chance("contract"), {}, []
    for name in NAMES:
        home, step = trial.case.sizes[0][name], chance.choice((1, 1, 1, 2))
        low = chance.choice((0, 1, home, home, max(home - step, 0)))
        if chance.random() < 0.6:
            ranges[name] = range(low, low + step * chance.choice((0, 1, 2, 3)) + 1, step)
    for _ in range(chance.choice((0, 1, 1, 2))):
        form = chance.choice(chance.choice((_TIES, _BOUNDS)))
        text = form.format(*chance.sample(NAMES, len(NAMES)))
        relations.append(Relation(text, frozenset(NAMES).intersection(text), form in _TIES))
    return Terms(trial.own(ranges), [each for each in relations if each.names <= trial.report.symbols.keys()])


def faults(trial, runtime):
    terms, names = _terms(trial), list(trial.report.symbols)
    if not terms.ranges and not terms.relations:
        return
    ranged = [dict(zip(terms.ranges, each, strict=True)) for each in itertools.product(*terms.ranges.values())]
    others = trial.grid([name for name in names if name not in terms.ranges], _UNRANGED)
    points = list(filter(terms.allow, (some | rest for some in ranged for rest in others)))
    try:
        report = pc.check(trial.graph, dims=terms.ranges, assume=terms.assume)
    except ValueError as error:
        trial.tally["refused, since no sizes meet it"] += 1
        if points or "no sizes meet" not in str(error):
            yield trial.fault("contract refused", None, f"{terms}: {error}")
        return
    status = report.contract.status
    trial.tally[f"{status}, {'with' if terms.relations else 'without'} relations"] += 1
    if status == "holds":
        yield from _faults_if_held(trial, terms, report, points)
    elif status == "violated":
        yield from _faults_if_violated(trial, terms, report, points)
        yield from nearest_faults(trial, report.contract, assume=terms.assume, ranges=terms.ranges)


def _answers(trial, points, suspected):
    """The answer at each point. Those at which the symbolic report does not say `suspected` are checked last."""
    symbolic = [(answer_of(trial.report, sizes), sizes) for sizes in points]
    trial.chance("points").shuffle(symbolic)
    symbolic.sort(key=lambda pair: (pair[0].works is not suspected, pair[0].works is not None))
    for count, (answer, sizes) in enumerate(symbolic):
        trial.tally["sizes tried"] += 1
        yield answer_of(trial.with_shapes(sizes), sizes) if count < _MAX_CHECKED else answer, sizes


def _names_in(condition):
    return {symbol.name for symbol in condition.symbols}


def _faults_if_held(trial, terms, report, points):
    flags = trial.report.symbols.keys() & trial.case.inputs.keys()  # it covers each value of these
    covered, determined = terms.covered | flags, terms.determined | flags
    if not covered.isdisjoint(report.contract.uncovered):
        yield trial.fault("covered size is left out", None, f"{terms}: {report.contract.uncovered}")
    granted = [each for each in report.assumptions if not _names_in(each) <= determined]
    for condition in report.conditions:  # one on other sizes stays a condition, even if it mentions a flag
        if (sizes := _names_in(condition.predicate) - flags) and sizes.issubset(report.contract.uncovered):
            granted.append(condition.predicate)
    claim = Answer(True, left_to_the_data(report) + let_off(report))
    for answer, sizes in _answers(trial, [each for each in points if all_hold(granted, each)], suspected=False):
        # A check at fixed sizes may find the worst data for a node that the contract's report lists as unchecked.
        is_fragile = answer.fails_on_some_data and not report.unchecked
        if claim.is_refuted_by(answer) or is_fragile:
            yield trial.fault(
                "contract holds and a size fails", next(iter(answer.values), None), f"{terms}, at {sizes}: {answer.why}"
            )
            return


def _faults_if_violated(trial, terms, report, points):
    failing = dict(report.contract.counterexample or {})
    if failing.keys() == trial.report.symbols.keys():
        points = [failing]
        if not terms.allow(failing):
            yield trial.fault("counterexample is outside", None, f"{terms}: {failing}")
    # With some sizes left open, it claims that no choice of them works, but for empty ones.
    claimed = [
        sizes
        for sizes in points
        if failing.items() <= sizes.items() and all(size or name in failing for name, size in sizes.items())
    ]
    failures = report.errors or [each for each in report.diagnostics if each.code == "fails-on-some-data"]
    refusal = Answer(False, tuple(each.value for each in failures))
    for answer, sizes in _answers(trial, claimed, suspected=True):
        if answer.is_refuted_by(refusal) and not answer.fails_on_some_data:
            detail = f"{terms}: {sizes} works, but {failures[0].message}"
            yield trial.fault("counterexample works", refusal.values[0], detail)
            return
