import pytest

from primcheck import AbstractTensor, CheckAndConvert
from primcheck.abstract import dtypes, evaluate, symbol
from primcheck.checks import AbortRule

N, M = symbol("n"), symbol("m")


def outcome(check):
    return [each.code for each in check.diagnostics], [str(each.cond) for each in check.requirements]


def test_a_requirement_is_proved_refuted_or_recorded():
    check = CheckAndConvert()
    assert check.equal(2 * N, N + N, "sizes") == 2 * N
    assert check.equal(N, 4, "sizes") == 4
    assert check.at_least("size", N, 3) == N  # proved by what the line above recorded
    check.equal(N, 5, "sizes")
    assert outcome(check) == (["dim-mismatch"], ["n == 4"])


@pytest.mark.parametrize(("ends", "accepted"), [("[]", [1, 2, 3]), ("[)", [1, 2]), ("(]", [2, 3]), ("()", [2])])
def test_ranges_have_open_or_closed_ends(ends, accepted):
    def passes(value):
        check = CheckAndConvert()
        check.in_range("x", value, 1, 3, ends)
        return not check.failed

    assert list(filter(passes, range(5))) == accepted


def test_broadcasting_two_symbols_is_not_their_maximum():
    check = CheckAndConvert()
    size = check.broadcast_sizes(N, M)
    (requirement,) = check.requirements
    for n, m, expected in [(0, 1, 0), (1, 0, 0), (1, 5, 5), (5, 1, 5), (5, 5, 5)]:
        assert evaluate(size, {"n": n, "m": m}) == expected
    assert not evaluate(requirement.cond, {"n": 2, "m": 3})
    assert check.broadcast_sizes(size, M) == size


def test_axes_come_back_counted_from_the_front():
    assert CheckAndConvert().axes("axes", [-1, 0], rank=3) == (2, 0)


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        (lambda check: check.axis("axis", 3, rank=3), "axis-out-of-range"),
        (lambda check: check.axes("axes", [2, -1], rank=3), "invalid-attribute"),
        (lambda check: check.rank(AbstractTensor((2,), "int32"), 2, 3), "rank-mismatch"),
        (lambda check: check.arity("inputs", 3, 1, 2), "arity"),
    ],
)
def test_a_fault_that_leaves_nothing_to_go_on_with_ends_the_rule(rule, code):
    check = CheckAndConvert()
    with pytest.raises(AbortRule):
        rule(check)
    assert outcome(check) == ([code], [])


def test_an_unknown_dtype_passes_every_check():
    check, unknown, known = CheckAndConvert(), AbstractTensor((), "unknown"), AbstractTensor((), "int32")
    assert check.same_dtype([unknown, known]) is dtypes.int32
    check.dtype(unknown, dtypes.FLOATS)
    check.dtype(known, dtypes.FLOATS)
    assert outcome(check) == (["unsupported-dtype"], [])


def test_messages_are_built_only_when_shown():
    class Costly:
        def __str__(self):
            raise AssertionError

    assert CheckAndConvert().require(N + 1 >= 1, "invalid-value", "{}", Costly())
