"""If, Loop, Scan and SequenceMap, with conditions on sizes or on data."""

import numpy as np
import onnx
from onnx import helper

from ..builder import Unfit, Value
from ..models import declared
from .registry import NESTABLE, make_move, move
from .sequences import any_sequence
from .sizes import comparison


def _improvise(inner, most=1):
    for _ in range(inner.between(0, most)):
        if make_move(inner, NESTABLE) and inner.settle() != "ran":
            inner.pending = []


def _graph(inner, inputs, outputs):
    names = [inner.node("Identity", each).name if isinstance(each, Value) else each for each in outputs]
    results = [onnx.ValueInfoProto(name=name) for name in names]
    return helper.make_graph([*inner.nodes, *inner.pending], inner.name("g"), inputs, results)


def _test(b):
    if b.maybe(0.85):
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
        graphs.append(_graph(inner, [], [result]))
    b.node("If", _test(b), then_branch=graphs[0], else_branch=graphs[1])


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


def _trip_count(b):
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
        goes_on = comparison(inner, count) if b.maybe(0.7) else _test(inner)
        goes_on = inner.node("Reshape", goes_on, inner.constant([], "int64"))
    outputs = [goes_on, _next_state(inner, state), *([inner.tensor(0, 3)] if b.maybe() else [])]
    inputs = [declared(turn.name, "int64", []), declared(going, "bool", []), declared(state.name, start.dtype)]
    starts = b.node("Reshape", _test(b), b.constant([], "int64")) if b.maybe(0.2) else b.constant(True)
    b.node("Loop", _trip_count(b), starts, start, body=_graph(inner, inputs, outputs), outputs=len(outputs) - 1)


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
    body = _graph(inner, [declared(turn.name, "int64", []), declared(going.name, "bool", []), kind], outputs)
    collected = b.node("Loop", _trip_count(b), b.constant(True), b.node("SequenceEmpty"), body=body)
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
    body = _graph(inner, [declared(state.name, start.dtype), declared(row.name, x.dtype)], [after, result])
    options = {"scan_input_directions": [b.between(0, 1)], "scan_output_axes": [b.axis(result.rank + 1)]}
    b.node("Scan", start, x, body=body, num_scan_inputs=1, scan_input_axes=[axis], outputs=2, **options)


@move(3)
def map_sequence(b):
    sequence = any_sequence(b)
    item = Value(b.name(), sequence.array[0])
    inner = b.inner(item)
    _improvise(inner, 2)
    result = inner.tensor()
    body = _graph(inner, [declared(item.name, item.dtype)], [result])
    body.output[0].CopyFrom(declared(body.output[0].name, result.dtype))  # the runtime does not infer it here
    b.node("SequenceMap", sequence, body=body)
