"""Sizes that go through floats, against what ONNX Runtime computes."""

import random

import numpy as np
import onnxruntime
import pytest
from symbolic import accepted, check, codes, conditions, model

import primcheck as pc
from primcheck.abstract import evaluate

INPUTS = "bool[n] a, bool[m] b"
FLOAT32, FLOAT16, FLOAT64, BFLOAT16 = 1, 10, 11, 16
SMALL = [(n, m) for n in range(1, 330) for m in (1 + n * 7 % 41, 100)]
LARGE = [(2**power + step, 3**power % 1009) for power in range(8, 25) for step in (-6, -1, 0, 1, 4)]
AROUND_SQUARES = [(side * side + step, 1) for side in (22, 45, 255, 1000, 2047, 2048, 4095) for step in (-1, 0, 1)]
ELEMENTS = np.zeros(2**24 + 4, bool)


def runner(made):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    made.graph.output[0].ClearField("type")
    session = onnxruntime.InferenceSession(made.SerializeToString(), options)
    return lambda **inputs: session.run(None, inputs)[0]


def nodes_for(formula, dtype):
    """`Floor(Mul(n, 0.7))` as nodes that compute it in `dtype`, and convert it to the integer `y`."""
    nodes = ["sn = Shape(a)", "sm = Shape(b)", *(f"{name} = Cast <to = {dtype}> (s{name})" for name in "nm")]

    def added(operator, *operands):
        names = [added(f"Cast <to = {dtype}> ", repr(float(x))) if not isinstance(x, str) else x for x in operands]
        nodes.append(f"v{len(nodes)} = {operator}({', '.join(names)})")
        return f"v{len(nodes) - 1}"

    scope = {name: lambda *operands, name=name: added(name, *operands) for name in [*BINARY, *UNARY, "Pow"]}
    scope |= {name: lambda x, to=to: added(f"Cast <to = {dtype}> ", added(f"Cast <to = {to}> ", x)) for name, to in VIA}
    scope |= {name: lambda *operands, name=name: added(name, *operands) for name in COMPARISONS}
    result = eval(formula, scope | {"n": "n", "m": "m"})
    return "  ".join([*nodes, f"y = Cast <to = 7> ({result})"])


BINARY = ["Add", "Sub", "Mul", "Mul", "Div", "Div", "Min", "Max"]
UNARY = ["Floor", "Ceil", "Round", "Neg", "Abs", "Sqrt", "Reciprocal"]
COMPARISONS = ["Less", "LessOrEqual", "Greater", "Equal"]
VIA = [("Half", FLOAT16), ("Single", FLOAT32), ("Whole", 7)]
CONSTANTS = [
    1,
    2,
    3,
    7,
    10,
    16,
    64,
    0.5,
    0.5,
    0.25,
    1.5,
    0.1,
    0.3,
    0.7,
    0.9,
    1.1,
    1.3,
    0.35,
    0.709,
    1 / 3,
    2 / 7,
    -0.7,
    -3,
]


def sizes_compared(formula, dtype):
    """At how many sizes the inferred formula applies. It must be right at each."""
    made = model(INPUTS, nodes_for(formula, dtype))
    report = pc.check(made)
    assert not report.errors, formula
    (element,) = report.outputs["y"].elements or (None,)
    if element is None:
        return 0
    run, count = runner(made), 0
    assumptions = [compile(str(each), "", "eval") for each in report.assumptions]
    for n, m in SMALL + LARGE + AROUND_SQUARES:
        sizes = {"n": n, "m": m}
        if all(eval(each, dict(sizes)) for each in assumptions):
            assert evaluate(element, sizes) == run(a=ELEMENTS[:n], b=ELEMENTS[:m]).item(), (formula, dtype, sizes)
            count += 1
    return count


@pytest.mark.parametrize(
    ("formula", "dtype"),
    [
        ("Mul(n, 0.7)", FLOAT32),
        ("Floor(Mul(n, 0.3))", FLOAT32),
        ("Ceil(Mul(n, 0.1))", FLOAT32),
        ("Div(n, 0.7)", FLOAT32),
        ("Add(Mul(n, 0.5), 0.5)", FLOAT32),
        ("Round(Div(n, 2))", FLOAT32),
        ("Round(Div(n, 3))", FLOAT64),
        ("Mul(Div(Add(n, 0.1), 16), 16)", FLOAT32),
        ("Mul(Div(Add(n, 0.1), 37), 37)", FLOAT32),
        ("Div(Mul(n, 64), Max(n, m))", FLOAT32),
        ("Less(Div(n, m), 1.5)", FLOAT32),
        ("Add(Div(n, m), 0.5)", FLOAT32),
        ("Round(Div(Mul(n, 640), m))", FLOAT32),
        ("Round(Mul(n, 0.7))", FLOAT32),
        ("Mul(Div(n, m), 64)", FLOAT32),
        ("Mul(Reciprocal(m), 16)", FLOAT32),
        ("Ceil(Div(n, 2))", FLOAT16),
        ("Floor(Div(n, 3))", FLOAT16),
        ("Less(n, m)", FLOAT16),
        ("Half(n)", FLOAT32),
        ("Sqrt(n)", FLOAT32),
        ("Sqrt(n)", FLOAT16),
        ("Ceil(Sqrt(n))", FLOAT32),
        ("Pow(n, 0.5)", FLOAT32),
        ("Pow(Mul(n, m), 0.5)", FLOAT64),
        ("Add(Sqrt(Mul(n, n)), 1)", FLOAT32),
    ],
)
def test_a_formula_is_what_the_runtime_computes(formula, dtype):
    assert sizes_compared(formula, dtype) >= len(SMALL)


