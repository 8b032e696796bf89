"""Random Python functions, with each report and each traced graph held against eager calls at many sizes.

`python tests/tracing/test_random_programs.py FIRST LAST` tries other seeds.
"""

import itertools
import math
import random
import sys
import textwrap

import numpy as np
import pytest

import primcheck as pc
from primcheck import ops
from primcheck.abstract import evaluate, on_inputs_only

MATRIX = pc.AbstractTensor(("n", "m"), "float32")
LARGEST = 6
SIZES = [{"n": n, "m": m} for n, m in itertools.product(range(1, LARGEST + 1), repeat=2)]
FAILURES = (AssertionError, ValueError, IndexError, TypeError, ZeroDivisionError)

NUMBERS = [
    *("{atom}",) * 6,
    *("({n} + {n})", "({n} - {k})", "({n} * {k})", "({n} // {k})", "({n} % {k})", "({k} * 2 // {n})", "abs({n} - {n})"),
    *("min({n}, {n})", "max({n}, {n})", "int({n} / {k})", "round({n} / 2)", "math.ceil({n} / {k})"),
    *("int({n} * 0.75)", "int(math.sqrt({n}))", "({n} if {size_test} else {n})"),
]
ATOMS = ["n", "m", "x.shape[0]", "x.shape[1]", "len(x)", "1", "2", "3"]
SIZE_TESTS = [
    *("{n} > {k}", "{n} <= {n}", "{n} == {n}", "{n} != {k}", "{n} % 2", "{n} in (1, 4)", "{n} / 2 < {n}"),
    *("({size_test} or {size_test})", "({size_test} and {size_test})", "isinstance({n}, int)", "x.shape == y.shape"),
]
TESTS = [*("{size_test}",) * 5, "x.sum() > 0", "(y > 1).any()", "y[y > 0].shape[0] > {k}", "y.sum().item() < {n}"]
STATEMENTS = [
    *("x = x[:{n}]", "x = x[:, {n}:]", "x = x.T", "x = x + y", "x = x @ y.T", "x = x.reshape({n}, -1)", "x = x * {n}"),
    *("x = ops.concat((x, y), {axis})", "x = ops.pad(x, (0, {n}))", "x = x + ops.ones({n})", "x = x[{n}][None]"),
    *("x = x.tile(({n}, 1))", "x = ops.avg_pool1d(x[None], {n})[0]", "x = ops.tril(x, {n} - 2)", "x = x.half()"),
    *("x = x.chunk(2, {axis})[-1]", "x[{n}] = {n}", "x[:, :{n}] = y[:1]", "x[x > 1] = 0", "x[1:].add_(y[0])"),
    *("assert {test}, f'not {{n}}'", "if {test}:\n    raise ValueError('%d is bad' % m)", "if {test}:\n    return x"),
    *("state.calls += 1; x = x + state.calls", "x = [x, y][{n} % 3]"),
]
BLOCKS = [
    *("if {test}:\n{block}", "if {test}:\n{block}\nelse:\n{block}") * 3,
    *("for _ in range(min({n}, 2)):\n    x = x[1:]", "for row in range({n}):\n    x[row] = row"),
    *("try:\n{block}\nexcept ValueError:\n{block}", "try:\n{block}\nexcept KeyError:\n    pass"),
    "while x.shape[1] > 1:\n    x = x[:, ::2]",
]


class Writer(dict):
    """Fills each field of a template with a random part."""

    def __init__(self, seed):
        self.chance, self.depth = random.Random(seed), 0

    def __missing__(self, kind):
        if kind == "block":
            return textwrap.indent("\n".join(self["statement"] for _ in range(self.chance.randint(1, 2))), "    ")
        is_deep = self.depth > 2
        choices = {
            "n": ATOMS if is_deep else NUMBERS,
            "atom": ATOMS,
            "k": ["2", "3", "4"],
            "axis": ["0", "1"],
            "size_test": SIZE_TESTS[:5] if is_deep else SIZE_TESTS,
            "test": TESTS,
            "statement": STATEMENTS if self.depth else STATEMENTS + BLOCKS * 2,
        }[kind]
        self.depth += 1
        text = self.chance.choice(choices).format_map(self)
        self.depth -= 1
        return text


