import itertools

import pytest
from symbolic import accepted, check, codes, shape, shape_at

END = 2**63 - 1


@pytest.mark.parametrize("step", [1, 2, -1, -3])
def test_a_symbolic_length_is_pythons_at_every_size(step):
    for start, end in itertools.product([0, 2, -1, -3, END], [0, 3, -2, END, -END]):
        report = check("float[n] x", f"y = Slice(x, [{start}], [{end}], [0], [{step}])")
        for n in range(1, 8):
            first = max(start, -n)  # ONNX clamps a start that lies before the axis, even going backwards
            assert shape_at(report, n=n) == (len(range(n)[first:end:step]),), (start, end, n)


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [("[0], [512]", "min(n, 512)"), (f"[-4], [{END}]", "min(n, 4)"), (f"[0], [{END}]", "n"), ("[3], [2]", "0")],
)
def test_common_slices_read_simply(bounds, expected):
    assert shape(check("float[n] x", f"y = Slice(x, {bounds})")) == expected


def test_a_table_cut_to_a_length_limits_that_length():
    report = check("float[8] table, float[n] x", "s = Shape(x)  cut = Slice(table, [0], s)  y = Add(cut, x)")
    assert accepted(report) == list(range(1, 9))


def test_a_bound_that_may_be_negative_counts_from_the_end_when_it_is():
    report = check("float[6] x, float[n] other", "s = Shape(other)  end = Sub(s, [3])  y = Slice(x, [0], end)")
    assert [shape_at(report, n=n) for n in (1, 3, 5, 20)] == [(4,), (0,), (2,), (6,)]


def test_bounds_from_data_leave_the_other_axes_alone():
    y = check("float[n, 5] x, int64[1] end", "y = Slice(x, [0], end, [1])").outputs["y"]
    assert (str(y.shape[0]), y.waits_on_data) == ("n", True)


def test_bounds_are_attributes_in_old_opsets():
    assert shape(check("float[n, 5] x", "y = Slice <starts = [1], ends = [-1], axes = [1]> (x)", opset=9)) == "n, 3"


@pytest.mark.parametrize(
    ("bounds", "code"),
    [
        ("[0], [2], [0], [0]", "invalid-value"),
        ("[0], [2], [2]", "axis-out-of-range"),
        ("[0, 0], [2, 2], [1, -1]", "invalid-attribute"),
        ("[0, 0], [2]", "dim-mismatch"),
    ],
)
def test_refusals(bounds, code):
    assert codes(check("float[4, 5] x", f"y = Slice(x, {bounds})")) == [code]
