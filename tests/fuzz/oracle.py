"""Holds primcheck to its guarantee on one case."""

import re
import signal
import traceback
from collections import Counter
from contextlib import contextmanager
from typing import NamedTuple

import attrs
import numpy as np

import primcheck as pc

from .agreement import TOLERANCE, Sizes, holds, same
from .data_flow import DataFlow
from .departures import departure_at, departure_in_message
from .models import reads, walk
from .stepping import steps_of

_DATA_ASIDE = "runs: failed at a node that data can break"
_FEW_FLOATS = 16  # more are data
_MAX_SECONDS = 10
_NODE_IN_MESSAGE = re.compile(r"(?:Name:'|Node \(|node \(|Node:|node name: |node: )(v\d+)")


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


class Fault(NamedTuple):
    aspect: str
    op: str
    detail: str
    value: str | None = None
    sizes: dict | None = None

    @property
    def kind(self):
        """Faults of one kind mostly have one cause."""
        return f"{self.aspect} at {self.op}"


class Oracle:
    def __init__(self, case, runtime):
        self.case, self.runtime = case, runtime
        self.tally = Counter()
        self._nodes = {name: node for node in walk(case.nodes) for name in node.output}

    def faults(self):
        try:
            with _time_limit():
                return list(self._faults())
        except (Exception, _Stuck) as error:
            return [Fault("crash", type(error).__name__, traceback.format_exc(limit=-12))]

    def _faults(self):
        model = self.case.model()
        self.graph = pc.load(model)
        self.report = report = pc.check(self.graph)
        self.tally[f"verdict: {report.verdict}"] += 1
        yield from (Fault(d.code, d.op, d.message) for d in report.diagnostics if d.code == "internal-error")
        chosen = [sizes for sizes in self.case.sizes if all(holds(each, sizes) for each in report.assumptions)]
        self.tally["runs: outside the assumptions"] += len(self.case.sizes) - len(chosen)
        outcomes = self.runtime.run(model, [self.case.feeds(sizes) for sizes in chosen])
        executed = [sizes for sizes, outcome in zip(chosen, outcomes, strict=True) if outcome.status == "ran"][:2]
        for sizes, (status, result) in zip(chosen, outcomes, strict=True):
            self.tally[f"runs: {status}"] += 1
            if status == "ran":
                fault = self._after_success(sizes, result)
                fault = fault or (self._after_own_run(sizes, result) if sizes in executed else None)
            else:
                fault = None if status == "mute" else self._after_failure(sizes, result)
            if fault is not None and (fault := self._unless_excused(fault, sizes, status)):
                yield fault._replace(sizes=sizes)

    def _unless_excused(self, fault, sizes, status):
        """A fault is excused only if some node, on the operands that it really gets, shows a known departure."""
        if excuse := departure_in_message(fault.detail) if status != "ran" else None:
            return self._excused(f"departure: {excuse}")
        steps = steps_of(self.case, sizes, self.runtime)
        passed = ("agreed",) if fault.aspect in ("result", "element", "bounds") else ("agreed", "values")
        first = next((step for step in steps if step.aspect not in passed), None)
        # Loading may refuse a graph for a step on which the kernels agree.
        suspects = [first] if first else steps if status == "rejected" else []
        if first is None and fault.aspect == "shape":  # inference may know a shape that neither run could
            suspects = [attrs.evolve(step, aspect="shape") for step in steps if fault.value in step.node.output]
        if excuse := next(filter(None, map(departure_at, suspects)), None):
            return self._excused(f"departure: {excuse}")
        if first is None:
            return fault
        if first.aspect == "both failed":  # the runtime may name a later node, since it runs them in its own order
            is_data = status == "failed" and self._data_can_break(first.node)
            return self._excused(_DATA_ASIDE) if is_data else fault
        detail = f"on {_shown(first.inputs)}\nours: {_shown(first.ours)}\ntheirs: {_shown(first.theirs)}"
        return Fault(f"{first.aspect} alone", first.op, detail)

    def _data_can_break(self, node):
        floats = {
            name: x for name, x in self.report.values.items() if isinstance(x, pc.AbstractTensor) and x.dtype.is_float
        }
        sizes = {name: x.shape.size for name, x in floats.items() if x.rank is not None}
        bulk = [name for name, size in sizes.items() if not isinstance(size, int) or size > _FEW_FLOATS]
        return DataFlow(self.case, bulk).can_break(node)

    def _excused(self, why):
        self.tally[why] += 1

    def _fault(self, aspect, name, detail):
        return Fault(aspect, self._nodes[name].op_type if name in self._nodes else "the model", detail, name)

    def _broken_condition(self, sizes):
        return next((each for each in self.report.conditions if not holds(each.predicate, sizes)), None)

    def _after_success(self, sizes, results):
        for error in self.report.errors:
            return self._fault("false alarm", error.value, error.message)
        if broken := self._broken_condition(sizes):
            return self._fault("needless condition", broken.values[0], str(broken))
        known = Sizes(sizes)
        for name, actual in results.items():
            inferred = self.report.values[name]
            if aspect := known.disagreement(inferred, actual):
                elements = getattr(inferred, "elements", None) or getattr(inferred, "spans", None) or ""
                return self._fault(aspect, name, f"{name} is {_shown(actual)}, not {inferred} {elements}")
        self.tally["values compared"] += len(results)
        return None

    def _after_own_run(self, sizes, theirs):
        """Once rounding has parted two results, what is computed from them is not compared."""
        try:
            ours = pc.run(self.graph, self.case.feeds(sizes))
        except pc.CheckError as error:
            return self._fault("refused run", error.diagnostics[0].value, error.diagnostics[0].message)
        self.tally["runs: through pc.run too"] += 1
        inexact = set()
        for name, actual in theirs.items():
            if inexact and not inexact.isdisjoint(reads(self._nodes[name])):
                inexact.add(name)
            elif not same(ours[name], actual):
                inexact.add(name)
                if not same(ours[name], actual, tolerance=TOLERANCE):
                    return self._fault("result", name, f"{name} is {_shown(actual)}, not {_shown(ours[name])}")
        return None

    def _after_failure(self, sizes, message):
        if self.report.verdict not in ("valid", "conditional") or self._broken_condition(sizes):
            return None
        name = (_NODE_IN_MESSAGE.findall(message) or [None])[-1]
        if name is not None and self._data_can_break(self._nodes[name]):
            return self._excused(_DATA_ASIDE)
        return self._fault("missed failure", name, _shown(message))


def _shown(value):
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if not isinstance(value, np.ndarray | pc.Tensor):
        return " ".join(str(getattr(value, "message", value)).split())
    array = np.asarray(value)
    return f"{array.dtype}{list(array.shape)} {array.ravel()[:8].tolist()}"
