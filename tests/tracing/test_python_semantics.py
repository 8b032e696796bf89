"""Traced sizes act as Python's numbers do. Each report is held against eager calls of the same function."""

import copy
import itertools
import logging
import math
import numbers
import sys
import types

import numpy as np
import pytest

import primcheck as pc
from primcheck import ops
from primcheck.abstract import evaluate

SIZES = [{"n": n, "m": m} for n, m in itertools.product(range(1, 6), repeat=2)]


def check(function, dtype="float32", **options):
    return pc.check(lambda x: function(x, *x.shape), pc.AbstractTensor(("n", "m"), dtype), **options)


def assert_agrees_with_eager(report, function, sizes, dtype="float32"):
    try:
        result = function(ops.ones(tuple(sizes.values()), getattr(pc, dtype)), *sizes.values())
    except (ValueError, ZeroDivisionError):
        assert not report.accepts(**sizes)
        return
    output = report.outputs["output"]
    assert report.accepts(**sizes)
    if output.rank is None:  # it differs from path to path
        output = pc.check(report.graph, dims=sizes).outputs["output"]
    assert (tuple(evaluate(dim, sizes) for dim in output.shape), output.dtype) == (result.shape, result.dtype)


def with_a_fallback(x, n, m):
    try:
        rows = len(range(n))
    except ValueError:
        return x @ ops.ones((7, 7))
    return x[:rows]


@pytest.mark.parametrize(
    "function",
    [
        lambda x, n, m: x[0] if m in {3, 4} else x,
        lambda x, n, m: x[:, : {3: 1}.get(m, 2)],
        lambda x, n, m: x[0] if len({n, m}) == 1 else x,
        lambda x, n, m: ops.zeros((1 << m, n | 1)),
        lambda x, n, m: ops.zeros((int(math.log2(n)), round(round(m / 3, 1) * 10))),
        lambda x, n, m: x[[0, n - 1]],
        lambda x, n, m: sum(x[row] * row for row in range(n)),
        lambda x, n, m: x[:, : {"k3": 1}.get(f"k{m}", 2)],
        lambda x, n, m: x[:1] if str(x.shape) == "(3, 3)" else x,
        lambda x, n, m: x[: len(described(5 * n)) - 5],
        lambda x, n, m: ops.zeros((int(np.uint8(1) + n), pow(m, 2, 3))),
        with_a_fallback,
    ],
)
def test_what_needs_a_size_is_undecided_until_that_has_few_values(function):
    report = check(function)
    assert (report.verdict, [error.code for error in report.errors]) == ("undecided", ["undecided-branch"])
    assert not report.conditions
    ranged = check(function, dims={"n": (1, 4), "m": (3, 5)})
    assert ranged.contract.status == "holds"
    for sizes in {"n": 3, "m": 3}, {"n": 4, "m": 3}, {"n": 1, "m": 5}:
        assert_agrees_with_eager(check(function, dims=sizes), function, sizes)
        assert_agrees_with_eager(ranged, function, sizes)


def with_the_error_dropped(x, n, m):
    try:
        x.reshape(4, -1)
    finally:
        return x  # noqa: B012


def with_an_array_that_changes(x, n, m):
    rows = np.array([0])
    first = x[rows]
    rows[0] = 3
    return first + x[rows]


def on_kinds(x, n, m):
    is_plain = isinstance(n, int) and isinstance(n, numbers.Integral) and type(m) is int and isinstance(n / 2, float)
    return x if is_plain and isinstance(x, pc.Tensor) and (n > 3) is not None else x @ ops.ones((7, 7))


