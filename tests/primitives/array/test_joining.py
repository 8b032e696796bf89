from itertools import permutations

import pytest
from symbolic import accepted, check, codes, conditions, shape

import primcheck as pc
from primcheck import AbstractTensor, ops


@pytest.mark.parametrize("shapes", list(permutations([(2, None), (None, 3), None])))
def test_partial_shapes_merge_in_any_order(shapes):
    stacked = ops.Stack(axis=-1).infer([AbstractTensor(each, "float32") for each in shapes])
    assert stacked == AbstractTensor((2, 3, 3), "float32")


def test_mismatch_names_both_inputs():
    with pytest.raises(pc.CheckError) as raised:
        ops.Stack().infer((AbstractTensor((2,), "int32"), AbstractTensor((5,), "int32")))
    (diagnostic,) = raised.value.diagnostics
    assert diagnostic.code == "dim-mismatch"
    assert [label.input for label in diagnostic.labels] == [0, 1]


def test_lengths_add_up_and_the_other_axes_must_agree():
    report = check("float[b, past] x, float[4, t] z", "y = Concat <axis = -1> (x, z)")
    assert (shape(report), conditions(report)) == ("4, past + t", ["b == 4"])


def test_equal_parts_need_a_multiple():
    report = check("float[n] x", "y, b, c = Split(x)", opset=13)
    assert (shape(report), conditions(report)) == ("n // 3", ["n % 3 == 0"])


def test_a_count_of_parts_leaves_the_last_one_shorter():
    report = check("float[7] x", "a, b, y = Split <num_outputs = 3> (x)")
    assert (shape(report, "a"), shape(report)) == ("3", "1")


def test_computed_lengths_must_not_be_negative():
    nodes = "s = Shape(x)  rest = Sub(s, [3])  both = Concat <axis = 0> ([3], rest)  a, y = Split(x, both)"
    report = check("float[n] x", nodes)
    assert (shape(report), accepted(report, range(1, 6))) == ("n - 3", [3, 4, 5])


@pytest.mark.parametrize(
    ("nodes", "code"),
    [
        ("y = Concat <axis = 0> (x, [[1.0]])", "dim-mismatch"),
        ("y = Concat <axis = 0> (x, [1.0])", "rank-mismatch"),
        ("y = Concat <axis = 0> (x, [[1, 2, 3]])", "dtype-mismatch"),
        ("y = Concat <axis = 2> (x, x)", "axis-out-of-range"),
        ("y, z = Split(x, [1, 2])", "dim-mismatch"),
        ("y, z = Split(x, [3, -1])", "invalid-value"),
        ("y, z = Split <num_outputs = 3> (x)", "arity"),
    ],
)
def test_refusals(nodes, code):
    assert codes(check("float[2, 3] x", nodes))[0] == code


@pytest.mark.parametrize("sizes", [[1, 1, 0], [0, 1, 1], [2, 0, 0], [1, 0, 1]], ids=str)
def test_an_empty_part_does_not_lose_the_elements_of_the_others(sizes):
    nodes = f"s = Shape(x)  p, q, r = Split(s, {sizes})  t = Concat <axis = 0> (p, q, r)  y = Reshape(x, t)"
    report = check("float[b, n] x", nodes)
    assert (report.verdict, shape(report)) == ("valid", "b, n")


def test_an_empty_part_does_not_lose_the_bounds_of_the_others():
    nodes = "n = Size(x)  r = Range(0, n, 1)  i = Concat <axis = 0> (r, none)  y = Gather(table, i)"
    assert conditions(check("float[n] x, int64[0] none, float[8] table", nodes)) == ["n <= 8"]


def test_an_empty_operand_does_not_stop_folding():
    nodes = "total = ReduceProd(none)  y = ConstantOfShape(total)"
    assert shape(check("int64[0] none", nodes)) == "1"
