"""The symbolic report, the report at fixed sizes and `pc.run` are true of what ONNX Runtime does."""

import re

import attrs
import numpy as np

from ..agreement import TOLERANCE, Sizes, all_hold, is_met, same
from ..departures import BUFFER_OF_ANOTHER_SHAPE, ROUNDING, departure_at, departure_in_message, departure_on_loading
from ..inlining import original
from ..models import reads, walk
from ..stepping import after_rounding, plain, steps_of
from ..trial import Fault, answer_of, shown

_AT_UNCHECKED = "failed at a node that the report leaves to the data"
_NODE_IN_MESSAGE = re.compile(r"(?:Name:'|Node \(|node \(|Node:|node name: |node: )\w*?(v\d+)")


def faults(trial, runtime, excuses=None):
    """`excuses` names the departures that may explain a fault; by default, all."""
    for sizes, (status, result) in outcomes_of(trial, runtime):
        trial.tally[status] += 1
        if status != "mute":
            yield from _Run(trial, runtime, sizes, status, result, excuses).faults()


def outcomes_of(trial, runtime):
    if "outcomes" not in trial.memo:
        feeds = [trial.case.feeds(sizes) for sizes in trial.sizes]
        trial.memo["outcomes"] = list(zip(trial.sizes, runtime.run(trial.model, feeds), strict=True))
    return trial.memo["outcomes"]


