"""Conditions as people read them, their origins, and contracts on sizes."""

from pathlib import Path

import symbolic
from onnx_text import model_of

import primcheck as pc
from primcheck.graph.verdict.origins import OriginFinder

EXAMPLES = Path(__file__).parents[3] / "examples"
CACHE = model_of("""g (float[b,past] old, float[b,seq] new, float[b,total] mask) => (float[] y) {
    all = Concat <axis = 1> (old, new)  y = Concat <axis = 0> (all, mask) }""")


def conditions(report):
    return [each.expr for each in report.conditions]


def test_the_requirements_of_many_nodes_merge_into_one_plain_condition():
    report = pc.check(EXAMPLES / "unet.onnx")
    assert conditions(report) == ["height % 4 == 0", "width % 4 == 0"]
    assert report.outputs["mask"].shape == ("batch", 2, "height", "width")
    assert report.accepts(height=8) and not report.accepts(height=6) and not report.accepts(height=0, width=4)


def test_only_the_strictest_minimum_is_kept():
    report = pc.check(
        model_of("""g (float[1,1,n] x, float[1,1,10] a, float[1,1,3] b) => (float[] y) {
        h = Conv <strides = [5]> (x, a)  y = Conv (h, b) }""")
    )
    assert [(each.expr, each.values) for each in report.conditions] == [("n >= 20", ("y",))]


def test_a_size_that_happens_to_broadcast_is_exact_but_not_the_main_case():
    report = pc.check(model_of("g (float[t] x, float[6] mask) => (float[] y) { y = Add (x, mask) }"))
    (condition,) = report.conditions
    assert condition.main_case == "t == 6"
    assert [t for t in range(1, 9) if report.accepts(t=t)] == [1, 6]
    assert [each.code for each in report.diagnostics] == ["baked-size"]


def test_a_broadcast_that_only_small_sizes_break_has_no_other_main_case():
    nodes = """n = Shape(x)  is_six = Equal(n, [6])
        y = If(is_six) <then_branch = a () => (z) { z = Add(w, two) }, else_branch = b () => (z) { z = Identity(w) }>"""
    (condition,) = symbolic.check("float[h] x, float[k] w, float[2] two", nodes).conditions
    assert "h != 6" in condition.statement


def test_the_main_case_keeps_the_sizes_that_take_the_other_way_of_a_branch():
    nodes = """n = Shape(x)  is_short = Less(n, [50])
        y = If(is_short) <then_branch = a () => (z) { z = Identity(x) }, else_branch = b () => (z) { z = Add(x, w) }>"""
    report = symbolic.check("float[n] x, float[100] w", nodes)
    assert ([each.statement for each in report.conditions], report.diagnostics) == (["n == 100 or n <= 49"], ())


def test_the_main_case_is_enough_at_small_sizes_too():
    nodes = "s = Shape(x)  k = Max(s, [2])  a = ConstantOfShape(k)  b = Concat <axis = 0> (a, a)  "
    report = symbolic.check("float[n] x, float[m] w", nodes + "c = Concat <axis = 0> (w, w)  y = Add(b, c)")
    assert [each.statement for each in report.conditions] == ["max(n, 2) == m"]


def test_conditions_that_cannot_hold_together_name_both_sides():
    report = pc.check(
        model_of("""g (float[n,1] x, float[2,1] two, float[3,1] three) => (float[] a, float[] b) {
        a = Concat <axis = 1> (x, two)  b = Concat <axis = 1> (x, three) }""")
    )
    (error,) = report.errors
    assert (error.code, error.value, error.origins[0]) == ("conflicting-conditions", "b", "a")
    assert "n == 2" in error.message and "n == 3" in error.message


def test_origins_lead_past_the_failing_node_to_the_guilty_one():
    mismatch, dtypes = pc.check(EXAMPLES / "unet_broken.onnx").errors
    chain = mismatch.labels[0].chain
    assert [step.op for step in chain] == ["Resize", "Conv", "MaxPool", None]
    assert "self.middle" in chain[1].location.code
    assert chain[1].value in mismatch.origins
    assert dtypes.origins[0] == "head.weight"


def test_origins_follow_a_size_through_a_computed_shape():
    report = pc.check(
        model_of("""g (float[n,8] x, float[5,2] w) => (float[] y) <int64[1] wrong = {4}, int64[1] rest = {-1}> {
        target = Concat <axis = 0> (rest, wrong)  rows = Reshape (x, target)
        active = Relu (rows)  y = MatMul (active, w) }""")
    )
    assert [step.value for step in report.errors[0].labels[0].chain] == ["rows", "wrong"]
    assert "target" in report.errors[0].origins


def test_a_condition_on_areas_is_stated_on_their_sides():
    model = model_of("""g (float[1,1,h,w] x) => (float[] y) <int64[1] flat = {-1}, float[4] twice = {1, 1, 2, 2}> {
        small = MaxPool <kernel_shape = [2,2], strides = [2,2]> (x)  big = Resize (small, "", twice)
        tokens = Reshape (x, flat)  dims = Shape (big)  y = Reshape (tokens, dims) }""")
    assert conditions(pc.check(model)) == ["h % 2 == 0", "w % 2 == 0"]


def test_many_unnamed_sizes_that_broadcast_stay_exact_and_flat():
    names = [f"x{i}" for i in range(12)]
    sums = " ".join(f"s{i} = Add ({f's{i - 1}' if i > 1 else 'x0'}, x{i})" for i in range(1, 12))
    report = pc.check(model_of(f"g ({', '.join(f'float[?] {name}' for name in names)}) => (float[] s11) {{ {sums} }}"))
    assert str(report.outputs["s11"].shape[0]) == f"max({', '.join(sorted(f'{name}_0' for name in names))})"
    assert all("max" not in each.main_case for each in report.conditions)
    assert report.accepts(x3_0=4, x9_0=4, x5_0=1) and not report.accepts(x3_0=4, x9_0=5)


def test_small_sizes_that_break_a_pattern_are_listed_beside_it():
    (condition,) = pc.check(lambda x: x[::2] + x[1::2], pc.AbstractTensor(("n",), "float32")).conditions
    assert (condition.expr, condition.main_case) == ("n <= 3 or n % 2 == 0", "n % 2 == 0")


def test_the_printed_case_keeps_the_guard_of_a_divisor():
    nodes = "s = Size(x)  d = Max(s, 1)  rest = Sub(12, s)  index = Mod(rest, d)  y = Gather(table, index)"
    (condition,) = symbolic.check("float[n] x, float[13] table", nodes).conditions
    assert eval(condition.main_case, {"n": 0})


def test_a_limit_on_a_quotient_is_stated_without_the_division():
    nodes = "a = Size(x)  b = Size(z)  q = Div(a, b)  y = Gather(table, q)"
    assert conditions(symbolic.check("float[n] x, float[m] z, float[13] table", nodes)) == ["13 * m > n"]


def test_a_slice_to_the_largest_integer_leaves_no_trace_of_it():
    nodes = "s = Shape(x)  end = Min(s, [9223372036854775807])  y = ConstantOfShape(end)"
    assert symbolic.check("float[n] x", nodes).outputs["y"].shape == ("n",)


def test_a_condition_traces_its_origins_only_when_they_are_read(monkeypatch):
    traced = []
    trace = OriginFinder.origins
    monkeypatch.setattr(OriginFinder, "origins", lambda *args: traced.append(args) or trace(*args))
    report = pc.check(EXAMPLES / "unet.onnx")
    assert ("height" in str(report), traced) == (True, [])
    first = report.conditions[0]
    assert first.origins == first.origins != ()
    assert len(traced) == 1
