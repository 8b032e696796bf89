"""Convolution, pooling, padding and resizing."""

import numpy as np

from .registry import move


def _sliding(b, count, kernel):
    """The attributes that convolution and pooling share."""
    attributes = {"strides": [b.between(1, 3) for _ in range(count)] if b.maybe(0.7) else None}
    if b.maybe(0.25):
        return attributes | {"auto_pad": b.one_of("SAME_UPPER", "SAME_LOWER", "VALID")}
    attributes["dilations"] = [b.between(1, 2) for _ in range(count)] if b.maybe(0.25) else None
    return attributes | {"pads": [b.between(0, size - 1) for size in kernel * 2] if b.maybe(0.6) else None}


@move(2.5)
def convolve(b):
    x = b.floats(3, 5)
    channels, kernel = x.shape[1], [b.between(1, 3) for _ in x.shape[2:]]
    group = b.one_of(1, *(n for n in (1, 2, 3) if channels % n == 0))
    each, attributes = b.between(1, 2), _sliding(b, len(kernel), kernel)
    bias = b.weight(each * group) if b.maybe() else None
    if b.maybe(0.7):
        weight = b.weight(each * group, channels // group, *kernel)
        b.node("Conv", x, weight, bias, group=group, kernel_shape=kernel if b.maybe() else None, **attributes)
    else:
        extra = [b.between(0, n - 1) for n in attributes["strides"]] if attributes["strides"] and b.maybe() else None
        b.node(
            "ConvTranspose", x, b.weight(channels, each, *kernel), bias, group=group, output_padding=extra, **attributes
        )


@move(2.5)
def pool(b):
    x = b.floats(3, 5)
    if b.maybe(0.15):
        b.node(b.one_of("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"), x)
        return
    op, kernel = b.one_of("MaxPool", "MaxPool", "AveragePool", "LpPool"), [b.between(1, 3) for _ in x.shape[2:]]
    attributes = _sliding(b, len(kernel), kernel)
    attributes["ceil_mode"] = 1 if "auto_pad" not in attributes and b.maybe(0.4) else None
    attributes["count_include_pad"] = b.between(0, 1) if op == "AveragePool" else None
    b.node(op, x, kernel_shape=kernel, outputs=b.between(1, 2) if op == "MaxPool" else 1, **attributes)


@move(2.5)
def pad(b):
    x = b.tensor(1, 4)
    axes = b.axes(x.rank) if b.opset >= 18 and b.maybe(0.3) else None
    widths = [b.size(b.between(-1, 3)) if b.maybe(0.4) else 0 for _ in range(2 * len(axes or x.shape))]
    pads = b.vector(widths)
    if b.opset >= 11 and b.maybe(0.2):  # PyTorch's pairs, last axis first, become begins and ends
        pairs = b.node("Slice", b.node("Reshape", pads, [-1, 2]), starts=[-1], ends=[1 - 2**63], axes=[0], steps=[-1])
        pads = b.node("Reshape", b.node("Transpose", pairs), [-1])
    modes = ("constant", "constant", "reflect", "edge", *["wrap"] * (b.opset >= 19))
    b.node("Pad", x, pads=pads, axes=axes, mode=b.one_of(*modes))


@move(2.5)
def resize(b):
    x = b.floats(2, 4)
    kept, mode = 2 * (x.rank > 2), b.one_of("nearest", "linear")
    scales = [1.0] * kept + [b.one_of(2.0, 2.0, 0.5, 1.5, 1.0, 0.7, 3.0) for _ in x.shape[kept:]]
    unused = b.constant(np.zeros(0)) if 11 <= b.opset < 13 else None
    if b.opset < 11:
        b.node("Resize" if b.opset == 10 else "Upsample", x, scales=scales, mode=mode)
    elif b.maybe(0.4):
        b.node("Resize", x, unused, scales, mode=mode)
    elif b.maybe(0.3):
        wanted = b.vector(b.dim(x, axis) if axis < kept else b.size(b.between(1, 7)) for axis in range(x.rank))
        b.node("Resize", x, unused, b.node("Div", b.cast(wanted, "float32"), b.cast(b.node("Shape", x), "float32")))
    else:
        sizes = b.vector(b.dim(x, axis) if axis < kept else b.size(b.between(1, 7)) for axis in range(x.rank))
        coordinates = b.one_of("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel")
        b.node("Resize", x, unused, unused, sizes, mode=mode, coordinate_transformation_mode=coordinates)


@move(0.3)
def sample(b):
    x = b.floats(4, 4)
    b.node("GridSample", x, b.shaped([b.size_like(x, 0), b.size(2), b.size(3), 2]), align_corners=b.between(0, 1))
