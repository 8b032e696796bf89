"""Moves that reshape, cut and join, by amounts that may be computed from sizes."""

import numpy as np
from onnx import numpy_helper

from .registry import move

FAR = (2**63 - 1, 2**31 - 1, 10**9, 100)


@move(4, nestable=True)
def reshape(b):
    x = b.tensor(1)
    sizes, axis = [b.size_like(x, axis) for axis in range(x.rank)], b.between(0, x.rank - 1)
    match b.between(0, 4):
        case 0 if axis:
            gives = [x.shape[axis - 1] * x.shape[axis]]
            sizes[axis - 1 : axis + 1] = [b.node("Mul", sizes[axis - 1], sizes[axis], gives=gives)]
        case 1:
            parts = b.one_of(*(n for n in (1, 2, 3, 4) if x.shape[axis] % n == 0))
            sizes[axis : axis + 1] = [b.node("Div", sizes[axis], [parts], gives=[x.shape[axis] // parts]), parts]
        case 2:
            b.chance.shuffle(sizes)
        case 3:
            sizes[axis:] = [-1]
        case _:
            sizes[axis] = 0
    if b.maybe(0.4) and -1 not in sizes:
        sizes[b.between(0, len(sizes) - 1)] = b.size(-1) if b.maybe(0.15) else -1
    b.node("Reshape", x, b.vector(sizes), allowzero=1 if b.opset >= 14 and b.maybe(0.3) else None)


@move(2, nestable=True)
def rearrange(b):
    x = b.tensor(0, 4)
    match b.between(0, 4):
        case 0:
            b.node("Transpose", x, perm=b.chance.sample(range(x.rank), x.rank) if b.maybe(0.8) else None)
        case 1:
            b.node("Flatten", x, axis=b.axis(x.rank) if b.maybe(0.8) and x.rank else x.rank)
        case 2:
            b.node(
                "Unsqueeze", x, axes=[b.axis(x.rank + 1)] if b.maybe(0.7) else [0, b.spelled(x.rank + 1, x.rank + 2)]
            )
        case 3 if 1 in x.shape:
            b.node("Squeeze", x, axes=[b.spelled(x.shape.index(1), x.rank)] if b.maybe(0.8) else None)
        case _:
            b.node("Identity", x)


@move(2, nestable=True)
def expand(b):
    x = b.tensor(0, 4)
    sizes = [b.any_size() if n == 1 else b.size_like(x, axis) if b.maybe() else 1 for axis, n in enumerate(x.shape)]
    sizes = [b.any_size(), *sizes] if b.maybe(0.4) or not sizes else sizes
    if b.maybe(0.3):  # PyTorch's way of saying that -1 keeps a size
        target = b.vector(-1 if size == 1 else size for size in sizes)
        ones = b.node("ConstantOfShape", b.node("Shape", target), value=numpy_helper.from_array(np.array([1])))
        b.node("Expand", x, b.node("Where", b.node("Equal", target, b.node("Mul", ones, -1)), ones, target))
    else:
        b.node("Expand", x, b.vector(sizes))


@move(1, nestable=True)
def tile(b):
    x = b.tensor(1, 3)
    b.node("Tile", x, b.vector(b.size(b.between(0, 3)) if b.maybe() else 1 for _ in x.shape))


@move(1, nestable=True)
def fill(b):
    value = numpy_helper.from_array(np.array([b.between(0, 2)], b.one_of("float32", "int64", "bool")))
    sizes = b.vector(b.any_size() if b.maybe(0.7) else b.between(1, 3) for _ in range(b.between(1, 3)))
    b.node("ConstantOfShape", sizes, value=value if b.maybe(0.8) else None)


def _bound(b, length):
    if b.maybe(0.25):
        return b.one_of(*FAR) * b.one_of(1, 1, -1)
    return b.any_size() if b.maybe(0.2) else b.size(b.between(-length - 2, length + 2))


@move(5, nestable=True)
def take_slice(b):
    x = b.tensor(1)
    axes = b.axes(x.rank)[:2]
    steps = [b.one_of(1, 1, 1, 2, 3, -1, -1, -2) if b.opset >= 10 else 1 for _ in axes]
    starts = [_bound(b, x.shape[a]) if b.maybe(0.6) else -(step < 0) for a, step in zip(axes, steps, strict=True)]
    ends = [
        _bound(b, x.shape[a]) if b.maybe(0.7) else FAR[0] * (1 if step > 0 else -1)
        for a, step in zip(axes, steps, strict=True)
    ]
    strides = None if set(steps) == {1} else b.vector(b.size(step) if b.maybe(0.2) else step for step in steps)
    is_default = axes == list(range(len(axes))) and b.maybe()
    b.node("Slice", x, starts=b.vector(starts), ends=b.vector(ends), axes=None if is_default else axes, steps=strides)


@move(2.5, nestable=True)
def concat(b):
    x = b.tensor(1)
    axis = b.between(0, x.rank - 1)
    sizes = [b.size(b.between(1, 3)) if other == axis else b.size_like(x, other) for other in range(x.rank)]
    parts = [x, b.shaped(sizes, x.dtype), *[x] * b.maybe(0.2)]
    b.chance.shuffle(parts)
    b.node("Concat", *parts, axis=b.spelled(axis, x.rank))


def two_lengths(b, x, axis):
    first = b.size(b.between(0, x.shape[axis]))
    return b.vector([first, b.node("Sub", b.size_like(x, axis), first, gives=x.shape[axis] - first.array)])


@move(2, nestable=True)
def split(b):
    x = b.tensor(1)
    axis, count = b.axis(x.rank), b.between(1, 4)
    if b.maybe():
        b.node("Split", x, split=two_lengths(b, x, axis), axis=axis, outputs=2)
    else:
        b.node("Split", x, axis=axis, num_outputs=count if b.opset >= 18 else None, outputs=count)


@move(1)
def blocks(b):
    op = b.one_of("DepthToSpace", "SpaceToDepth", "Trilu", "EyeLike", "CenterCropPad")
    if op == "Trilu":
        b.node(op, b.tensor(2), b.scalar(b.size(b.between(-2, 2))) if b.maybe() else None, upper=b.between(0, 1))
    elif op == "EyeLike":
        b.node(op, b.tensor(2, 2), k=b.between(-2, 2))
    elif op == "CenterCropPad":
        x = b.floats(1)
        axes = b.axes(x.rank)
        b.node(op, x, b.vector(b.size(b.between(1, 6)) for _ in axes), axes=axes)
    else:
        b.node(op, b.floats(4, 4), blocksize=2)
