"""Moves aimed at the places where one way of following values hands over to another, or to the data."""

import numpy as np

from ..builder import Unfit, Value
from ..models import declared
from .control import any_test, body_of, trip_count
from .operands import bit_of_data, free_size, indices, number, varied
from .registry import move
from .sizes import COMPARISONS

_FLOAT_STEPS = "Add Sub Mul Mul Div Div Min Max Neg Abs Floor Ceil Round Sqrt Log Exp Tanh Where Clip Relu Move"


def use(b, picked):
    """Put integers to a use that fits them at the home sizes, if only just."""
    picked = b.settled(picked)
    if picked.array is None or not picked.array.size:
        return
    least, most = int(picked.array.min()), int(picked.array.max())
    rows = min(max(most + 1, -least), 400) + b.one_of(0, 0, 1, 3)
    match b.between(0, 6):
        case 0 if least > 0:
            b.node("Div", b.size(7), picked)
        case 1 if 0 <= most < 40:
            b.node("ConstantOfShape", b.node("ReduceMax", b.node("Reshape", picked, [-1])))
        case 2 if rows < 40:
            b.node("Gather", b.shaped([b.size(rows)]), picked)
        case _:
            b.node("Gather", b.weight(rows), picked)


def _float_step(b, x):
    op = b.one_of(*_FLOAT_STEPS.split())
    other = b.constant(b.one_of(2.0, 3.0, 0.5, 1.5, 0.7, 8.0, 1.0, -2.0, 0.1))
    if b.maybe(0.25):
        other = b.cast(free_size(b, 9), "float32")
    match op:
        case "Sqrt" | "Log":
            return b.node(op, b.node("Add", b.node("Abs", x), 1.0) if b.maybe(0.7) else x)
        case "Exp":
            return b.node(op, b.node("Min", x, 3.0))
        case "Neg" | "Abs" | "Floor" | "Ceil" | "Round" | "Tanh" | "Relu":
            return b.node(op, x)
        case "Where":
            return b.node(op, b.node(b.one_of(*COMPARISONS), x, other), x, _float_step(b, x))
        case "Clip":
            return b.node(op, x, b.constant(b.one_of(-1.0, 0.0, 1.5)), b.constant(b.one_of(2.0, 4.5)))
        case "Move":
            return _moved(b, x)
    return b.node(op, *((other, x) if b.maybe(0.2) else (x, other)))


def _moved(b, x):
    match b.between(0, 6):
        case 0:
            return b.node("Slice", x, [b.between(-3, 2)], b.size(b.between(2, 6)))
        case 1:
            return b.node("Concat", x, b.node("Neg", x) if b.maybe() else x, axis=0)
        case 2:
            return b.node("Expand", x, b.vector([b.any_size(), 1]))
        case 3:
            return b.node("Pad", b.node("Reshape", x, [-1]), [b.between(-1, 1), 1])
        case 4:
            return b.node(b.one_of("Sub", "Add", "Mul"), b.node("Reshape", x, [-1, 1]), b.node("Reshape", x, [-1]))
        case 5:
            return b.node("CumSum", x, 0)
    return b.node("Transpose", x)


def _long_size(b):
    """One that is under a limit on the elements that are followed at some sizes, and over it at others."""
    size, factor = free_size(b, 8), b.one_of(1, 1, 1, 3, 5, 24, 40)
    return b.node("Mul", size, [factor], gives=[number(size) * factor])


@move(3, nestable=True, since=11)
def float_positions(b):
    end = b.scalar(_long_size(b))
    if b.maybe():
        x = b.node("Range", b.one_of(0.0, 1.0, -2.0, 0.5), b.cast(end, "float32"), b.one_of(1.0, 1.0, 0.5, 2.0, 0.3))
    else:
        x = b.cast(b.node("Range", b.between(-2, 1), end, b.between(1, 2)), b.one_of(*["float32"] * 6, "float16"))
        x = b.cast(x, "float32")
    for _ in range(b.between(0, 3)):
        x = _float_step(b, x)
    use(b, b.cast(b.cast(x, "int32") if b.maybe(0.2) else x, "int64"))


