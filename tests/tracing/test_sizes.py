import json
import math

import numpy as np
import pytest
from closeness import assert_close

import primcheck as pc
from primcheck import AbstractTensor, ops
from primcheck.abstract import evaluate

MATRIX = AbstractTensor(("n", "m"), "float32")


def with_many_steps(x):
    size = x.shape[0]
    for _ in range(400):
        size += 1
    return ops.zeros((size,))


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (lambda x: x.reshape(x.shape[1], x.shape[0]), ("m", "n")),
        (lambda x: ops.ones((2 * x.shape[0] + 1, x.shape[1] // 2, x.size % 3)), ("2*n + 1", "m // 2", "m*n % 3")),
        (lambda x: ops.zeros((np.int64(2) * x.shape[0] ** 2,)), ("2*n*n",)),
        (lambda x: ops.arange(x.shape[0], x.shape[0] + x.shape[1]), ("m",)),
        (lambda x: x[: x.shape[0] // 2], ("n // 2", "m")),
        (lambda x: x / x.shape[1] + x.shape[0] * x, ("n", "m")),
        (lambda x: x * x.shape[1] ** -0.5 + 1 / x.shape[0] - x.shape[0] / 2, ("n", "m")),
        (lambda x: x.half() * (0.5 * x.shape[0]), ("n", "m")),
        (lambda x: x - x.max().item(), ("n", "m")),
        (lambda x: ops.ones((ops.TensorShape()(x)[1].item(),)), ("m",)),
        (with_many_steps, ("n + 400",)),
    ],
)
def test_sizes_can_be_computed_with_and_passed(function, shape):
    graph = pc.trace(function, MATRIX)
    assert pc.check(graph).outputs["output"].shape == shape
    for sizes in (3, 4), (1, 5):
        x = np.random.default_rng(0).random(sizes, np.float32)
        actual = pc.run(graph, [x], verify=True)["output"]
        assert_close(actual.numpy(), function(pc.Tensor(x)).numpy(), rtol=1e-6)


def test_a_size_that_the_data_decides_can_be_passed():
    def function(x):
        positive = x[x > 0]
        return ops.concat((positive, ops.zeros((positive.shape[0] + 1,))))

    graph = pc.trace(function, MATRIX)
    assert pc.check(graph).outputs["output"].waits_on_data
    assert pc.run(graph, [[[1.0, -1.0, 2.0]]], verify=True)["output"].tolist() == [1, 2, 0, 0, 0]


def test_a_size_that_is_only_part_of_an_expression_can_be_passed():
    graph = pc.trace(lambda x: x.reshape(x.shape[0] // 2, 2), AbstractTensor(("2 * half",), "int32"))
    assert pc.check(graph).outputs["output"].shape == ("half", 2)
    assert pc.run(graph, [[1, 2, 3, 4]])["output"].tolist() == [[1, 2], [3, 4]]


def test_a_comparison_that_the_facts_decide_is_a_bool():
    def function(x, y):
        n, m = x.shape
        assert (n >= 0) is True
        assert n + m != -1
        assert x.shape == (n, m)
        ops.stack((x, y))
        assert x.shape == y.shape  # or the call would have failed
        return x

    assert pc.check(function, MATRIX, AbstractTensor(("k", "m"), "float32")).verdict == "conditional"


@pytest.mark.parametrize(
    "function",
    [
        lambda x: [x for _ in range(x.shape[0])],
        lambda x: x * math.tan(x.shape[0]),
        lambda x: [x] * int(x.sum()),
        lambda x: list(x),
        lambda x: np.asarray(x),
    ],
)
def test_needing_an_undecided_value_is_an_error_at_its_line(function):
    with pytest.raises(pc.CheckError) as raised:
        pc.trace(function, MATRIX)
    for (diagnostic,) in raised.value.diagnostics, pc.check(function, MATRIX).diagnostics:
        assert (diagnostic.code, diagnostic.location.line) == ("undecided-branch", function.__code__.co_firstlineno)
        assert diagnostic.help


@pytest.mark.parametrize("dims", [None, {"n": (1, 999)}])
def test_an_undecided_branch_refutes_no_size(dims):
    report = pc.check(lambda x: [x] * x.shape[0], pc.AbstractTensor(("n",), "float32"), dims=dims)
    assert (report.verdict, [each.code for each in report.errors]) == ("undecided", ["undecided-branch"])
    assert report.contract is None or report.contract.status == "undecided"
    with pytest.raises(ValueError, match="undecided"):
        report.accepts(n=4)


def test_an_assumption_settles_a_branch_and_binds_the_run():
    def function(x):
        return x[:8] if x.shape[0] > 8 else x

    assert pc.check(function, MATRIX).outputs["output"].shape == ("min(8, n)", "m")
    assert pc.check(function, MATRIX, assume="n <= 8").outputs["output"].shape == ("n", "m")
    graph = pc.trace(function, MATRIX, assume=["n >= 9"])
    assert pc.run(graph, [np.ones((9, 1), np.float32)])["output"].shape == (8, 1)
    with pytest.raises(pc.CheckError) as raised:
        pc.run(graph, [np.ones((3, 1), np.float32)])
    assert raised.value.diagnostics[0].code == "contract-violated"


def test_a_fixed_size_settles_a_branch():
    report = pc.check(lambda x: ops.stack([x[row] for row in range(x.shape[0])], 1), MATRIX, dims={"n": 3})
    assert report.outputs["output"].shape == ("m", 3)


@pytest.mark.parametrize("assume", [["n >"], ["k > 1"], ["n > 3", "n < 2"]])
def test_a_bad_assumption_is_refused(assume):
    with pytest.raises(ValueError, match="assumption"):
        pc.trace(lambda x: x, MATRIX, assume=assume)


IMAGE = AbstractTensor(("b", 3, "n", "n"), "float32")


@pytest.mark.parametrize(
    "function",
    [
        lambda x, n: ops.Softmax(n)(x),
        lambda x, n: ops.ReverseV2((n,))(x),
        lambda x, n: ops.Concat(n)((x, x)),
        lambda x, n: x.swapaxes(0, n),
        lambda x, n: x.chunk(n, 3)[0],
    ],
)
def test_a_size_as_an_attribute_needs_its_value_and_is_no_fault(function):
    report = pc.check(lambda x: function(x, x.shape[2]), IMAGE)
    assert (report.verdict, [each.code for each in report.diagnostics]) == ("undecided", ["undecided-branch"])
    settled = pc.check(lambda x: function(x, x.shape[2]), IMAGE, assume="n == 2")
    (output,), eager = settled.outputs.values(), function(ops.ones((5, 3, 2, 2)), 2)
    assert settled.verdict == "valid"
    assert tuple(evaluate(dim, {"b": 5, "n": 2}) for dim in output.shape) == eager.shape


@pytest.mark.parametrize(
    "function",
    [
        lambda x, n: ops.avg_pool2d(x, (n, n)),
        lambda x, n: ops.max_pool2d(x, n // 2),
        lambda x, n: ops.AvgPool((n - 1, 2), (1, n))(x),
        lambda x, n: ops.adaptive_avg_pool2d(x, (n - 3, None)),
        lambda x, n: ops.adaptive_max_pool2d(x, n // 2),
        lambda x, n: ops.conv2d(x, ops.ones((2, 3, 3, 3)), stride=n // 2, pad_mode="pad", padding=n % 2),
        lambda x, n: ops.conv_transpose2d(x, ops.ones((3, 2, 3, 3)), stride=n // 2, padding=n % 2),
        lambda x, n: ops.ResizeNearestNeighbor((2 * n, n - 2))(x),
        lambda x, n: ops.Pad(((0, 0), (0, 0), (4 - n, n % 2), (0, 0)))(x),
        lambda x, n: ops.triu(x, 3 - n),
        lambda x, n: ops.interpolate(x, scale_factor=(n + 0.5) / 4, mode="area")[..., :1, :1],
    ],
)
def test_a_size_as_a_window_or_a_padding_stays_symbolic(function):
    graph = pc.trace(lambda x: function(x, x.shape[2]), IMAGE)
    report = pc.check(graph)
    assert report.verdict in ("valid", "conditional")
    for n in range(1, 7):
        x = np.random.default_rng(0).random((2, 3, n, n), np.float32)
        try:
            eager = function(pc.Tensor(x), n)
        except pc.CheckError:
            assert not report.accepts(n=n)
            continue
        assert report.accepts(n=n)
        assert tuple(evaluate(dim, {"b": 2, "n": n}) for dim in report.outputs["output"].shape) == eager.shape
        np.testing.assert_array_equal(pc.run(graph, [x], verify=True)["output"].numpy(), eager.numpy())


def test_a_float_computed_from_a_size_is_no_fault_as_an_attribute():
    assert pc.check(lambda x: ops.L2Normalize(epsilon=1 / x.shape[0])(x), IMAGE).verdict == "undecided"


def serialising(x):
    json.dumps([x.shape[0]])
    return x


def test_a_size_that_the_standard_library_refuses_leaves_the_verdict_undecided():
    report = pc.check(serialising, MATRIX)
    (finding,) = report.diagnostics
    assert (report.verdict, finding.code) == ("undecided", "undecided-branch")
    assert finding.location.code == "json.dumps([x.shape[0]])"
    assert pc.check(serialising, AbstractTensor((2, "m"), "float32")).verdict == "valid"


def test_another_refusal_of_the_standard_library_is_the_functions_own():
    with pytest.raises(TypeError, match="set"):
        pc.check(lambda x: json.dumps([set(), x.shape[0]]), MATRIX)
