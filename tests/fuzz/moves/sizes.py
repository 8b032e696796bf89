"""Arithmetic on sizes, as exporters write it."""

from .registry import move

COMPARISONS = ("Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual")


def comparison(b, x=None):
    x = x or b.any_size()
    test = b.node(b.one_of(*COMPARISONS), x, b.any_size() if b.maybe(0.4) else [b.between(0, 7)])
    if b.maybe(0.2):
        return b.node(b.one_of("And", "Or", "Xor"), test, comparison(b))
    return b.node("Not", test) if b.maybe(0.2) else test


def _integer_step(b, x, dtype="int64"):
    op = b.one_of("Add", "Sub", "Sub", "Mul", "Div", "Div", "Mod", "Min", "Max", "Neg", "Abs", "Sign", "Pow", "Clip")
    if op in ("Neg", "Abs", "Sign"):
        return b.node(op, x)
    if op == "Clip":
        low, high = (b.constant(b.between(*ends), dtype) if b.maybe(0.8) else None for ends in ((-2, 3), (2, 8)))
        return b.node(op, x, low, high)
    if op == "Pow":
        return b.node(op, x, b.constant(b.between(0, 2), dtype))
    other = b.constant([b.one_of(1, 2, 2, 3, 4, 5, -1, -2, -3)], dtype)
    if b.maybe(0.35):
        other = b.any_size() if dtype == "int64" else b.cast(b.any_size(), dtype)
    operands = (other, x) if b.maybe(0.2) else (x, other)
    return b.node(op, *operands, fmod=b.between(0, 1) if op == "Mod" else None)


def _through_floats(b, x):
    dtype = b.one_of("float32", "float32", "float32", "float64")
    x = b.cast(x, dtype)
    for _ in range(b.between(1, 3)):
        op = b.one_of("Mul", "Mul", "Div", "Div", "Add", "Sub", "Min", "Max", "Floor", "Ceil", "Round", "Neg", "Sqrt")
        if op in ("Floor", "Ceil", "Round", "Neg"):
            x = b.node(op, x)
        elif op == "Sqrt":
            x = b.node(op, b.node("Abs", x))
        elif op != "Div" and b.maybe(0.3):
            x = b.node(op, x, b.cast(b.any_size(), dtype))
        elif b.maybe(0.2):
            x = b.node(op, x, b.cast(b.node("Add", b.node("Abs", b.any_size()), [1]), dtype))
        else:
            x = b.node(op, x, b.constant(b.one_of(2, 2, 3, 0.5, 1.5, 0.25, 0.7, 7, 1, -2, 0.1), dtype))
    if b.maybe(0.1):
        return b.cast(b.node(b.one_of("Less", "Greater"), x, b.constant(b.one_of(1, 2.5, 4), dtype)), "int64")
    return b.cast(b.node(b.one_of("Floor", "Ceil"), x) if b.maybe(0.6) else x, "int64")


def _through_narrow_integers(b, x):
    dtype = b.one_of("int32", "int32", "int32", "int8", "uint8", "uint32", "bool", "float16")
    x = b.cast(x, dtype)
    return b.cast(_integer_step(b, x, dtype) if dtype == "int32" else x, "int64")


def _choice(b, x):
    test = comparison(b, x if b.maybe() else None)
    return b.cast(test, "int64") if b.maybe(0.15) else b.node("Where", test, x, b.size(b.between(-1, 6)))


STEPS = (*[_integer_step] * 5, _through_floats, _through_floats, _through_narrow_integers, _choice)


@move(4, nestable=True)
def size_arithmetic(b):
    x = b.any_size()
    for _ in range(b.between(1, 3)):
        x = b.one_of(*STEPS)(b, x)


@move(1.5, nestable=True)
def shape_arithmetic(b):
    x = b.tensor(1)
    shape = b.node("Shape", x)
    if b.maybe(0.3):
        shape = b.node("Concat", shape, b.any_size(), axis=0)
    if b.maybe(0.3):
        shape = b.node("Slice", shape, starts=[-1], ends=[-(2**63)], steps=[-1])
    if b.maybe(0.6):
        shape = b.one_of(*STEPS)(b, shape)
    match b.between(0, 5):
        case 0:
            b.node("ConstantOfShape", shape)
        case 1:
            b.node("Gather", b.node("CumSum", shape, 0, exclusive=b.between(0, 1), reverse=b.between(0, 1)), [-1])
        case 2:
            b.node("Unsqueeze", b.node("Size", x), axes=[0])
        case 3:
            b.node("ScatterND", shape, [[b.axis(x.rank)]], b.any_size())
        case _:
            b.node(b.one_of("ReduceProd", "ReduceSum", "ReduceMax", "ReduceMin"), shape)