@attrs.frozen
class _Run:
    trial: object
    runtime: object
    sizes: dict
    status: str
    result: object  # the outputs, or the message
    excuses: object

    @property
    def feeds(self):
        return self.trial.case.feeds(self.sizes)

    def faults(self):
        trial, fault = self.trial, None
        is_fixed = self.sizes in trial.fixed_sizes
        for report in [trial.report, trial.with_dims(self.sizes)] if is_fixed else [trial.report]:
            if not all_hold(report.assumptions, self.sizes):
                trial.tally["outside the symbolic report's assumptions"] += 1
            elif fault := self._after_success(report) if self.status == "ran" else self._after_failure(report):
                break
        if fault is None and is_fixed and self.status == "ran" and not trial.is_random and not trial.target:
            fault = self._after_own_run()
        if fault is not None and (fault := self._unless_excused(fault, report)):
            yield fault._replace(sizes=trial.case.sizes[0] | self.sizes)

    def _after_success(self, report):
        trial, answer = self.trial, answer_of(report, self.sizes)
        if answer.works is False:
            return trial.fault("false alarm" if report.errors else "needless condition", answer.values[0], answer.why)
        # An element condition asks nothing where the node's operand is empty, even if the input is not.
        if all(np.size(x) for x in self.result.values() if not isinstance(x, list)):
            for condition in report.element_conditions:
                if not is_met(condition, self.feeds, self.sizes):
                    return trial.fault("needless element condition", condition.values[0], str(condition))
        known = Sizes(self.sizes)
        for name, actual in self.result.items():
            inferred = report.values[name]
            if aspect := known.disagreement(inferred, actual):
                contents = [getattr(inferred, part, None) for part in ("elements", "spans", "extent")]
                claim = f"{inferred} {next(filter(None, contents), '')}"
                return trial.fault(aspect, name, f"{name} is {shown(actual)}, not {claim}")
        trial.tally["values compared"] += len(self.result)
        return None

    def _after_own_run(self):
        """Once rounding has parted two results, what is computed from them is not compared."""
        trial, ours = self.trial, self.trial.own_run(self.sizes)
        if ours is None:
            return None
        if not isinstance(ours, dict):
            return trial.fault("refused run", ours.value, ours.message)
        trial.tally["through pc.run too"] += 1
        inexact = set()
        for name, actual in self.result.items():
            if inexact and not inexact.isdisjoint(reads(trial.nodes[name])):
                inexact.add(name)
            elif not same(ours[name], actual):
                inexact.add(name)
                if not same(ours[name], actual, tolerance=TOLERANCE):
                    return trial.fault("result", name, f"{name} is {shown(actual)}, not {shown(ours[name])}")
        return None

    def _after_failure(self, report):
        claim = answer_of(report, self.sizes, self.feeds)
        if not claim.works:
            return None
        name = (_NODE_IN_MESSAGE.findall(self.result) or [None])[-1]
        if self.status == "failed" and not set(self._culprits(name)).isdisjoint(claim.values):
            return self._excused(_AT_UNCHECKED)
        return self.trial.fault("missed failure", name, shown(self.result))

    def _culprits(self, name):
        """The runtime expands a loss into nodes without names, so its message names only the node around them."""
        if name not in self.trial.nodes or "Name:''" not in self.result:
            return [name]
        return [name, *(node.output[0] for node in walk([self.trial.nodes[name]]) if node.op_type.endswith("Loss"))]

    def _unless_excused(self, fault, report):
        """A fault is excused only if some node, on the operands that it really gets, shows a known departure."""
        if excuse := departure_in_message(fault.detail) if self.status != "ran" else None:
            return self._departed(excuse, fault)
        try:
            steps = steps_of(self.trial.case, self.sizes, self.runtime)
        except MemoryError:
            return fault if self.status == "ran" else self._departed("more-than-memory", fault)
        if self.status == "rejected" and (excuse := departure_on_loading(self.result, self.trial.inner_values, steps)):
            return self._departed(excuse, fault)
        passed = ("agreed",) if fault.aspect in ("result", "element", "bounds") else ("agreed", "values")
        first = next((step for step in steps if step.aspect not in passed), None)
        suspects = [first] if first else []
        if first and first.aspect == "both failed" and self.status == "ran":  # as when it reads past an operand
            suspects = [attrs.evolve(first, aspect="erratic")]
        if first is None and fault.aspect == "shape":  # inference may know a shape that neither run could
            suspects = [attrs.evolve(step, aspect="shape") for step in steps if fault.value in step.node.output]
        if first is None and fault.aspect == "refused run":  # each node runs, but `pc.run` gave it other elements
            suspects = [step for step in steps if step.aspect == "values"]
        if excuse := next(filter(None, map(departure_at, suspects)), None):
            return self._departed(excuse, fault)
        if first is None and self.status == "failed" and BUFFER_OF_ANOTHER_SHAPE in self.result:
            return self._departed("mistaken-shape", fault)  # each node runs alone, so loading gave it that shape
        if first is None:
            return self._departed(ROUNDING, fault) if self._is_from_rounding(fault, report, steps) else fault
        if first.aspect == "both failed":  # the runtime may name a later node, since it runs them in its own order
            claim = answer_of(report, self.sizes, self.feeds)
            is_listed = self.status != "ran" and original(first.node.output[0]) in claim.values
            return self._excused(_AT_UNCHECKED) if is_listed else fault
        detail = f"on {shown(first.inputs)}\nours: {shown(first.ours)}\ntheirs: {shown(first.theirs)}"
        return Fault(f"{first.aspect} alone", first.op, f"{detail}\nso {fault.kind}: {fault.detail}")

    def _is_from_rounding(self, fault, report, steps):
        """Only elements are excused so, and only if they are true of `pc.run`. A shape or a verdict never is."""
        if fault.aspect not in ("result", "element", "refused run") or fault.value not in after_rounding(steps):
            return False
        if fault.aspect == "refused run":  # the reports were true, and an index fell on the other side of its bound
            return True
        ours = self.trial.own_run(self.sizes)
        return isinstance(ours, dict) and not Sizes(self.sizes).disagreement(
            report.values[fault.value], plain(ours[fault.value])
        )

    def _departed(self, name, fault):
        is_left_to_the_data = fault.value is not None and original(fault.value) in self._unchecked_outputs()
        if self.excuses is None or name in self.excuses or is_left_to_the_data:
            return self._excused(f"departure {name}")
        return fault._replace(aspect=f"{fault.aspect} by {name}")

    def _unchecked_outputs(self):
        nodes = (self.trial.nodes.get(original(each.value)) for each in self.trial.report.unchecked)
        return {original(name) for node in nodes if node is not None for name in node.output}

    def _excused(self, why):
        self.trial.tally[why] += 1
