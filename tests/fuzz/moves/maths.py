"""Elementwise moves, reductions, products, normalizations and recurrent layers."""

from .registry import move
from .sizes import COMPARISONS

UNARY = (
    "Abs Neg Relu Sigmoid Tanh Erf Floor Ceil Round Sign Sin Cos Atan Softplus Softsign Elu Selu Celu LeakyRelu "
    "HardSigmoid HardSwish Mish Gelu ThresholdedRelu Shrink IsNaN IsInf Dropout Clip Asinh"
)
REDUCTIONS = "Sum Mean Max Min Prod L1 L2 SumSquare LogSumExp"


def partner(b, x, dtype=None):
    """A tensor that broadcasts with `x` at the home sizes."""
    axes = range(b.between(0, x.rank) if b.maybe(0.4) else 0, x.rank)
    sizes = [1 if b.maybe(0.2) else b.size(2) if x.shape[a] == 1 else b.size_like(x, a) for a in axes]
    return b.shaped(sizes, dtype or x.dtype)


@move(1.5)
def unary(b):
    if b.maybe(0.3):
        b.cast(b.tensor(), b.one_of("float32", "float32", "int64", "int32", "bool", "float64"))
    else:
        b.node(b.one_of(*UNARY.split()), b.floats())


@move(4, nestable=True)
def binary(b):
    x = b.tensor()
    other = b.tensor(dtype=x.dtype) if b.maybe(0.3) else partner(b, x)
    if b.maybe(0.15):
        b.node("Where", partner(b, x, "bool"), x, other)
    elif x.dtype == bool:
        b.node(b.one_of("And", "Or", "Xor"), x, other)
    elif b.maybe(0.2):
        b.node(b.one_of("Sum", "Mean", "Min", "Max"), x, other, partner(b, x))
    else:
        b.node(b.one_of("Add", "Add", "Sub", "Mul", "Max", "PRelu", b.one_of(*COMPARISONS)), x, other)


@move(2.5)
def reduce(b):
    x = b.tensor(1)
    if b.maybe(0.25):
        b.node(b.one_of("ArgMax", "ArgMin"), x, axis=b.axis(x.rank), keepdims=b.between(0, 1))
        return
    kinds = REDUCTIONS.split() if x.dtype.kind == "f" else ["Sum", "Max", "Min"]
    axes, noop = b.axes(x.rank) if b.maybe(0.8) else None, 1 if b.opset >= 18 and b.maybe(0.2) else None
    b.node(f"Reduce{b.one_of(*kinds)}", x, axes=axes, keepdims=b.between(0, 1), noop_with_empty_axes=noop)


@move(2)
def along_an_axis(b):
    op = b.one_of("Softmax", "LogSoftmax", "Hardmax", "LpNormalization", "CumSum", "TopK", "TopK", "TopK")
    x = b.tensor(1) if op in ("CumSum", "TopK") else b.floats(1)
    axis = b.axis(x.rank)
    if op == "TopK":
        k = b.size(b.between(1, x.shape[axis]))
        b.node(op, x, **({"K": k} if b.opset >= 10 else {"k": k.array.item()}), axis=axis, outputs=2)
    else:
        b.node(op, x, axis=axis)


@move(3)
def product(b):
    x = b.floats(1, 4)
    inner, columns = b.size_like(x, -1), b.size(b.between(1, 4))
    match b.between(0, 4):
        case 0 if x.rank == 2:
            flips = b.between(0, 1)
            bias = b.shaped(b.one_of([columns], [b.size_like(x, 0), 1], [])) if b.maybe(0.8) else None
            b.node("Gemm", x, b.shaped([columns, inner] if flips else [inner, columns]), bias, transB=flips)
        case 1:
            equation = b.one_of("...i,ij->...j", "...i,ij", "...i,ij->j...", "...i,ik->...ik")
            b.node("Einsum", x, b.shaped([inner, columns]), equation=equation)
        case 2:
            b.node("MatMul", *b.chance.sample([x, b.shaped([inner])], 2))
        case _:
            batch = [b.size_like(x, axis) if b.maybe(0.7) else 1 for axis in range(b.between(0, 2), x.rank - 2)]
            b.node("MatMul", x, b.shaped([*batch, inner, columns]))


@move(1.5)
def normalize(b):
    x = b.floats(2)
    op = b.one_of("BatchNormalization", "InstanceNormalization", "LayerNormalization", "RMSNormalization", "LRN")
    if op == "LRN":
        b.node(op, x, size=3)
    elif op in ("LayerNormalization", "RMSNormalization"):
        axis = b.between(1, x.rank - 1)
        b.node(op, x, b.shaped([b.size_like(x, a) for a in range(axis, x.rank)]), axis=b.spelled(axis, x.rank))
    else:
        scale = b.shaped([b.size_like(x, 1)])
        statistics = [scale, b.node("Abs", scale)] if op == "BatchNormalization" else []
        b.node(op, x, scale, b.shaped([b.size_like(x, 1)]), *statistics)


@move(0.5)
def quantize(b):
    x = b.floats(1)
    axis = b.axis(x.rank) if b.opset >= 13 and b.maybe() else None
    scale = b.constant(0.5) if axis is None else b.node("Expand", 0.5, b.size_like(x, axis))
    b.node("DequantizeLinear", b.node("QuantizeLinear", x, scale, axis=axis), scale, axis=axis)


@move(0.7)
def recur(b):
    x = b.floats(3, 3)
    op, gates = b.one_of(("RNN", 1), ("GRU", 3), ("LSTM", 4))
    direction, count = b.one_of(("forward", 1), ("reverse", 1), ("bidirectional", 2))
    weights = b.weight(count, 2 * gates, x.shape[2]), b.weight(count, 2 * gates, 2)
    state = b.shaped([count, b.size_like(x, 1), 2]) if b.maybe() else None
    b.node(op, x, *weights, initial_h=state, hidden_size=2, direction=direction, outputs=2)


@move(0.4, nestable=True, since=21)
def normalize_groups(b):
    x = b.floats(3)
    groups = b.one_of(*(count for count in (1, 2, 3) if x.shape[1] % count == 0))
    b.node("GroupNormalization", x, b.shaped([b.size_like(x, 1)]), b.shaped([b.size_like(x, 1)]), num_groups=groups)


@move(0.3, since=11)
def integer_product(b):
    x = b.floats(2, 4)
    weight = b.shaped([b.size_like(x, -1), b.size(b.between(1, 3))], "uint8")
    b.node("MatMulInteger", b.node("QuantizeLinear", x, 0.5), weight)
