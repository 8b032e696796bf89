"""Moves that make indices, and pick or write by them."""

from .registry import move
from .sizes import COMPARISONS


def positions(b, x, axis):
    """A vector of indices that mostly fit the axis."""
    length = x.shape[axis]
    match b.between(0, 7):
        case 0:
            return b.constant([b.between(-length, length - 1) for _ in range(b.between(1, 3))])
        case 1:
            return b.vector(b.size(b.between(-length, length - 1)) for _ in range(b.between(1, 2)))
        case 2:
            return b.tensor(1, 1, "int64")
        case 3:
            return b.node("Range", b.scalar(b.size(length - 1)), b.between(-2, 1), b.one_of(-1, -2))
    limit = b.size_like(x, axis) if b.maybe(0.4) else b.size(b.between(1, length))
    indices = b.node("Range", b.one_of(0, 0, 1, -1), b.scalar(limit), b.one_of(1, 1, 2, 3))
    return _shifted(b, indices) if b.maybe() else indices


def _shifted(b, indices):
    op = b.one_of("Add", "Add", "Sub", "Mul", "Div", "Mod", "Min", "Max", "Neg", "Abs", "Where", "Cast", "Slice")
    if op in ("Neg", "Abs"):
        return b.node(op, indices)
    if op == "Cast":
        return b.cast(b.cast(indices, b.one_of("int32", "uint8", "bool")), "int64")
    if op == "Slice":
        return b.node(op, indices, starts=[b.between(-3, 2)], ends=b.size(b.between(-2, 6)), steps=[b.one_of(1, 2, -1)])
    other = b.size(b.between(1, 3) if op in ("Div", "Mod") else b.between(-2, 3))
    if op == "Where":
        return b.node(op, b.node(b.one_of(*COMPARISONS), indices, other), indices, b.size(b.between(0, 2)))
    return b.node(op, *((other, indices) if op == "Sub" and b.maybe() else (indices, other)))


@move(2, nestable=True)
def arange(b):
    ends = [b.size(b.between(-2, 2)), b.any_size()][:: (sign := b.one_of(1, 1, -1))]
    scalars = [b.scalar(each) for each in (*ends, b.size(sign * b.between(1, 3)))]
    dtype = b.one_of("int64", "int64", "int64", "int32", "float32")
    scalars = scalars if dtype == "int64" else [b.cast(each, dtype) for each in scalars]
    b.node("Range", *scalars[:2], sign * b.one_of(0.5, 0.3, 1.5) if dtype == "float32" and b.maybe() else scalars[2])


@move(2, nestable=True)
def index_arithmetic(b):
    indices = b.tensor(1, 1, "int64")
    if b.maybe(0.3):  # a table of distances
        rows = b.node("Unsqueeze", indices, axes=[1])
        indices = b.node(b.one_of("Sub", "Add", "Mul"), rows, b.tensor(1, 1, "int64"))
    _shifted(b, indices)


@move(4, nestable=True)
def gather(b):
    x = b.tensor(1, 4) if b.maybe(0.8) else b.weight(b.between(3, 9), 2)
    axis = b.axis(x.rank)
    if b.maybe(0.2):
        indices = b.scalar(b.size(b.between(-x.shape[axis], x.shape[axis] - 1)))
    else:
        indices = b.tensor(0, 2, "int64") if b.maybe(0.25) else positions(b, x, axis)
    b.node("Gather", x, indices, axis=axis)


def _coordinates(b, x, first=0):
    """Rows of coordinates, each column on an axis of its own and then broadcast, as for `x[i[:, None], j]`."""
    rows = b.node("Unsqueeze", positions(b, x, first), axes=[1])
    if x.rank < first + 2 or b.maybe():
        return rows, 1
    columns = positions(b, x, first + 1)
    grid = b.node("Shape", b.node("Add", rows, columns))
    parts = [b.node("Unsqueeze", b.node("Expand", each, grid), axes=[2]) for each in (rows, columns)]
    return b.node("Concat", *parts, axis=b.one_of(-1, 2)), 2


@move(1.5)
def gather_nd(b):
    x = b.tensor(1, 4)
    if x.rank > 1 and b.maybe(0.3):
        rows = b.node("Unsqueeze", positions(b, x, 1), axes=[1])
        b.node("GatherND", x, b.node("Expand", rows, b.vector([b.size_like(x, 0), 1, 1])), batch_dims=1)
    else:
        b.node("GatherND", x, _coordinates(b, x)[0])


def _reduction(b):
    """Where indices repeat, only a reduction has a defined result."""
    return b.one_of("add", "mul", "max", "min") if b.opset >= 18 else "add" if b.opset >= 16 else None


@move(1.5)
def scatter_nd(b):
    x = b.floats(1, 4)
    indices, depth = _coordinates(b, x)
    leading = b.node("Slice", b.node("Shape", indices), starts=[0], ends=[-1])
    shape = b.node("Concat", leading, *(b.size_like(x, axis) for axis in range(depth, x.rank)), axis=0)
    b.node("ScatterND", x, indices, b.node("Expand", 1.5, shape), reduction=_reduction(b) if b.maybe() else None)


@move(1.5)
def by_element(b):
    x = b.floats(1, 4)
    axis = b.between(0, x.rank - 1)
    line = b.node("Reshape", positions(b, x, axis), [-1 if other == axis else 1 for other in range(x.rank)])
    sizes = [1 if other == axis or b.maybe(0.2) else b.size_like(x, other) for other in range(x.rank)]
    indices, axis = b.node("Expand", line, b.vector(sizes)), b.spelled(axis, x.rank)
    if b.maybe():
        b.node("GatherElements", x, indices, axis=axis)
    else:
        updates = b.node("Expand", 1.5, b.node("Shape", indices))
        op = "ScatterElements" if b.opset >= 11 else "Scatter"
        b.node(op, x, indices, updates, axis=axis, reduction=_reduction(b) if b.maybe() else None)


@move(2)
def by_data(b):
    x = b.tensor(1, 3)
    match b.between(0, 3):
        case 0:
            b.node("NonZero", x)
        case 1:
            b.node("GatherND", x, b.node("Transpose", b.node("NonZero", x)))
        case 2:
            b.node("Compress", x, b.cast(b.tensor(1, 1), "bool"), axis=b.axis(x.rank) if b.maybe(0.7) else None)
        case _:
            b.node("Unique", x, axis=b.axis(x.rank) if b.maybe() else None, sorted=b.between(0, 1), outputs=4)


@move(0.7)
def one_hot(b):
    indices, depth = b.tensor(0, 3, "int64"), b.size(b.between(1, 5))
    b.node("OneHot", indices, b.scalar(depth) if b.maybe() else depth, [0.0, 1.0], axis=b.axis(indices.rank + 1))
