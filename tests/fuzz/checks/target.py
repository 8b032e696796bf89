"""Under a target the report is true of the runtime. Only what no static check can see is an excuse."""

import onnxruntime

from ..departures import UNSEEN
from ..trial import Trial
from . import runs


def faults(trial, runtime):
    targeted = Trial(trial.case, f"onnxruntime=={onnxruntime.__version__}")
    targeted.tally, targeted.memo["outcomes"] = trial.tally, runs.outcomes_of(trial, runtime)
    trial.tally[f"verdict {targeted.report.verdict}"] += 1
    yield from runs.faults(targeted, runtime, UNSEEN)
