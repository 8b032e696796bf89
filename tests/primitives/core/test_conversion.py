import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractScalar, AbstractTensor, Tensor, ops


def operand(spec):
    return Tensor(np.ones(2), spec) if isinstance(spec, str) else spec


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("int64", "float16", "float16"),
        ("uint8", "int8", "int16"),
        ("bool", "uint16", "uint16"),
        ("float16", "bfloat16", "float32"),
        ("float64", "complex64", "complex128"),
        ("int8", 2, "int8"),
        ("int8", np.int64(2), "int8"),
        ("int8", 2.0, "float32"),
        ("bool", 2, "int64"),
        ("float16", 2.5, "float16"),
        ("float32", np.float64(2.5), "float32"),
        ("float32", 1j, "complex64"),
        (1.5, 2, "float32"),
    ],
)
def test_promotion_is_the_same_in_either_order_eagerly_and_statically(a, b, expected):
    for args in ((operand(a), operand(b)), (operand(b), operand(a))):
        assert str(ops.Add()(*args).dtype) == str(ops.Add().infer(*args).dtype) == expected


@pytest.mark.parametrize(
    ("primitive", "args", "code"),
    [
        (ops.Add(), ("uint16", "int32"), "dtype-mismatch"),
        (ops.Add(), ("bool", "bool"), "unsupported-dtype"),
        (ops.Add(), ("int8", 300), "invalid-value"),
        (ops.Add(), ("int8", (1, 2)), "argument-kind"),
        (ops.Add(), ("int8", object()), "argument-kind"),
        (ops.Add(), ("int8", None), "arity"),
        (ops.Exp(), (1.5,), "argument-kind"),
        (ops.Reshape(), ("int8", (2.0,)), "unsupported-dtype"),
        (ops.Reshape(), ("int8", ((1,), 2)), "argument-kind"),
        (ops.Cast(), ("int8", 3), "argument-kind"),
    ],
)
def test_a_refusal_is_one_diagnostic(primitive, args, code):
    for call in (primitive, primitive.infer):
        with pytest.raises(pc.CheckError) as raised:
            call(*map(operand, args))
        assert [diagnostic.code for diagnostic in raised.value.diagnostics] == [code]


def test_integers_become_float32_where_the_signature_says_so():
    assert ops.div(Tensor([1]), 2).tolist() == [0.5]
    assert ops.sqrt(Tensor([4])).dtype is pc.float32


def test_a_number_takes_the_dtype_of_the_operand_that_it_is_like():
    assert ops.Fill()(pc.float64, (1,), 0.1).tolist() == [0.1]


def test_an_abstract_scalar_counts_as_a_number():
    x = AbstractTensor((6,), "float16")
    assert ops.Mul().infer(x, AbstractScalar(None, "float32")) == x
    assert ops.Reshape().infer(x, (AbstractScalar(None, "int64"), 2)).shape.to_vector()[1] == 2


def test_arguments_may_be_named():
    assert ops.Sub()(y=Tensor([1]), x=5).tolist() == [4]
    assert ops.Ones()(dtype=np.int8, shape=(1,)).dtype is pc.int8
