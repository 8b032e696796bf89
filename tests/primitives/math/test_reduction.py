import pytest

import primcheck as pc
from primcheck import AbstractTensor, ops
from primcheck.abstract import Span, evaluate, symbol
from primcheck.primitives.math.reduction import Accumulate, ArgReduce, Reduce, Softmax

n, m = symbol("n"), symbol("m")


def test_sizes_are_multiplied_and_added_symbolically():
    sizes = AbstractTensor.vector([n, m, 3])
    assert Reduce("prod").infer(sizes).elements == (3 * n * m,)
    assert Accumulate("sum", exclusive=True).infer(sizes, 0).elements == (0, n, n + m)
    assert Accumulate("prod", reverse=True).infer(sizes, 0).elements == (3 * n * m, 3 * m, 3)


@pytest.mark.parametrize(("how", "combine"), [("sum", sum), ("max", max), ("min", min), ("all", all), ("any", any)])
@pytest.mark.parametrize("sizes", [{"n": 0, "m": 0}, {"n": 2, "m": 0}, {"n": 9, "m": 4}])
def test_each_column_of_symbolic_elements_is_reduced(how, combine, sizes):
    result = Reduce(how).infer(AbstractTensor((2, 2), "int64", elements=(n, 5, m, n)), 0)
    expected = [combine([sizes["n"], sizes["m"]]), combine([5, sizes["n"]])]
    assert [evaluate(item, sizes) for item in result.elements] == expected


def test_a_total_that_may_wrap_round_is_unknown():
    assert Reduce("sum").infer(AbstractTensor((2,), "int8", elements=(n, 100))).elements is None


def test_the_greatest_of_a_range_is_its_end():
    positions = AbstractTensor(("n",), "int64", spans=(Span(m, m + n - 1, True, 1),))
    assert Reduce("max").infer(positions).elements == (m + n - 1,)


def test_the_running_sum_of_ones_is_a_ramp():
    ones = AbstractTensor((1, "n"), "int64", spans=(Span(1, 1, True),))
    assert Accumulate("sum").infer(ones, 1).spans == (Span(1, n, True, step=1, row_step=1),)
    assert Reduce("sum").infer(ones, 1).elements == (n,)


def test_a_position_is_bounded_but_sets_no_limit():
    assert ArgReduce("max", 1).infer(AbstractTensor(("m", "n"), "float32")).spans == (Span(0, n - 1, False),)


@pytest.mark.parametrize(
    ("keep_dims", "count", "expected"),
    [(True, 2, [-1, 1, -1]), (True, None, [-1, 1, -1]), (False, 1, [-1, -1]), (False, None, [-2])],
)
def test_unknown_axes_keep_what_rank_can_be_known(keep_dims, count, expected):
    result = Reduce("sum", keep_dims).infer(AbstractTensor((3, 1, 4), "float32"), AbstractTensor((count,), "int64"))
    assert result.shape.to_vector() == expected


def test_reducing_everything_needs_no_rank():
    assert ops.ReduceSum().infer(AbstractTensor(None, "float32")).shape == ()


def test_an_empty_axis_has_an_identity():
    assert Reduce("max").infer(AbstractTensor((0, 3), "float32"), 0).shape == (3,)


@pytest.mark.parametrize(
    ("op", "arguments", "code"),
    [
        (ops.ReduceMax(), [0], "invalid-value"),
        (ArgReduce("max", 0), [], "invalid-value"),
        (ops.ArgMaxWithValue(2), [], "axis-out-of-range"),
        (ops.ReduceSum(), [(1, -1)], "invalid-attribute"),
        (Reduce(), [2], "axis-out-of-range"),
        (Accumulate(), [-3], "axis-out-of-range"),
        (Softmax(2), [], "axis-out-of-range"),
    ],
)
def test_a_bad_axis_is_reported_once(op, arguments, code):
    with pytest.raises(pc.CheckError) as raised:
        op.infer(AbstractTensor((0, 3), "float32"), *arguments)
    assert [diagnostic.code for diagnostic in raised.value.diagnostics] == [code]
