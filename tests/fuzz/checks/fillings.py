"""A model that fails whatever its inputs hold does not pass, unless it fails at a node that is listed as unchecked."""

import numpy as np

from ..trial import answer_of, answer_of_run

_SIZES_TRIED = 2


def faults(trial, runtime):
    passed = [sizes for sizes in trial.sizes if answer_of(trial.report, sizes).works]
    trial.tally["sizes that the report passes"] += len(passed)
    failing = [sizes for sizes in passed if answer_of_run(trial.own_run(sizes)).works is False]
    for sizes in failing[:_SIZES_TRIED]:
        trial.tally["sizes that fail on the usual data, and were filled in other ways"] += 1
        refusals = _refusals(trial, sizes)
        for feeds, refusal in refusals:
            if answer_of(trial.report, sizes, feeds).is_refuted_by(refusal) or not any(
                map(trial.flow.can_break, refusal.values)
            ):
                yield trial.fault("passes what no data can run", refusal.values[0], refusal.why, sizes)
                return
        if refusals:
            trial.tally["sizes that fail for every filling, at a node that is listed and that data reaches"] += 1


def _refusals(trial, sizes):
    """Each filling, and how it fails; nothing if one does not."""
    refusals = []
    for feeds in _fillings(trial, sizes):
        answer = answer_of_run(trial.run_on(feeds))
        if answer.works is not False:
            return []
        refusals.append((feeds, answer))
    return refusals


def _fillings(trial, sizes):
    """Constants, distinct numbers, a few that are not 0, and numbers at random."""
    feeds, chance = trial.case.feeds(sizes), np.random.default_rng(trial.case.seed)
    free = {name: x for name, x in feeds.items() if name not in sizes}  # a flag keeps its value
    ways = [
        *(lambda count, number=number: np.full(count, number) for number in (0, 1, -1, 2, 3)),
        np.arange,
        *(lambda count, few=few: np.arange(count) < few for few in (1, 2, 3, 4, 6)),
        *(lambda count, high=high: chance.integers(-1, high, count) for high in (2, 2, 4, 8)),
    ]
    for way in ways:
        yield feeds | {name: way(x.size).reshape(x.shape).astype(x.dtype) for name, x in free.items()}
