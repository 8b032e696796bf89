"""Holds primcheck to its guarantee on one case."""

import signal
import traceback
from collections import Counter
from contextlib import contextmanager

from .checks import CHECKS
from .trial import Fault, Trial

_MAX_SECONDS = 20


class _Stuck(BaseException):  # so that the checker cannot catch it
    """A case has taken far more processor time than any should."""


@contextmanager
def _time_limit():
    def interrupt(*_):
        raise _Stuck

    previous = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, _MAX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def judge(case, runtime, checks=tuple(CHECKS)):
    """The faults that these checks find, and counts of what they tried."""
    faults, tally, trial = [], Counter(), None
    for name in checks:
        try:
            with _time_limit():
                trial = trial or Trial(case)
                trial.tally = Counter()
                found = list(CHECKS[name](trial, runtime))
                tally.update({f"{name}: {what}": count for what, count in trial.tally.items()})
                tally[f"covered by {name}"] += trial.tally.total() > 0
        except (Exception, _Stuck) as error:
            place = traceback.extract_tb(error.__traceback__)[-1].name
            found = [Fault(type(error).__name__, place, traceback.format_exc(limit=-12))]
        faults += [fault._replace(check=name) for fault in found]
    return faults, tally