def random_formula(chance, depth):
    if depth == 0:
        return chance.choice("nnm")
    inner = random_formula(chance, depth - 1)
    if chance.random() < 0.25:
        return f"{chance.choice([*UNARY, *dict(VIA)])}({inner})"
    other = chance.choice(CONSTANTS) if chance.random() < 0.7 else random_formula(chance, chance.randrange(depth))
    operands = (inner, other) if chance.random() < 0.8 else (other, inner)
    return "{}({}, {})".format(chance.choice(BINARY), *operands)


def random_case(chance):
    inner = random_formula(chance, chance.randint(1, 4))
    compared = f"{chance.choice(COMPARISONS)}({inner}, {chance.choice(['m', *CONSTANTS])})"
    formula = chance.choice([inner, f"Floor({inner})", f"Ceil({inner})", f"Round({inner})", compared])
    return formula, chance.choice([FLOAT32, FLOAT32, FLOAT16, FLOAT64])


def test_no_random_formula_is_wrong():
    chance = random.Random(0)
    assert sum(sizes_compared(*random_case(chance)) > 0 for _ in range(80)) >= 30


@pytest.mark.parametrize(
    ("formula", "n", "real"), [("Mul(n, 1.3)", 90, 116), ("Mul(n, Div(64, n))", 41, 63), ("Ceil(Mul(n, 0.3))", 50, 16)]
)
def test_there_is_no_formula_where_the_runtime_misses_the_ideal_value(formula, n, real):
    made = model(INPUTS, nodes_for(formula, FLOAT32))
    assert pc.check(made).outputs["y"].elements is None
    assert pc.check(made, dims={"n": n}).outputs["y"].elements == (real,)
    assert runner(made)(a=ELEMENTS[:n], b=ELEMENTS[:1]).item() == real


@pytest.mark.parametrize("scale", [0.1, 0.3, 0.6, 0.7, 0.9, 1.1, 1.2, 1 / 3])
def test_a_resize_by_a_rounded_constant(scale):
    made = model("float[n] x", f'y = Resize(x, "", [{scale}])')
    (size,), run = pc.check(made).outputs["y"].shape, runner(made)
    for n in [*range(10, 400), *range(100_000, 100_030)]:
        assert evaluate(size, {"n": n}) == len(run(x=np.zeros(n, np.float32)))


def test_a_resize_by_a_scale_that_is_computed_from_sizes():
    nodes = 's = Shape(x)  f = Cast <to = 1> (s)  g = Add(f, 0.1)  scale = Div(g, 37.0)  y = Resize(grid, "", scale)'
    made = model("float[n] x, float[37] grid", nodes)
    assert str(pc.check(made).outputs["y"]) == "float32[n]"
    run = runner(made)
    assert all(len(run(x=np.zeros(n, np.float32), grid=np.zeros(37, np.float32))) == n for n in range(1, 2000))


def test_a_range_whose_step_is_rounded_has_the_length_that_the_runtime_gives():
    made = model("float[n] x", "s = Size(x)  f = Cast <to = 1> (s)  y = Range(0.0, f, 0.3)")
    (length,), run = pc.check(made).outputs["y"].shape, runner(made)
    assert all(evaluate(length, {"n": n}) == len(run(x=np.zeros(n, np.float32))) for n in range(1, 500))


def halved(dtype):
    """Reshapes `x` to [ceil(n / 2), 2]."""
    nodes = f"s = Shape(x)  f = Cast <to = {dtype}> (s)  two = Cast <to = {dtype}> (2.0)  q = Div(f, two)  c = Ceil(q)"
    return model("float[n] x", nodes + "  i = Cast <to = 7> (c)  t = Concat <axis = 0> (i, [2])  y = Reshape(x, t)")


@pytest.mark.parametrize(("dtype", "limit"), [(FLOAT16, 2048), (BFLOAT16, 256)])
def test_a_size_in_a_16_bit_float_is_assumed_to_fit(dtype, limit):
    report = pc.check(halved(dtype))
    assert (conditions(report), list(map(str, report.assumptions))) == (["n % 2 == 0"], [f"n <= {limit}"])
    assert ("size-rounds", "note") in [(each.code, each.severity) for each in report.diagnostics]
    assert pc.check(halved(dtype), dims={"n": 2 * limit + 2}).verdict == "invalid"


@pytest.mark.parametrize(
    ("sizes", "status", "warnings"),
    [
        (range(2, 2049, 2), "holds", []),
        (range(2040, 2100, 2), "holds", []),
        (range(1, 100), "violated", []),
        (4098, "violated", ["size-rounds"]),
        (range(2, 100_000, 2), "violated", ["size-rounds"]),
    ],
)
def test_rounding_is_a_warning_where_it_may_break_a_contract(sizes, status, warnings):
    report = pc.check(halved(FLOAT16), dims={"n": sizes})
    assert report.contract.status == status
    assert [each.code for each in report.diagnostics if each.severity == "warning"] == warnings


def test_tokens_that_are_laid_out_in_a_square_must_be_a_square_number():
    nodes = "s = Shape(x)  f = Cast <to = 1> (s)  r = Sqrt(f)  i = Cast <to = 7> (r)  t = Concat <axis = 0> (i, i)"
    report = check("float[n] x", nodes + "  y = Reshape(x, t)")
    assert (conditions(report), codes(report)) == (["n ** 0.5 % 1 == 0"], [])
    assert accepted(report, range(1, 30)) == [1, 4, 9, 16, 25]