class State:
    calls = 0


def program(seed):
    writer = Writer(seed)
    body = "\n".join(["n, m = y.shape", "x = y.copy()", *(writer["statement"] for _ in range(3)), "return x"])
    source = f"def function(y, state):\n{textwrap.indent(body, '    ')}\n"
    names = {"math": math, "ops": ops, "__name__": "program"}
    exec(compile(source, f"<program {seed}>", "exec"), names)
    return names["function"], source


def eager_runs(function, sizes):
    """Each input, with its result, or with None where the call fails."""
    noise = np.random.default_rng(0).integers(-2, 3, tuple(sizes.values()))
    for y in (noise, np.full_like(noise, 2), np.full_like(noise, -1)):
        y = y.astype(np.float32)
        try:
            yield y, function(pc.Tensor(y), State()).numpy()
        except FAILURES:
            yield y, None


def assert_report_is_true(report, sizes, runs):
    if not all(evaluate(each, sizes) for each in report.assumptions):
        return
    if report.verdict == "invalid" or not all(evaluate(each.predicate, sizes) for each in report.conditions):
        assert all(result is None for _, result in runs), f"a false alarm at {sizes}"
    elif report.verdict != "undecided" and not report.unchecked:
        assert all(result is not None for _, result in runs), f"a silent pass at {sizes}"
    output = report.outputs.get("output")
    for result in (result for _, result in runs if result is not None and output is not None):
        assert output.dtype.name in ("?", "unknown", result.dtype.name)
        for dim, size in zip(output.shape, result.shape, strict=True) if output.rank is not None else ():
            assert not on_inputs_only(dim) or evaluate(dim, sizes) == size, f"a wrong shape at {sizes}"


def assert_graph_is_true(graph, runs):
    for y, expected in runs:
        if expected is None:
            with pytest.raises(pc.CheckError):
                pc.run(graph, [y])
        else:
            np.testing.assert_array_equal(pc.run(graph, [y], verify=True)["output"].numpy(), expected, strict=True)


def verdicts_of(seed):
    """For all sizes and for a small contract. AssertionError if anything that is said is false."""
    function, source = program(seed)
    print(source)
    runs = [list(eager_runs(function, sizes)) for sizes in SIZES]
    never_works = all(result is None for each in runs for _, result in each)
    verdicts = []
    for dims in None, dict.fromkeys("nm", (1, LARGEST)):
        try:
            report = pc.check(function, MATRIX, State(), dims=dims)
        except FAILURES as error:
            assert never_works and not isinstance(error, pc.CheckError), (
                "only an exception of every call passes through"
            )
            return ["raises"] * 2
        for sizes, each in zip(SIZES, runs, strict=True):
            assert_report_is_true(report, sizes, each)
        if dims and report.contract.status == "holds" and not report.unchecked:
            assert all(result is not None for each in runs for _, result in each), "the contract does not hold"
        if dims and (sizes := report.contract.counterexample):
            assert any(result is None for _, result in runs[SIZES.index({"n": 1, "m": 1} | sizes)]), "no counterexample"
        if not dims and report.verdict in ("valid", "conditional"):
            for each in runs[seed % 5 :: 5]:
                assert_graph_is_true(report.graph, each)
        verdicts.append(str(report.verdict))
    return verdicts


def test_random_programs_agree_with_eager_calls():
    verdicts = [verdicts_of(seed) for seed in range(1, 5)]
    assert {"valid", "conditional"} & {verdict for pair in verdicts for verdict in pair}


if __name__ == "__main__":
    for seed in range(*map(int, sys.argv[1:])):
        print(seed, verdicts_of(seed))