@move(1.5, nestable=True, since=12)
def buckets(b):
    """Near distances as they are, and far ones by their logarithm."""
    steps, near = b.node("Range", 0, b.scalar(_long_size(b)), 1), b.between(1, 4)
    distances = b.node("Abs", b.node("Sub", b.node("Unsqueeze", steps, axes=[1]), steps)) if b.maybe(0.3) else steps
    logarithm = b.node("Log", b.node("Div", b.cast(distances, "float32"), float(near)))
    far = b.node("Add", b.cast(b.node("Mul", logarithm, b.one_of(1.0, 2.5)), "int64"), near)
    far = b.node("Min", far, near + b.between(0, 3)) if b.maybe(0.7) else far
    op, edge = b.one_of(*COMPARISONS), near + b.one_of(0, 0, 0, -1, 1)
    arms = (distances, far) if op.startswith("Less") else (far, distances)
    use(b, b.node("Where", b.node(op, distances, edge), *arms))


@move(1.5, nestable=True, since=11)
def many_elements(b):
    """Integers from sizes, and constants, on both sides of the limit on those that are followed one by one."""
    match b.between(0, 3):
        case 0:
            x = b.weight(b.one_of(127, 128, 129, 200), dtype="int64")
        case 1:
            x = b.cast(b.weight(b.one_of(15, 16, 17, 40)), "int64")
        case 2:
            x = b.node("Tile", b.node("Shape", b.tensor(1)), _long_size(b))
        case _:
            x = b.node("Range", 0, b.scalar(_long_size(b)), 1)
    for _ in range(b.between(0, 2)):
        if b.maybe(0.4):
            x = _moved(b, x)
        elif b.maybe(0.2):
            x = b.node("ScatterND", b.node("Reshape", x, [-1]), [[0]], b.size(b.between(0, 5)))
        else:
            x = b.node(b.one_of("Add", "Sub", "Mod", "Div"), x, b.size(b.between(1, 3)))
    use(b, x)


@move(1.2, nestable=True, since=11)
def shaped_like(b):
    """Values that take only their shape or their dtype from the data, and random ones."""
    x = b.floats(2, 2) if b.maybe() else varied(b, [free_size(b), free_size(b)])
    match b.between(0, 5):
        case 0 | 1:
            made = b.node("EyeLike", x, k=b.between(-1, 1))
        case 2:
            made = b.node("CastLike", b.node("Shape", x), x)
        case 3:
            made = b.node("RandomUniformLike", x, high=2.0, seed=1.0)
        case 4:
            made = b.node("Dropout", b.cast(b.node("Shape", x), "float32"))
        case _:
            made = b.node("Trilu", b.node("Expand", 1.0, b.node("Shape", x)))
    picked = b.cast(made, "int64")
    use(b, b.node("Mul", picked, b.size(b.between(1, 4))) if b.maybe() else picked)


@move(1.5, nestable=True, since=11)
def count_in_a_loop(b):
    """A counter of a narrow type, which may wrap around."""
    dtype = b.one_of("int32", "int32", "int32", "int64", "float32")
    turn, going = Value(b.name(), np.array(0)), Value(b.name())
    start = b.cast(b.scalar(b.size(b.between(0, 2))), dtype)
    count = Value(b.name(), np.zeros((), dtype))
    inner = b.inner(turn, count)
    step = inner.constant(b.one_of(1, 1, 2, -1, 2**30, 1640531527), dtype) if b.maybe(0.7) else inner.cast(turn, dtype)
    after = inner.node(b.one_of("Add", "Add", "Add", "Sub", "Mul"), count, step)
    seen = inner.cast(b.one_of(count, after), "int64")
    row = inner.node("Gather", inner.weight(b.between(4, 7)), inner.node("Mod", seen, 7) if b.maybe() else seen)
    inputs = [declared(turn.name, "int64", []), declared(going.name, "bool", []), declared(count.name, dtype, [])]
    body = body_of(inner, inputs, [going, after, row if b.maybe() else seen])
    turns = b.scalar(free_size(b)) if b.maybe() else trip_count(b)
    last, _ = b.node("Loop", turns, b.constant(True), start, body=body, outputs=2)
    use(b, b.node("Mod", b.cast(last, "int64"), [7]))


