"""Forms of call that the recorded corpus lacks. What is expected is what MindSpore 2.10 does."""

import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, ops

MATRIX = np.arange(6, dtype="float32").reshape(2, 3)
MASK = MATRIX > 2


def scalar(value, dtype="float32"):
    return np.array(value, dtype)


def code_of(call, *args):
    with pytest.raises(pc.CheckError) as raised:
        call(*args)
    return raised.value.diagnostics[0].code


def any_rank(dtype="float32"):
    return AbstractTensor(None, dtype)


@pytest.mark.parametrize("primitive", [ops.TensorScatterAdd(), ops.TensorScatterUpdate(), ops.GatherNd()])
def test_a_negative_coordinate_is_refused_even_by_a_cached_call(primitive):
    updates = () if isinstance(primitive, ops.GatherNd) else (np.ones(1, "float32"),)
    primitive(MATRIX, np.array([[1, 2]]), *updates)
    for call in (primitive, primitive.infer):
        assert code_of(call, MATRIX, np.array([[1, -1]]), *updates) == "index-out-of-range"


@pytest.mark.parametrize(
    ("primitive", "args", "code"),
    [
        (ops.ScatterNd(), (np.array([[-1]]), MATRIX[:1], (2, 3)), "index-out-of-range"),
        (ops.ScatterNd(), (np.array([[1]]), MATRIX[:1], np.array([2, 3])), "argument-kind"),
        (ops.Transpose(), (MATRIX, np.array([1, 0])), "argument-kind"),
        (ops.ReduceAny(), (MASK, None), "arity"),
        (ops.OneHot(), (np.array([1]), 2, scalar(1, "int8"), scalar(0, "int8")), "unsupported-dtype"),
        (ops.LinSpace(), (scalar(0, "float16"), scalar(1, "float16"), 3), "unsupported-dtype"),
        (ops.LinSpace(), (scalar(0), scalar([1]), 3), "rank-mismatch"),
        (ops.ResizeNearestNeighborV2(), (np.ones((1, 1, 2, 2), "int32"), (4, 4)), "unsupported-dtype"),
        (ops.DepthToSpace(2), (np.ones((1, 4, 1, 1), bool),), "unsupported-dtype"),
        (ops.Round(), (MATRIX, np.array([0, 0, 0])), "rank-mismatch"),
    ],
)
def test_a_call_that_mindspore_refuses_is_refused(primitive, args, code):
    assert code_of(primitive, *args) == code


def test_the_functions_stay_wider_than_their_primitives():
    assert ops.any(MASK).item() is True
    assert ops.one_hot(np.array([1]), 2, True, False).tolist() == [[False, True]]


def test_a_tuple_of_one_width_does_not_pad_several_axes():
    assert code_of(lambda: ops.Conv2D(1, 3, pad_mode="pad", pad=(1,))) == "invalid-attribute"


@pytest.mark.parametrize("kind", [ops.BCEWithLogitsLoss, ops.BinaryCrossEntropy, ops.NLLLoss, ops.SmoothL1Loss])
def test_the_letter_case_of_a_reduction_does_not_matter(kind):
    assert kind(reduction="SUM") == kind(reduction="sum")


def test_a_narrower_float_parameter_takes_the_dtype_of_x():
    for _ in range(2):
        result = ops.PReLU()(-MATRIX, np.full(3, 0.5, "float16"))
        np.testing.assert_array_equal(result.numpy(), -MATRIX / 2, strict=True)
    assert ops.MaskedFill()(MATRIX, MASK, scalar(1, "float16")).dtype is pc.float32


def test_decimals_may_be_a_tensor():
    assert ops.Round()(scalar([1.5, 2.5]), scalar(0, "int64")).tolist() == [2, 2]


@pytest.mark.parametrize(
    ("primitive", "args", "shape"),
    [
        (ops.MaskedFill(), (MATRIX, MASK, any_rank()), [2, 3]),
        (ops.TensorScatterElements(), (any_rank(), any_rank("int32"), MATRIX), [-1, -1]),
        (ops.PadV3(), (MATRIX, AbstractTensor((None,), "int64"), 0.0), [-1, -1]),
        (ops.PadV3("edge"), (MATRIX[None], any_rank("int64")), [-1, -1, -1]),
        (ops.StridedSlice(), (MATRIX, any_rank("int64"), (1,), (1,)), [-1, -1]),
    ],
)
def test_the_other_operands_decide_the_rank(primitive, args, shape):
    assert primitive.infer(*args).shape.to_vector() == shape


def test_batch_norm_knows_its_statistics_from_any_parameter():
    results = ops.BatchNorm().infer(MATRIX, MATRIX[0], any_rank(), any_rank(), any_rank())
    assert [each.shape for each in results] == [(2, 3), *[(3,)] * 4]
