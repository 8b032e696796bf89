"""Moves of object detectors, and others that place values in images."""

import numpy as np

from .operands import again, free_size, indices, number, varied
from .registry import move


def _images(b):
    return varied(b, [free_size(b, 3), b.between(1, 2), free_size(b), free_size(b)])


@move(0.8, nestable=True, since=11)
def suppress(b):
    batch, count = free_size(b, 2), free_size(b)
    boxes, scores = varied(b, [batch, count, 4]), varied(b, [batch, b.between(1, 2), count])
    limit = b.size(b.between(0, 3)) if b.maybe(0.9) else None
    picked = b.node("NonMaxSuppression", boxes, scores, limit, [0.5], [0.0] if b.maybe() else None)
    if b.maybe():
        b.node("Gather", boxes, b.node("Gather", picked, 2, axis=1), axis=1)


@move(0.8, nestable=True, since=10)
def pool_regions(b):
    x, count = b.settled(_images(b)), free_size(b)
    images = indices(b, [count], len(x.array))
    corners = b.node("Expand", [0.0, 0.0, 1.0, 1.0], b.vector([again(b, count), 4]))
    if b.maybe(0.75):
        b.node("RoiAlign", x, corners, images, output_height=2, output_width=b.between(1, 2), sampling_ratio=1)
    else:
        column = b.node("Unsqueeze", b.cast(images, "float32"), axes=[1])
        b.node("MaxRoiPool", x, b.node("Concat", column, corners, axis=1), pooled_shape=[2, 1])


@move(0.6, nestable=True, since=11)
def unpool(b):
    x, window = b.settled(_images(b)), {"kernel_shape": [2, 1], "strides": [2, 1]}
    if b.maybe():
        shape = b.node("Shape", x) if b.maybe() else None
        b.node("MaxUnpool", *b.node("MaxPool", x, outputs=2, **window), shape, **window)
    else:
        places = indices(b, [b.dim(x, axis) for axis in range(4)], b.between(1, 2 * x.array.size))
        b.node("MaxUnpool", x, places, **window)


@move(0.6, since=18)
def fold_blocks(b):
    height, width = free_size(b), free_size(b)
    count = b.node("Mul", height, width, gives=[number(height) * number(width)])
    image = b.vector([b.node("Add", again(b, height), [1], gives=[number(height) + 1]), again(b, width)])
    b.node("Col2Im", varied(b, [free_size(b, 2), 2, count]), image, [2, 1])


@move(0.4, since=20)
def affine_grid(b):
    batch = free_size(b)
    b.node("AffineGrid", varied(b, [batch, 2, 3]), b.vector([again(b, batch), 1, free_size(b), free_size(b)]))


@move(0.3, since=11)
def bin_scores(b):
    """Sizes that the data decides, from two sources at once."""
    x = b.floats(1, 1)
    kept = b.node("Squeeze", b.node("NonZero", b.node("Greater", x, b.constant(np.float32(0)))), axes=[0])
    scores = b.node("Gather", x, kept)
    most = b.size(b.between(1, 3))
    k = b.node("ReduceMin", b.node("Concat", most, b.node("Shape", scores), axis=0)) if b.maybe(0.7) else most
    b.node("Gather", kept, b.node("TopK", scores, k, outputs=2)[1])
