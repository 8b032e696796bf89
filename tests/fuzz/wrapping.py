"""Other forms of a case that compute the same: with its calls inlined, or with some of its nodes in a region."""

import attrs
import numpy as np
from onnx import helper, numpy_helper

import primcheck as pc
from primcheck.abstract import AbstractOptional, AbstractSequence, unknown_dtype

from .inlining import copy_names, inlined, renamed
from .models import LOCAL, called, declared, graph_of, opsets, reads

_CONSTANTS = {"zero": np.array(0), "one": np.array(1), "six": np.array(6.0, np.float32), "yes": np.array(True)}
_FIRST_FROM_AN_IF = {AbstractSequence: 13, AbstractOptional: 16}  # opsets


@attrs.frozen
class _Cut:
    """A run of nodes that goes into a region, with the nodes before it and after it."""

    case: object
    before: list
    inside: list
    after: list

    @property
    def outputs(self):
        return [name for node in self.inside for name in node.output if name]

    @property
    def captured(self):
        made = copy_names(self.inside, "")
        return list(dict.fromkeys(name for node in self.inside for name in reads(node) if name not in made))

    def body(self, label, inputs=()):
        """The nodes under new names, and the new name of each value."""
        names = copy_names(self.inside, label) | {name: f"{name}__{label}" for name in inputs}
        return [renamed(node, names) for node in self.inside], names

    def around(self, nodes, **functions):
        case = self.case
        return attrs.evolve(
            case,
            nodes=[*self.before, *nodes, *self.after],
            constants=case.constants | _CONSTANTS,
            functions=case.functions | functions,
        )


def _cut(trial, form):
    """All the nodes, or those between two, so that values cross the region's boundary both ways."""
    nodes = trial.case.nodes
    start, stop = 0, len(nodes)
    if trial.chance(form).random() < 0.6:
        ends = sorted(range(len(nodes)), key=lambda index: trial.chance(form + nodes[index].output[0]).random())[:2]
        start, stop = min(ends), max(ends) + 1
    return _Cut(trial.case, nodes[:start], nodes[start:stop], nodes[stop:])


def _node(op, inputs, outputs, **attributes):
    return helper.make_node(op, inputs, outputs, **attributes)


def with_calls_inlined(trial):
    case = trial.case
    return case.keeping(inlined(case.nodes, case.functions)) if called(case.nodes, case.functions) else None


def in_a_function(trial):
    cut, constants = _cut(trial, "function"), trial.case.constants
    own = [name for name in cut.captured if name in constants and trial.chance(name).random() < 0.5]
    inputs = [name for name in cut.captured if name not in own]
    nodes = [_node("Constant", [], [name], value=numpy_helper.from_array(constants[name])) for name in own]
    body, names = cut.body("called")
    results = [names[name] for name in cut.outputs]
    function = helper.make_function(LOCAL, "Wrapped", inputs, results, nodes + body, opsets(trial.case.opset))
    return cut.around([_node("Wrapped", inputs, cut.outputs, domain=LOCAL)], Wrapped=function)


def in_a_loop(trial):
    """Tensors come out as slices, and so lose their first axis afterwards. Some go in as carried values."""
    cut, values = _cut(trial, "loop"), trial.report.values

    def is_tensor(name):
        return isinstance(values.get(name), pc.AbstractTensor) and values[name].dtype is not unknown_dtype

    outputs = list(filter(is_tensor, cut.outputs))
    if {name for node in cut.after for name in reads(node)}.intersection(cut.outputs).difference(outputs):
        cut = _Cut(cut.case, cut.before, cut.inside + cut.after, [])
        outputs = list(filter(is_tensor, cut.outputs))
    carried = [name for name in cut.captured if is_tensor(name) and trial.chance(name).random() < 0.3]
    if not outputs or (trial.case.opset < 11 and not carried):  # an old Loop must carry something
        return None
    body, names = cut.body("looped", carried)
    inputs = [declared("turn", "int64", []), declared("going", "bool", [])]
    inputs += [declared(names[name], values[name].dtype.numpy) for name in carried]
    kept = ["going", *(names[name] for name in carried)]
    body += [_node("Identity", [name], [f"{name}_kept"]) for name in kept]
    graph = graph_of(body, "once", inputs, [*(f"{name}_kept" for name in kept), *(names[name] for name in outputs)])
    results = [*(f"last_{name}" for name in carried), *(f"stacked_{name}" for name in outputs)]
    loop = _node("Loop", ["one", "yes", *carried], results, body=graph)
    return cut.around([loop, *(_node("Gather", [f"stacked_{name}", "zero"], [name]) for name in outputs)])


def in_a_branch(trial):
    """Both branches are the same. A constant, a size or the data chooses between them."""
    cut, first = _cut(trial, "branch"), next(iter(trial.case.inputs))
    first_opsets = (_FIRST_FROM_AN_IF.get(type(trial.report.values.get(name)), 0) for name in cut.outputs)
    if max(first_opsets, default=0) > trial.case.opset:
        return None
    as_floats = _node("Cast", [first], ["floats"], to=1)
    test = trial.chance("test").choice(
        [
            [_node("Identity", ["yes"], ["test"])],
            [_node("Size", [first], ["count"]), _node("Cast", ["count"], ["number"], to=1)],
            [as_floats, _node("ReduceSum", ["floats"], ["number"], keepdims=0)],
        ]
    )
    if len(test) > 1:
        test.append(_node("Less", ["number", "six"], ["test"]))
    branches = {}
    for label in ("then_branch", "else_branch"):
        body, names = cut.body(label)
        branches[label] = graph_of(body, label, [], [names[name] for name in cut.outputs])
    return cut.around([*test, _node("If", ["test"], cut.outputs, **branches)])


WRAPPINGS = {
    "in a function": in_a_function,
    "in a loop": in_a_loop,
    "in a branch": in_a_branch,
}
