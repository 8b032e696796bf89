from primcheck import ops
from primcheck.ops.normalization import _TrailingNorm
from primcheck.primitives.nn.normalization import (
    BatchNormalization,
    GroupNormalization,
    LayerNormalization,
    LocalResponseNormalization,
    Normalize,
    RMSNormalization,
)
from samples import floats

CHANNELS = floats(3, low=0.5)

SAMPLES = [
    (BatchNormalization(), floats(2, 3, 4, dtype="float16"), *[CHANNELS] * 4),
    (BatchNormalization(training=True), floats(2, 3, 4), *[CHANNELS] * 4),
    (BatchNormalization(per_activation=True), floats(2, 3, 4), *[floats(3, 4, low=0.5)] * 4),
    (BatchNormalization(training=True), floats(4), *[floats(1, low=0.5)] * 4),
    (GroupNormalization(), floats(2, 3, 4), CHANNELS, CHANNELS),
    (GroupNormalization(groups=2), floats(3, 4, 5), floats(4), None),
    (GroupNormalization(groups=3, per_group=True), floats(2, 6), CHANNELS, CHANNELS),
    (LayerNormalization(), floats(2, 4, 3), CHANNELS, CHANNELS),
    (LayerNormalization(axis=1), floats(2, 4, 3, dtype="float16"), floats(4, 1, dtype="float16")),
    (RMSNormalization(), floats(2, 3, dtype="float16"), CHANNELS),
    (LocalResponseNormalization(size=4), floats(2, 5, 3)),
    (Normalize(method="l1", axes=0), floats(2, 3)),
    (Normalize(method="standardize", axes=(0, 2)), floats(2, 3, 4)),
    (ops.BatchNorm(), floats(2, 3), *[CHANNELS] * 4),
    (ops.BatchNorm(is_training=True), floats(2, 3, 4, 5), *[CHANNELS] * 4),
    (ops.LayerNorm(1, 2), floats(2, 4, 3), CHANNELS, CHANNELS),
    (ops.L2Normalize(-1), floats(2, 3)),
    (_TrailingNorm(1e-5), floats(2, 4, 3), (4, 3)),
]
