import pytest

import primcheck as pc
from primcheck import AbstractTensor, ops
from primcheck.primitives.math.contraction import Det, Einsum, GroupedMatMul
from primcheck.primitives.math.linalg import Gemm, MatMul


def tensors(*shapes):
    return [AbstractTensor(shape, "float32") for shape in shapes]


def refusal_of(op, *operands):
    with pytest.raises(pc.CheckError) as raised:
        op.infer(*operands)
    (diagnostic,) = raised.value.diagnostics
    return diagnostic


@pytest.mark.parametrize(
    ("op", "shapes", "expected"),
    [
        (MatMul(), [("b", 1, "t", 8), (4, 8, "s")], ("b", 4, "t", "s")),
        (MatMul(), [(8,), ("b", 8, 3)], ("b", 3)),
        (Gemm(transpose_b=True), [("b", 8), (3, 8), (3,)], ("b", 3)),
        (Einsum("b h q d, b h k d -> b h q k"), [("b", 2, "q", 8), ("b", 2, "k", 8)], ("b", 2, "q", "k")),
        (Einsum("ji"), [("n", 3)], (3, "n")),
        (Det(), [("b", 3, 3)], ("b",)),
    ],
)
def test_symbolic_sizes_pass_through(op, shapes, expected):
    assert op.infer(*tensors(*shapes)).shape == expected


@pytest.mark.parametrize("op", [Gemm(), ops.MatMul(), Einsum("ij,jk")])
def test_a_fixed_rank_survives_an_unknown_one(op):
    assert op.infer(*tensors(None, (8, 3))).shape.to_vector() == [-1, 3]


@pytest.mark.parametrize(
    ("op", "shapes", "code"),
    [
        (MatMul(), [(), (3,)], "rank-mismatch"),
        (MatMul(), [(2, 4, 3), (5, 3, 4)], "broadcast-mismatch"),
        (Gemm(), [(2, 4, 3), (3, 4)], "rank-mismatch"),
        (Gemm(), [(1, 3), (3, 4), (2, 4)], "broadcast-mismatch"),
        (ops.BatchMatMul(), [(1, 2, 3), (5, 3, 4)], "dim-mismatch"),
        (ops.Dense(), [(2, 3), (4, 3), (5,)], "broadcast-mismatch"),
        (ops.BiasAdd(), [(2, 3, 4), (4,)], "dim-mismatch"),
        (Einsum("ij,jk"), [(2, 3), (4, 5)], "broadcast-mismatch"),
        (Einsum("ii"), [(1, 3)], "dim-mismatch"),
        (Einsum("...i->i"), [(2, 3)], "rank-mismatch"),
        (Einsum("i,i"), [(3,)], "arity"),
        (Det(), [(2, 3)], "dim-mismatch"),
    ],
)
def test_a_fault_is_reported_once(op, shapes, code):
    assert refusal_of(op, *tensors(*shapes)).code == code


def test_a_mismatch_points_at_the_transposed_axes():
    diagnostic = refusal_of(MatMul(True, True), *tensors((3, 2), (4, 5)))
    assert [(label.input, label.index) for label in diagnostic.labels] == [(0, 0), (1, 1)]


@pytest.mark.parametrize("equation", ["i->j", "i->ii", "i1", "......", "i->i->i"])
def test_a_bad_equation_is_refused_at_once(equation):
    with pytest.raises(pc.CheckError) as raised:
        Einsum(equation)
    assert raised.value.diagnostics[0].code == "invalid-attribute"


def test_groups_do_not_count_from_the_end():
    groups = AbstractTensor((1, 2), "int64", elements=(0, -1))
    assert refusal_of(GroupedMatMul(), *tensors((1, 3), (2, 3, 4)), groups).code == "index-out-of-range"
