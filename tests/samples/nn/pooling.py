import numpy as np

from primcheck import ops
from primcheck.primitives.nn.pooling import (
    AdaptiveMaxIndices,
    AdaptivePool,
    FractionalMaxPool,
    GlobalPool,
    MaxPoolWithIndices,
    MaxUnpool,
    MaxUnpoolPlanes,
    Pool,
)
from samples import floats

SAMPLES = [
    (Pool(reduction="max", kernel_shape=(3, 2), strides=(2, 3), ceil_mode=True), floats(2, 3, 6, 7)),
    (Pool(reduction="max", kernel_shape=(2, 2), strides=(2, 2), overhang="kept"), floats(1, 2, 1, 5)),
    (Pool(reduction="mean", kernel_shape=(2, 2), strides=(2, 2), overhang="dropped"), floats(1, 2, 1, 5)),
    (Pool(reduction="mean", kernel_shape=4, strides=3, ceil_mode=True, overhang="at least one"), floats(1, 2, 1)),
    (Pool(reduction="mean", kernel_shape=3, pads=(1, 2), strides=2, count_padding=True), floats(1, 2, 6)),
    (Pool(reduction="norm", kernel_shape=2, dilations=2, same="upper"), floats(1, 2, 5, dtype="float16")),
    (MaxPoolWithIndices(kernel_shape=(2, 2), pads=(1, 0, 0, 1), column_major=True), floats(2, 3, 4, 5)),
    (MaxUnpool(kernel_shape=2, strides=2), floats(1, 1, 3), np.array([[[0, 3, 4]]])),
    (MaxUnpool(kernel_shape=2, strides=2), floats(1, 1, 3), np.array([[[0, 3, 4]]]), (1, 1, 7)),
    (MaxUnpoolPlanes(kernel_shape=2, strides=2), floats(2, 1, 3), np.array([[[0, 3, 4]], [[1, 2, 5]]])),
    (MaxUnpoolPlanes(kernel_shape=2, strides=2), floats(1, 1, 3), np.array([[[0, 3, 4]]]), (1, 1, 5)),
    (FractionalMaxPool(kernel_shape=(2, 3), sizes=(3, 1)), floats(2, 3, 7, 4), floats(2, 3, 2, low=0, high=1)),
    (FractionalMaxPool(kernel_shape=2, sizes=2, spare=1), floats(1, 2, 4), floats(1, 2, 1, low=0, high=1)),
    (GlobalPool("mean"), floats(2, 3, 4, 5)),
    (GlobalPool("max"), floats(2, 3, 4)),
    (GlobalPool("norm", 3), floats(2, 3, 4)),
    (AdaptivePool("mean"), floats(2, 5, 7), (3, 2)),
    (AdaptivePool("max"), floats(2, 3), (5,)),
    (AdaptiveMaxIndices(), floats(2, 5, 7), (3, 2)),
    (ops.MaxPool(2, 2, "same"), floats(1, 2, 5, 4)),
    (ops.AvgPool(2, 2), floats(1, 2, 5, 4)),
    (ops.MaxPool3D(2, 2, "pad", ceil_mode=True), floats(1, 2, 3, 4, 5)),
    (ops.AvgPool3D(2, divisor_override=3), floats(1, 2, 3, 4, 5)),
    (ops.AdaptiveAvgPool2D((None, 2)), floats(3, 4, 5)),
    (ops.AdaptiveMaxPool2D((3, 2)), floats(1, 3, 4, 5)),
]
