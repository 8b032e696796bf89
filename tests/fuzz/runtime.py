"""ONNX Runtime behind a pipe, since some faulty models crash it."""

import pickle
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

CRASHED = "the runtime crashed"


class Outcome(NamedTuple):
    status: str  # "ran", "failed", "rejected" on loading, or "mute" if the runtime gave no answer
    result: dict | str  # the outputs by name, or the message


class Runtime:
    def __init__(self):
        self._process = None

    def run(self, model, runs):
        """The outcome of each of `runs`, which are feeds."""
        if self._process is None:
            command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            assert self._process.stdout.read(1), "the worker did not start; is onnxruntime installed?"
        outcomes = []
        try:
            pickle.dump((model.SerializeToString(), runs), self._process.stdin)
            self._process.stdin.flush()
            for _ in runs:
                outcomes.append(Outcome(*pickle.load(self._process.stdout)))
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
        return outcomes + [Outcome("mute", CRASHED)] * (len(runs) - len(outcomes))

    def close(self):
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None
