import pytest
from symbolic import check, codes, conditions, shape

INPUTS = "float[n, 3] x, float[m, 3] z"
PAIR = "s = SequenceConstruct(x, z)  "


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        (PAIR + "y = SequenceAt(s, -1)", "m, 3"),
        (PAIR + "t = SequenceErase(s)  y = SequenceAt(t, -1)", "n, 3"),
        (PAIR + "t = SequenceInsert(s, z, 0)  y = ConcatFromSequence <axis = 0> (t)", "2 * m + n, 3"),
        ("s = SplitToSequence(x)  y = ConcatFromSequence <axis = 1> (s)", "1, 3 * n"),
        ("s = SplitToSequence <keepdims = 0> (x)  y = ConcatFromSequence <axis = 1, new_axis = 1> (s)", "3, n"),
        ("s = SplitToSequence <axis = 1> (x, 2)  y = SequenceAt(s, 1)", "n, 1"),
        ("o = Optional(x)  y = OptionalGetElement(o)", "n, 3"),
    ],
)
def test_results_are_exact(nodes, expected):
    report = check(INPUTS, nodes)
    assert (report.verdict, shape(report)) == ("valid", expected)


def test_a_position_sets_a_least_length():
    assert conditions(check(INPUTS, "s = SplitToSequence(x)  y = SequenceAt(s, 2)")) == ["n >= 3"]


def test_stacked_items_must_agree():
    report = check(INPUTS, PAIR + "y = ConcatFromSequence <axis = 0, new_axis = 1> (s)")
    assert report.accepts(n=2, m=2)
    assert not report.accepts(n=2, m=1)


def test_a_position_that_is_data_keeps_what_the_items_share():
    y = check(INPUTS + ", int64 i", PAIR + "y = SequenceAt(s, i)").outputs["y"]
    assert (y.shape[1], y.waits_on_data) == (3, True)


@pytest.mark.parametrize(
    ("nodes", "code"),
    [
        (PAIR + "y = SequenceAt(s, 2)", "index-out-of-range"),
        (PAIR + "y = SequenceInsert(s, [1])", "dtype-mismatch"),
        ("s = SequenceEmpty()  y = SequenceErase(s)", "index-out-of-range"),
        ("s = SequenceEmpty()  y = ConcatFromSequence <axis = 0> (s)", "arity"),
        ("y = SplitToSequence <axis = 1> (x, [1, 1])", "dim-mismatch"),
        ("y = SequenceAt(x, 0)", "argument-kind"),
    ],
)
def test_refusals(nodes, code):
    assert codes(check(INPUTS, nodes))[0] == code
