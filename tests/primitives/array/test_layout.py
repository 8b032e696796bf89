import pytest
from symbolic import check, codes, conditions, shape


@pytest.mark.parametrize(
    ("x", "nodes", "expected"),
    [
        ("b, t, 8", "y = Reshape(x, [0, 0, 2, -1])", "b, t, 2, 4"),
        ("b, t, 8", "y = Reshape(x, [-1, 8])", "b * t, 8"),
        ("b, t, 8", "y = Flatten <axis = -1> (x)", "b * t, 8"),
        ("b, t", "y = Flatten <axis = 0> (x)", "1, b * t"),
        ("b, 1, t", "y = Squeeze(x, [-2])", "b, t"),
        ("1, 3, 1", "y = Squeeze(x)", "3"),
        ("b, t", "y = Unsqueeze(x, [-1, 0])", "1, b, t, 1"),
        ("b, t, 8", "y = Transpose <perm = [2, 0, 1]> (x)", "8, b, t"),
        ("b, 1", "y = Expand(x, [2, 1, 5])", "2, b, 5"),
        ("b, 3", "y = Tile(x, [2, 0])", "2 * b, 0"),
        ("b, t, 8", "s = Shape <start = -2> (x)  y = ConstantOfShape(s)", "t, 8"),
    ],
)
def test_results_are_exact(x, nodes, expected):
    report = check(f"float[{x}] x", nodes)
    assert (report.verdict, shape(report)) == ("valid", expected)


@pytest.mark.parametrize(
    ("x", "nodes", "expected"),
    [
        ("n", "y = Reshape(x, [-1, 4])", "n % 4 == 0"),
        ("b, n", "y = Reshape(x, [0, 2, 3])", "n == 6"),
        ("b, n", "y = Squeeze(x, [1])", "n == 1"),
    ],
)
def test_open_requirements_become_conditions(x, nodes, expected):
    assert conditions(check(f"float[{x}] x", nodes)) == [expected]


@pytest.mark.parametrize(
    ("nodes", "code"),
    [
        ("y = Reshape(x, [4, 2])", "element-count"),
        ("y = Reshape(x, [-1, 4])", "element-count"),
        ("y = Reshape(x, [-1, -1])", "invalid-value"),
        ("y = Reshape(x, [-2, 3])", "invalid-value"),
        ("y = Reshape(x, [2, 3, 0])", "invalid-value"),
        ("y = Squeeze(x, [0])", "dim-mismatch"),
        ("y = Unsqueeze(x, [3])", "axis-out-of-range"),
        ("y = Unsqueeze(x, [0, -4])", "invalid-attribute"),
        ("y = Transpose <perm = [0, 0]> (x)", "invalid-attribute"),
        ("y = Expand(x, [4])", "broadcast-mismatch"),
        ("y = Tile(x, [2])", "dim-mismatch"),
        ("y = Tile(x, [1, -1])", "invalid-value"),
    ],
)
def test_refusals(nodes, code):
    assert codes(check("float[2, 3] x", nodes)) == [code]


def test_a_zero_is_a_size_with_allowzero():
    assert shape(check("float[2, 0] x", "y = Reshape <allowzero = 1> (x, [0, 5])")) == "0, 5"


def test_expanding_a_symbol_allows_one():
    report = check("float[n] x", "y = Expand(x, [4])")
    assert [n for n in range(1, 7) if report.accepts(n=n)] == [1, 4]


def test_squeezing_every_unit_axis_of_a_symbolic_shape_is_undecided():
    report = check("float[n, 1] x", "y = Squeeze(x)")
    assert (report.verdict, report.outputs["y"].rank) == ("undecided", None)


def test_a_target_that_is_data_keeps_its_rank():
    y = check("float[n] x, int64[3] target", "y = Reshape(x, target)").outputs["y"]
    assert (y.rank, y.waits_on_data) == (3, True)


def test_rows_that_cut_across_a_varying_axis_are_warned_of():
    assert "batch-absorbs-size" in codes(check("float[b, 4, w] x", "y = Reshape(x, [-1, 64])"))
