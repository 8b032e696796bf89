"""If, Loop, Scan and SequenceMap, with conditions on sizes or on data."""

import numpy as np
import onnx
from onnx import helper

from ..builder import Unfit, Value
from ..models import declared, graph_of
from .registry import NESTABLE, make_move, move
from .sequences import any_sequence, make_sequence
from .sizes import comparison


def _improvise(inner, most=1):
    for _ in range(inner.between(0, most)):
        if make_move(inner, NESTABLE) and inner.settle() != "ran":
            inner.pending = []


def body_of(inner, inputs, outputs):
    names = [inner.node("Identity", each).name if isinstance(each, Value) else each for each in outputs]
    return graph_of([*inner.nodes, *inner.pending], inner.name("g"), inputs, names)


def any_test(b):
    flag = next((each for each in b.inputs if each.name == "flag"), None)
    if flag is not None and b.maybe(0.6):
        return flag if flag.dtype == bool else b.node(b.one_of("Equal", "Greater"), flag, b.between(0, 1))
    if b.maybe(0.75):
        return comparison(b)
    return b.node("Greater", b.node("ReduceSum", b.floats(), keepdims=0), 1.0)


@move(3, nestable=True)
def branch(b):
    like, graphs = b.tensor(), []
    is_size = b.maybe(0.3)
    for _ in range(2):
        inner = b.inner()
        _improvise(inner, 2)
        result = inner.any_size() if is_size else inner.tensor(like.rank, like.rank, like.dtype)
        graphs.append(body_of(inner, [], [result]))
    b.node("If", any_test(b), then_branch=graphs[0], else_branch=graphs[1])


def _next_state(inner, state):
    """The carried value after one turn: it stays, grows, shrinks, or is replaced."""
    axis = inner.axis(state.rank)
    match inner.between(0, 6):
        case 0:
            return inner.node("Concat", state, state, axis=axis)
        case 1:
            row = inner.node("Slice", state, starts=[0], ends=[1], axes=[axis])
            return inner.node("Concat", state, row, axis=axis)
        case 2:
            return inner.node("Slice", state, starts=[1], ends=[2**63 - 1], axes=[axis])
        case 3:
            sizes = [inner.size(2) if a == axis % state.rank else state.shape[a] for a in range(state.rank)]
            return inner.node("Concat", state, inner.shaped(sizes, state.dtype), axis=axis)
        case 4 if state.dtype == "int64":
            return inner.node(inner.one_of("Add", "Add", "Sub", "Mul"), state, inner.size(inner.between(1, 2)))
        case 5:
            return inner.node("Transpose", state)
    return inner.tensor(state.rank, state.rank, state.dtype)


def trip_count(b):
    return b.scalar(b.node("Min", b.size(b.between(1, 3)), [4], gives=[0]) if b.opset >= 12 else b.constant([3]))


@move(3, nestable=True)
def loop(b):
    start = b.any_size() if b.maybe(0.3) else b.tensor(1, 3)
    turn, going, state = Value(b.name(), np.array(0)), b.name(), Value(b.name(), start.array)
    inner = b.inner(turn, state)
    inner.node("Unsqueeze", turn, axes=[0])
    inner.settle()
    count = inner.values[-1]
    _improvise(inner, 2)
    goes_on = Value(going)
    if b.maybe(0.35):
        goes_on = comparison(inner, count) if b.maybe(0.7) else any_test(inner)
        goes_on = inner.node("Reshape", goes_on, inner.constant([], "int64"))
    outputs = [goes_on, _next_state(inner, state), *([inner.tensor(0, 3)] if b.maybe() else [])]
    inputs = [declared(turn.name, "int64", []), declared(going, "bool", []), declared(state.name, start.dtype)]
    starts = b.node("Reshape", any_test(b), b.constant([], "int64")) if b.maybe(0.2) else b.constant(True)
    b.node("Loop", trip_count(b), starts, start, body=body_of(inner, inputs, outputs), outputs=len(outputs) - 1)


@move(0.7)
def collect(b):
    """The loop that appends to a list."""
    x = b.floats(1)
    turn, going, items = Value(b.name(), np.array(0)), Value(b.name()), Value(b.name())
    inner = b.inner(turn)
    if b.maybe():
        item = inner.node("Gather", x, turn, axis=b.axis(x.rank))
    else:
        item = inner.node("Slice", x, [0], inner.node("Add", turn, [1]))
    outputs = [going, inner.node("SequenceInsert", items, item).name]
    kind = helper.make_tensor_sequence_value_info(items.name, onnx.TensorProto.FLOAT, None)
    body = body_of(inner, [declared(turn.name, "int64", []), declared(going.name, "bool", []), kind], outputs)
    collected = b.node("Loop", trip_count(b), b.constant(True), b.node("SequenceEmpty"), body=body)
    b.node("ConcatFromSequence", collected, axis=0, new_axis=b.between(0, 1))


@move(1)
def scan(b):
    x, start = b.tensor(1, 3), b.tensor(1, 2)
    axis = b.axis(x.rank)
    if not x.shape[axis]:
        raise Unfit
    state, row = Value(b.name(), start.array), Value(b.name(), np.asarray(x.array.take(0, axis)))
    inner = b.inner(state, row)
    _improvise(inner)
    result = inner.tensor(0, 3)
    after = _next_state(inner, state) if b.maybe(0.2) else state
    body = body_of(inner, [declared(state.name, start.dtype), declared(row.name, x.dtype)], [after, result])
    options = {"scan_input_directions": [b.between(0, 1)], "scan_output_axes": [b.axis(result.rank + 1)]}
    b.node("Scan", start, x, body=body, num_scan_inputs=1, scan_input_axes=[axis], outputs=2, **options)


@move(2.5, since=17)
def map_sequence(b):
    if not any(isinstance(each.array, list) for each in b.values):
        make_sequence(b)
        b.settled(b.values[0])
    sequence = any_sequence(b)
    others = [b.one_of(any_sequence(b), b.tensor()) for _ in range(b.maybe(0.4))]
    items = [Value(b.name(), x.array[0] if isinstance(x.array, list) else x.array) for x in (sequence, *others)]
    inner = b.inner(*items)
    _improvise(inner, 2)
    result = inner.tensor()
    body = body_of(inner, [declared(item.name, item.dtype) for item in items], [result])
    body.output[0].CopyFrom(declared(body.output[0].name, result.dtype))  # the runtime does not infer it here
    b.node("SequenceMap", sequence, *others, body=body)
