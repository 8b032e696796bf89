import numpy as np
import pytest
from symbolic import accepted, check, codes, conditions, model, shape, shape_at

import primcheck as pc

POSITIONS = "n = Size(x)  r = Range(0, n, 1)  "


@pytest.mark.parametrize(
    ("inputs", "nodes", "expected"),
    [
        ("float[9, d] x, int64[b, t] i", "y = Gather(x, i)", "b, t, d"),
        ("float[b, 4, d] x", "y = Gather <axis = 1> (x, -1)", "b, d"),
        ("float[b, 4] x, int64[b, k] i", "y = GatherElements <axis = 1> (x, i)", "b, k"),
        ("float[b, 4, d] x, int64[b, k, 1] i", "y = GatherND <batch_dims = 1> (x, i)", "b, k, d"),
        ("float[4, d] x, int64[k, 1] i, float[k, d] u", "y = ScatterND(x, i, u)", "4, d"),
        ("int64[b, t] i", "y = OneHot <axis = 1> (i, 7, [0.0, 1.0])", "b, 7, t"),
        ("float[n] x", POSITIONS + "y = Identity(r)", "n"),
        ("float[n] x", "s = Shape(x)  ones = Expand(1, s)  y = NonZero(ones)", "1, n"),
    ],
)
def test_results_are_exact(inputs, nodes, expected):
    report = check(inputs, nodes)
    assert (report.verdict, shape(report)) == ("valid", expected)


@pytest.mark.parametrize(
    ("indices", "largest"),
    [("i = Identity(r)", 8), ("i = Add(r, 2)", 6), ("i = Mul(r, 2)", 4), ("i = Neg(r)", 9), ("i = Min(r, 7)", 12)],
)
def test_a_range_of_indices_limits_its_length(indices, largest):
    report = check("float[n] x, float[8, 2] table", f"{POSITIONS} {indices}  y = Gather(table, i)")
    assert accepted(report) == list(range(1, largest + 1))


def test_coordinates_are_bounded_column_by_column():
    columns = "c = Unsqueeze(r, [1])  zeros = Mul(c, 0)  i = Concat <axis = 1> (zeros, c)"
    report = check("float[n] x, float[1, 8] table", f"{POSITIONS} {columns}  y = GatherND(table, i)")
    assert conditions(report) == ["n <= 8"]


def test_a_constant_index_sets_a_least_size():
    assert conditions(check("float[n] x", "y = Gather(x, [1, -4])")) == ["n >= 4"]


def test_two_counts_of_nonzero_elements_differ():
    report = check("float[n] x, float[n] z", "y = NonZero(x)  other = NonZero(z)")
    assert report.values["y"].waits_on_data
    assert shape(report) != shape(report, "other")


@pytest.mark.parametrize(
    ("nodes", "code"),
    [
        ("y = Gather(x, [2])", "index-out-of-range"),
        ("y = Gather <axis = 1> (x, [-4])", "index-out-of-range"),
        ("y = Gather <axis = 2> (x, [0])", "axis-out-of-range"),
        ("y = GatherND(x, [[0, 0, 0]])", "rank-mismatch"),
        ("y = GatherND(x, [[1, 2], [2, 1]])", "index-out-of-range"),
        ("y = GatherElements(x, [[0, 0, 0, 0]])", "dim-mismatch"),
        ("y = ScatterND(x, [[0]], [[1.0, 2.0]])", "dim-mismatch"),
        ("y = ScatterElements(x, [[0]], [[1.0, 2.0]])", "dim-mismatch"),
        ("y = OneHot(x, 0, [0, 1])", "invalid-value"),
        ("y = Range(0, 4, 0)", "invalid-value"),
    ],
)
def test_refusals(nodes, code):
    assert codes(check("float[2, 3] x", nodes)) == [code]


def test_an_index_that_is_data_is_checked_when_it_runs():
    gather = model("float[3] x, int64[1] i", "y = Gather(x, i)")
    assert pc.check(gather).verdict == "valid"
    with pytest.raises(pc.CheckError) as raised:
        pc.run(gather, [np.zeros(3, np.float32), np.array([3])])
    assert [each.code for each in raised.value.diagnostics] == ["index-out-of-range"]


def test_the_depth_of_one_hot_is_a_scalar_or_a_vector():
    assert codes(check("int64[n] i, float[2] v", "y = OneHot(i, [[4]], v)")) == ["rank-mismatch"]


def test_compress_counts_a_known_mask_that_may_be_longer_than_the_axis():
    report = check("float[n] x", "mask = Cast <to = 9> ([1, 0, 1])  y = Compress(x, mask)")
    assert [shape_at(report, n=n) for n in range(5)] == [(0,), (1,), (1,), (2,), (2,)]


def test_an_element_of_a_range_is_known_from_its_index():
    nodes = "s = Shape(x)  n = Squeeze(s)  r = Range(3, n, 2)  last = Gather(r, [-1])  y = ConstantOfShape(last)"
    report = check("float[n] x", nodes)
    assert [shape_at(report, n=n) for n in (4, 5, 6, 9)] == [(3,), (3,), (5,), (7,)]
