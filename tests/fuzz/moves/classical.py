"""Operators of `ai.onnx.ml`, as converters of classical models write them."""

from ..models import ML
from .operands import free_size, indices
from .registry import move


@move(0.6, nestable=True, since=11)
def extract_features(b):
    x = b.floats(1, 3)
    b.any_node(ML, "ArrayFeatureExtractor", [x, indices(b, [free_size(b)], x.shape[-1])], {})


@move(0.5, nestable=True, since=11)
def score_features(b):
    x = b.floats(2, 2)
    width, targets = x.shape[1], b.between(1, 2)
    op, options = b.one_of(
        ("Scaler", {"offset": [0.5] * width, "scale": [2.0] * width}),
        ("Binarizer", {"threshold": 0.25}),
        ("LinearRegressor", {"coefficients": [0.5] * width * targets, "targets": targets}),
        ("OneHotEncoder", {"cats_int64s": [0, 1, 2]}),
    )
    b.any_node(ML, op, [x], options)
