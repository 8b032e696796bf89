"""Runs a case a node at a time in both the runtime and primcheck, to find the nodes on which they differ."""

import functools

import attrs
import numpy as np

import primcheck as pc

from .agreement import TOLERANCE, Sizes, same
from .inlining import inlined
from .models import RANDOM, attributes_of, copy_of, declared_as, model_of, reads

_READ_OPTIONALS = ("OptionalHasElement", "OptionalGetElement")


@attrs.frozen
class Step:
    # "refused" by primcheck alone, "failed" in the runtime alone, a different "shape" or "values",
    # or else "agreed" or "both failed".
    aspect: str
    node: object
    inputs: list  # None for one that is left out
    ours: object  # the outputs, or the diagnostic
    theirs: object  # the outputs, or the message
    runs_as: object  # given another form of the node, whether the runtime loads and runs it on these very operands

    @property
    def is_rounded(self):
        """Whether the two agree, but not to the last bit."""
        return self.aspect == "agreed" and self.op not in RANDOM and not same(self.ours, self.theirs)

    @property
    def op(self):
        return self.node.op_type

    @property
    def attributes(self):
        return attributes_of(self.node)


@attrs.define
class Stepper:
    case: object
    runtime: object
    steps: list = attrs.Factory(list)

    def run(self, nodes, values):
        """Adds the runtime's results to `values`, and returns False where it fails."""
        return all(self._step(node, values) for node in nodes)

    def _step(self, node, values):
        if node.op_type == "SequenceMap" and isinstance(items := values.get(node.input[0]), list) and not items:
            values |= {name: [] for name in node.output}  # an empty list does not show the dtype to declare
            return True
        known = len(self.steps)
        self._enter(node, values)
        rounds_inside = any(step.is_rounded for step in self.steps[known:])
        feeds = {name: values[name] for name in reads(node) if name in values and name not in self.case.constants}
        # Before opset 13, ONNX's own inference mistakes `sizes` of an unknown length for an empty one.
        inputs = [declared_as(name, value, fixed=node.op_type == "Resize") for name, value in feeds.items()]
        # An optional is fed as its content, which its readers take from opset 18.
        opset = max(self.case.opset, 18) if node.op_type in _READ_OPTIONALS else self.case.opset
        model = model_of([node], inputs, self.case.constants, opset, {})
        ((status, theirs),) = self.runtime.run(model, [feeds])
        if status == "rejected":  # in the graph, loading may not know the ranks, and then the kernel decides
            ((status, theirs),) = self.runtime.run(_without_ranks(model), [feeds])
        if status == "ran":
            values |= theirs
            theirs = list(theirs.values())
        ours = _our_outcome(model, feeds, theirs)
        aspect = _aspect(ours, theirs)
        if aspect == "values" and (node.op_type in RANDOM or rounds_inside):
            aspect = "agreed"
        runs_as = functools.partial(self._runs_on_constants, feeds)
        self.steps.append(Step(aspect, node, [values.get(name) for name in node.input], ours, theirs, runs_as))
        return status == "ran"

    def _runs_on_constants(self, feeds, node):
        """So loading knows all that it ever could of the operands."""
        arrays = {name: x for name, x in feeds.items() if isinstance(x, np.ndarray)}
        others = {name: x for name, x in feeds.items() if name not in arrays}
        inputs = [declared_as(name, x) for name, x in others.items()]
        model = model_of([node], inputs, self.case.constants | arrays, self.case.opset, {})
        return self.runtime.run(model, [others])[0].status == "ran"

    def _enter(self, node, values):
        """Step through the graphs that the node runs."""
        operands, options = [values.get(name) for name in node.input], attributes_of(node)

        def call(name, *arguments):
            graph = options[name]
            inner = values | {each.name: value for each, value in zip(graph.input, arguments, strict=True)}
            return [inner[each.name] for each in graph.output] if self.run(graph.node, inner) else None

        match node.op_type, operands:
            case "If", [test]:
                call("then_branch" if test.all() else "else_branch")
            case "SequenceMap", [list() as items, *others]:
                columns = [each if isinstance(each, list) else [each] * len(items) for each in others]
                all(call("body", *row) for row in zip(items, *columns, strict=False))
            case "Loop", [count, goes_on, *state] if count.size == 1:
                for turn in range(count.item()):
                    if not goes_on.all() or not (results := call("body", np.array(turn), goes_on, *state)):
                        break
                    goes_on, *state = results[: 1 + len(state)]
            case "Scan", [state, x]:
                rows = np.moveaxis(x, options["scan_input_axes"][0], 0)
                for row in rows[::-1] if options["scan_input_directions"][0] else rows:
                    if not (results := call("body", state, np.asarray(row))):
                        break
                    state = results[0]


def steps_of(case, sizes, runtime):
    stepper = Stepper(case, runtime)
    stepper.run(inlined(case.nodes, case.functions), case.constants | case.feeds(sizes))
    return stepper.steps


def after_rounding(steps):
    """The values that are computed from a result which the two round differently."""
    found = set()
    for step in steps:
        if step.is_rounded or not found.isdisjoint(reads(step.node)):
            found.update(filter(None, step.node.output))
    return found


def _without_ranks(model):
    copy = copy_of(model)
    for each in copy.graph.input:
        if each.type.HasField("tensor_type"):
            each.type.tensor_type.ClearField("shape")
    return copy


def _our_outcome(model, feeds, theirs):
    """The outputs, or the diagnostic. For an operator without a kernel, the rules stand in."""
    try:
        return [plain(each) for each in pc.run(model, feeds).values()]
    except pc.CheckError as error:
        if error.diagnostics[0].code != "no-kernel":
            return error.diagnostics[0]
    report = pc.check(model, inputs={name: x for name, x in feeds.items() if isinstance(x, np.ndarray)})
    if report.errors:
        return report.errors[0]
    inferred = list(report.outputs.values())
    if isinstance(theirs, list) and not any(map(Sizes({}).disagreement, inferred, theirs)):
        return theirs
    return [np.zeros(x.shape.static or ()) if isinstance(x, pc.AbstractTensor) else [] for x in inferred]


def plain(value):
    return [plain(item) for item in value] if isinstance(value, list) else np.asarray(value)


def _shapes(value):
    return [_shapes(item) for item in value] if isinstance(value, list) else value.shape


def _aspect(ours, theirs):
    if not isinstance(theirs, list):
        return "failed" if isinstance(ours, list) else "both failed"
    if not isinstance(ours, list):
        return "refused"
    if _shapes(ours) != _shapes(theirs):
        return "shape"
    return "agreed" if same(ours, theirs, tolerance=TOLERANCE) else "values"