@move(2.5, nestable=True, since=11)
def count_from_data(b):
    """A size that the data decides, as a tensor's or as a number, for later moves to take into regions and out."""
    x = b.tensor(1, 1)
    found = b.node("Squeeze", b.node("NonZero", x), axes=[0])
    match b.between(0, 4):
        case 0:
            b.node("Shape", found)
        case 1:
            b.node("Add", b.size(b.between(0, 2)), bit_of_data(b))
        case 2:
            branches = [b.inner(), b.inner()]
            results = [found, branches[1].node("Range", 0, branches[1].scalar(free_size(branches[1])), 1)]
            graphs = [body_of(inner, [], [result]) for inner, result in zip(branches, results, strict=True)]
            use(b, b.node("If", any_test(b), then_branch=graphs[0], else_branch=graphs[1]))
        case 3:
            turn, going, inner = Value(b.name(), np.array(0)), Value(b.name()), b.inner()
            picked = inner.node("Gather", b.one_of(found, x, b.weight(3)), turn)
            body = body_of(inner, [declared(turn.name, "int64", []), declared(going.name, "bool", [])], [going, picked])
            b.node("Loop", b.node("Size", found), b.constant(True), body=body)
        case _:
            b.node("Gather", x, found)


@move(1, nestable=True, since=11)
def use_indices(b):
    size = free_size(b)
    use(b, b.tensor(0, 2, "int64") if b.maybe() else indices(b, [size], number(size) + 1))


@move(3, nestable=True, since=11)
def look_up_tokens(b):
    """Indices from one integer input: its elements after some steps, or positions that are counted over it."""
    inputs = [each for each in b.inputs if each.dtype.kind in "ib" and each.rank]
    if not inputs:
        raise Unfit
    x = b.one_of(*inputs)
    if x.dtype == bool or b.maybe(0.35):
        mask = b.cast(b.node("Not", b.node("Equal", x, 1)) if x.dtype != bool and b.maybe(0.7) else x, "int64")
        x = b.node("CumSum", mask, x.rank - 1) if b.maybe(0.8) else b.node("ReduceSum", mask, axes=[x.rank - 1])
        x = b.node("Mul", x, mask) if b.maybe(0.4) else x
    for _ in range(b.between(0, 2)):
        match b.between(0, 5):
            case 0:
                x = _moved(b, x)
            case 1:
                x = b.cast(b.cast(x, b.one_of("int32", "float32", "uint8")), "int64")
            case 2:
                x = b.node("Where", b.node("Less", x, 0), b.node("Add", x, b.size(3)), x)
            case 3:
                x = b.node(b.one_of("Abs", "Neg"), x)
            case _:
                x = b.node(b.one_of("Add", "Sub", "Mul", "Div", "Mod", "Min", "Max"), x, b.size(b.between(1, 3)))
    use(b, x)


@move(1.5, nestable=True, since=11)
def squeeze_if_one(b):
    """PyTorch's `squeeze`, whose result has a rank that depends on a size."""
    x = b.tensor(1, 3)
    axis, branches = b.between(0, x.rank - 1), [b.inner(), b.inner()]
    results = [branches[0].node("Squeeze", x, axes=[axis]), x]
    graphs = [body_of(inner, [], [result]) for inner, result in zip(branches, results, strict=True)]
    b.node("If", b.node("Equal", b.dim(x, axis), [1]), then_branch=graphs[0], else_branch=graphs[1])