@pytest.mark.parametrize(
    "function",
    [
        lambda x, n, m: x[:1] if (n > 3) == (m > 3) else x,
        lambda x, n, m: x[:1] if (n > 3) ^ (m > 3) else x,
        lambda x, n, m: x[:1] if (n > 3) is True else x,
        lambda x, n, m: x[:1] if n == np.float32(4) else x,
        lambda x, n, m: x[:1] if n == np.array(4) else x,
        lambda x, n, m: x[:1] if n < 3.5 else x,
        lambda x, n, m: x[:1] if n / m < 1.5 else x,
        lambda x, n, m: x[:1] if n in (2, 4) else x,
        lambda x, n, m: ops.zeros((n // 4 + (n % 4 != 0), int(m > 3))),
        lambda x, n, m: ops.zeros((n >> 1, m << 1, n & 1, abs(n - m))),
        lambda x, n, m: ops.zeros((round(n), math.trunc(m), round(n / 2), math.ceil(m / 4), math.floor(n * 1.5))),
        lambda x, n, m: ops.zeros((int(n / 2), int(m**0.5), int(math.sqrt(n)), int(float(m)), len(x))),
        lambda x, n, m: ops.zeros((min(n, 3), max([n, m, 2]), max(n - m for _ in "ab") + 5)),
        lambda x, n, m: x / math.sqrt(n - 2) * math.log(m - 1),
        lambda x, n, m: x * (n > 3),
        lambda x, n, m: ops.zeros(pc.Tensor([n, m])) * pc.Tensor(n / 2) + pc.Tensor(x),
        lambda x, n, m: pc.Tensor([x[0], x[-1]]),
        lambda x, n, m: x[0] if hasattr(n, "dim") else x[: getattr(m, "value", m).numerator],
        lambda x, n, m: ops.zeros((int((n - 4) / 2) + 2,)),
        lambda x, n, m: [x, x.T, x[:1]][m % 3],
        with_the_error_dropped,
        with_an_array_that_changes,
        on_kinds,
    ],
)
def test_python_on_sizes_is_checked_for_all_of_them(function):
    report = check(function)
    assert report.verdict in ("valid", "conditional")
    for sizes in SIZES:
        assert_agrees_with_eager(report, function, sizes)


@pytest.mark.parametrize(
    ("dtype", "function"),
    [
        ("float32", lambda x, n, m: x[0] if n < math.inf and n > -0.5 and n != 2.5 else x),
        ("float32", lambda x, n, m: ops.zeros(divmod(10, n))),
        ("float32", lambda x, n, m: x[~n + 1]),
        ("float32", lambda x, n, m: copy.deepcopy(x).reshape(copy.deepcopy(x.shape))),
        ("float32", lambda x, n, m: ops.zeros((n * (m - 3) // (m - 3),))),
        ("float32", lambda x, n, m: x * (n / (m - 3))),
        ("float32", lambda x, n, m: x * (n - 3) ** -1),
        ("float32", lambda x, n, m: x.broadcast_to((m - 3, m))),
        ("float32", lambda x, n, m: ops.slice(x, (1, 0), (m - 3, 1))),
        ("int32", lambda x, n, m: x * 2**n),
        ("int32", lambda x, n, m: x * (n / 2) ** 0),
        ("int8", lambda x, n, m: x + 50 * n),
        ("uint8", lambda x, n, m: x + (n - 3)),
        ("bool_", lambda x, n, m: x * x.any().item()),
    ],
)
def test_arithmetic_on_sizes_gives_and_needs_what_it_does_eagerly(dtype, function):
    report = check(function, getattr(pc, dtype))
    for sizes in SIZES:
        assert_agrees_with_eager(report, function, sizes, dtype)


def test_a_whole_power_of_a_number_can_be_a_size():
    assert check(lambda x, n, m: ops.zeros((2**n,)), dims={"n": 3}).outputs["output"].shape == (8,)


def described(n):
    return f"size {n}"


def with_messages(x, n, m):
    def ensure(holds, message):
        assert holds, message

    print(f"got {x.shape}", described(n))
    logging.getLogger(__name__).warning("got %s", n)
    message = f"{n} rows" + str(m)
    ensure(n > 1, message)
    if m == 3:
        raise ValueError(f"{n} " + ("rows" if n > 2 else "pair"))
    with pc.named(f"width {m}"):
        return x + 1


def test_a_size_may_be_shown_without_its_value():
    report = check(with_messages)
    assert report.verdict == "conditional"
    assert [report.accepts(**sizes) for sizes in SIZES] == [each["n"] > 1 and each["m"] != 3 for each in SIZES]


def test_an_exit_is_a_condition():
    report = check(lambda x, n, m: sys.exit("too long") if n > 3 else x)
    assert [str(each.predicate) for each in report.conditions] == ["n <= 3"]


def test_a_number_beyond_int64_is_no_fault():
    assert check(lambda x, n, m: x if n < 2**70 and min(m, 2**70) > 0 else x.T).verdict == "undecided"


def test_each_way_starts_from_the_same_state():
    class Counter:
        __slots__ = ("calls",)
        total = 0

    counter, module = Counter(), types.ModuleType("settings")
    counter.calls = module.calls = 0
    space = {"settings": module, "__name__": "model"}
    exec("def count():\n    settings.calls += 1\n    count.calls += 1\n    return settings.calls, count.calls", space)
    count = space["count"]
    count.calls = 0

    def function(x, n, m):
        Counter.total += 1
        counter.calls += 1
        counts = Counter.total, counter.calls, *count()
        return ops.zeros(counts) if n > 2 else ops.ones(counts)

    assert check(function).outputs["output"].shape == (1, 1, 1, 1)


def test_the_wording_of_an_error_takes_no_further_runs(capsys):
    def function(x, n, m):
        print("run")
        if n > 3:
            raise ValueError("%d columns" % m)  # noqa: UP031
        return x

    assert not check(function, assume="m <= 100").accepts(n=4, m=1)
    assert capsys.readouterr().out.split() == ["run"] * 2
