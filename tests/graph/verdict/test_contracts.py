"""Contracts on sizes, and the other ways to ask whether a model works at some."""

from pathlib import Path

import numpy as np
import pytest
from onnx_text import model_of
from symbolic import conditions, model

import primcheck as pc

EXAMPLES = Path(__file__).parents[3] / "examples"
CACHE = model_of("""g (float[b,past] old, float[b,seq] new, float[b,total] mask) => (float[] y) {
    all = Concat <axis = 1> (old, new)  y = Concat <axis = 0> (all, mask) }""")


def test_a_contract_is_proved_over_its_whole_range():
    report = pc.check(EXAMPLES / "unet.onnx", dims={"batch": (1, 64), "height": range(32, 4097, 4), "width": 64})
    assert (report.contract.status, report.errors) == ("holds", ())


def test_a_broken_contract_gives_a_counterexample_and_its_node():
    report = pc.check(EXAMPLES / "encoder.onnx", dims={"batch": (1, 64), "seq": (1, 512)})
    (error,) = report.errors
    assert (error.code, error.op) == ("contract-violated", "Gather")
    assert report.contract.counterexample == {"batch": 1, "seq": 129}


def test_fixed_sizes_that_fail_get_the_nearest_that_work():
    report = pc.check(EXAMPLES / "unet.onnx", dims={"height": 55, "width": 64})
    assert (report.verdict, len(report.errors)) == ("invalid", 1)
    assert [sizes["height"] for sizes in report.contract.nearest] == [52, 56]
    with pytest.raises(ValueError, match="is for height=55"):
        report.accepts(height=56)


def test_a_stated_relation_settles_a_condition():
    assert conditions(pc.check(CACHE)) == ["total == past + seq"]
    assert pc.check(CACHE, dims={"past": (0, 99), "seq": (1, 9)}).contract.status == "violated"
    report = pc.check(CACHE, dims={"past": (0, 99), "seq": (1, 9)}, assume="total == past + seq")
    assert (report.verdict, report.contract.status) == ("valid", "holds")


@pytest.mark.parametrize(("node", "status"), [("Gather (x, zero)", "violated"), ("Concat <axis = 0> (x, x)", "holds")])
def test_a_contract_may_include_an_empty_input(node, status):
    model = model_of(f"g (float[n] x) => (float[] y) <int64 zero = {{0}}> {{ y = {node} }}")
    assert pc.check(model, dims={"n": (0, 8)}).contract.status == status


def test_a_contract_with_no_formula_holds_only_if_every_size_was_tried():
    model = model_of("""g (float[n] x) => (float[] y) <float[1] near = {0.7}, float[1] nearer = {0.701}> {
        a = Resize (x, "", near)  b = Resize (x, "", nearer)  y = Add (a, b) }""")
    assert pc.check(model, dims={"n": range(1, 10**9, 10**4)}).contract.status != "holds"
    assert pc.check(model, dims={"n": (1, 99)}).contract.status == "holds"  # few enough sizes to try each


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"dims": {"sek": 3}}, "did you mean `seq`"),
        ({"dims": {"seq": -1}}, "at least 0"),
        ({"assume": "seq = 3"}, "cannot read"),
        ({"assume": "seq > 9", "dims": {"seq": 2}}, "no sizes meet"),
        ({"inputs": {"olds": pc.AbstractTensor((1, 2), "float32")}}, "did you mean `old`"),
    ],
)
def test_bad_options_name_their_cause(options, complaint):
    with pytest.raises(ValueError, match=complaint):
        pc.check(CACHE, **options)


DECODER = model(
    "float[past] old, float[seq] new, float[total] mask, float[1024] table, float[b] other",
    """n = Size(mask)  at = Range(0, n, 1)  seen = Gather(table, at)  keys = Concat <axis = 0> (old, new)
    pairs = Reshape(other, [-1, 2])  y = Add(keys, seen)""",
)
TIE = "total == past + seq"


@pytest.mark.parametrize(
    ("dims", "assume", "status"),
    [
        ({"past": (0, 4096), "seq": (1, 512)}, [TIE], "violated"),
        ({"past": (0, 512), "seq": (1, 512)}, [TIE], "holds"),
        ({"past": 1000, "seq": 25}, [TIE], "violated"),
        ({"past": 1000, "seq": 24}, [TIE], "holds"),
        ({"seq": 1}, [TIE], "violated"),  # nothing bounds `past`
        ({"seq": 1}, [TIE, "past < 1024"], "holds"),
        ({}, [TIE, "total <= 2000"], "violated"),
        ({}, [TIE, "total <= 1024"], "holds"),
        ({}, [TIE], "holds"),  # a tie alone promises no size
    ],
)
def test_a_contract_covers_the_sizes_that_it_bounds_and_those_tied_to_them(dims, assume, status):
    contract = pc.check(DECODER, dims=dims, assume=assume).contract
    assert contract.status == status
    if status == "violated":
        sizes = {"b": 2} | dict(contract.counterexample)
        assert not pc.check(DECODER, assume=TIE).accepts(**sizes)


def test_a_contract_that_holds_names_the_sizes_that_it_leaves_to_the_conditions():
    report = pc.check(DECODER, dims={"past": (0, 512), "seq": (1, 512)}, assume=TIE)
    assert report.contract.uncovered == ("b",) and f"{TIE}, where b meets the conditions" in str(report)


# Elu leaves the root as it is, but no formula is known after that.
SQUARE = model(
    "float[h, w] x",
    """n = Size(x)  f = Cast <to = 1> (n)  root = Sqrt(f)  lost = Elu(root)  side = Cast <to = 7> (lost)
    shape = Expand(side, [2])  y = Reshape(x, shape)""",
)


def test_a_small_range_with_no_formula_is_tried_size_by_size():
    report = pc.check(SQUARE, dims={"h": (1, 12), "w": (1, 12)}, assume="h == w")
    assert (report.verdict, report.contract.status) == ("valid", "holds")
    assert "h <= 12" in map(str, report.assumptions)
    assert pc.check(SQUARE, dims={"h": (1, 9), "w": 1}).contract.counterexample == {"w": 1, "h": 2}
    assert pc.check(SQUARE, dims={"h": (1, 10**6), "w": (1, 10**6)}, assume="h == w").contract.status != "holds"


def test_sizes_that_were_not_tried_are_not_taken_to_work():
    report = pc.check(SQUARE, dims={"h": range(1, 5, 3), "w": 1})
    assert report.contract.status == "holds"
    assert [h for h in range(1, 10) if report.accepts(h=h)] == [1, 4, 9]


def test_each_nearest_size_has_been_checked():
    report = pc.check(SQUARE, dims={"h": 6, "w": 1})
    assert report.contract.status == "violated"
    assert all(sizes["h"] * sizes["w"] in (1, 4, 9, 16, 36) for sizes in report.contract.nearest)


def test_accepts_looks_for_the_other_sizes_within_the_assumptions():
    nodes = "flat = Reshape(x, [0, -1])  n = Size(flat)  at = Range(0, n, 1)  y = Gather(table, at)"
    report = pc.check(model("float[batch, seq] x, float[512] table", nodes))
    assert report.accepts(seq=512) and not report.accepts(seq=1000)


def test_a_model_that_works_only_when_empty_does_so_however_it_is_asked():
    empty_only = model("float[n] x, float[0] none", "twice = Tile(x, [2])  y = Add(twice, none)")
    report = pc.check(empty_only)
    assert report.verdict == "invalid" and "assuming n >= 1" in str(report)
    assert report.accepts(n=0) and not report.accepts(n=1)
    assert pc.check(empty_only, dims={"n": 0}).verdict == "valid"
    assert pc.run(empty_only, [np.ones(0, "float32")] * 2)["y"].shape == (0,)
    with pytest.raises(pc.CheckError):
        pc.run(empty_only, [np.ones(1, "float32"), np.ones(0, "float32")])


def test_a_size_that_makes_a_given_input_negative_is_refused():
    inputs = {"x": pc.AbstractTensor((pc.abstract.symbol("n") - 5,), "float32")}
    relu = model("float[n] x", "y = Relu(x)")
    with pytest.raises(ValueError, match="only for `n >= 5`"):
        pc.check(relu, inputs=inputs, dims={"n": 2})
    assert not pc.check(relu, inputs=inputs).accepts(n=2)


def test_what_a_function_assumes_is_stated_with_the_verdict_and_the_contract():
    @pc.inputs(x=pc.AbstractTensor(("t", 4), "float32"), assume="t <= 16")
    def add_positions(x):
        return x + pc.ops.ones((16, 4))[: x.shape[0]]

    report = pc.check(add_positions)
    assert list(map(str, report.assumptions)) == ["t <= 16"] and "all input sizes" not in str(report)
    assert pc.check(add_positions, dims={"t": (1, 32)}).contract.terms == ("t=1..32", "t <= 16")


def with_default(shape, default):
    return model_of(
        f"g (float[{shape}] x, int64[2] s) => (float[] y) <int64[2] s = {default}> {{ y = Reshape (x, s) }}"
    )


def test_a_default_that_never_fits_is_a_warning():
    report = pc.check(with_default("2, 3", "{4, 4}"))
    assert (report.verdict, [each.code for each in report.diagnostics]) == ("valid", ["default-fails"])
    assert [each.value for each in report.unchecked] == ["y"]


def test_a_default_that_fits_some_sizes_decides_them():
    assert [pc.check(with_default("n", "{2, 3}"), dims={"n": n}).verdict for n in (5, 6)] == ["invalid", "valid"]


def test_a_range_from_0_is_not_narrowed_by_an_assumption_that_also_names_a_flag():
    flagged = model_of("""g (float[n] x, bool flag) => (float[] y) <int64[1] first = {0}> {
        y = If (flag) <then_branch = a () => (float[] kept) { kept = Identity (x) },
                       else_branch = b () => (float[] one) { one = Gather (x, first) }> }""")
    report = pc.check(flagged, dims={"n": (0, 3)})
    assert (report.contract.status, report.contract.counterexample["n"]) == ("violated", 0)
    assert pc.check(flagged, dims={"n": (1, 3)}).contract.status == "holds"


def test_a_nearest_size_works_for_all_the_sizes_that_a_relation_leaves():
    picked = model_of("""g (float[c] x, float[a] y) => (float[] z)
        <int64[1] first = {0}, float[4] table = {1, 2, 3, 4}> {
        s = Shape (y)  t = Gather (table, s)  z = Gather (x, first) }""")
    report = pc.check(picked, dims={"c": 0}, assume="a <= c + 5")
    assert (report.contract.status, report.contract.nearest) == ("violated", ())
    assert pc.check(picked, dims={"c": 0}, assume="a <= c + 2").contract.nearest == ({"c": 1},)


def test_a_nearest_size_keeps_a_size_that_follows_from_it_in_its_range():
    second = model_of("""g (float[a] x, float[b] y) => (float[] z) <int64[1] one = {1}> { z = Gather (y, one) }""")

    def nearest(sizes):
        return pc.check(second, dims={"a": 0, "b": sizes}, assume="b == a + 1").contract.nearest

    assert nearest((1, 3)) == ({"a": 1},)
    assert nearest((1, 3, 2)) == ({"a": 2},)


THREE_BEST = model_of("""g (float[a] x, float[b] u, float[c] v) => (float[] y) <int64[1] k = {3}> {
    y, places = TopK (x, k) }""")


@pytest.mark.parametrize(
    ("b", "assume"), [(1, ["b == a * c", "c == a + 1"]), ((1, 2), ["b == a * c", "c == a + b"])], ids=["fixed", "range"]
)
def test_a_contract_that_no_sizes_are_found_to_meet_is_undecided(b, assume):
    report = pc.check(THREE_BEST, dims={"b": b}, assume=assume)
    assert (report.contract.status, report.contract.counterexample) == ("undecided", None)
    assert "no sizes were found that meet all of b=1" in str(report)


def test_a_counterexample_meets_the_relations():
    contract = pc.check(THREE_BEST, dims={"b": (1, 2)}, assume=["b == a * c", "c == a + 1"]).contract
    assert (contract.status, contract.counterexample["b"]) == ("violated", 2)


def test_a_range_that_steps_over_every_size_of_a_relation_is_refused():
    with pytest.raises(ValueError, match=r"no sizes meet all of b=1\.\.4:3, 2 \* b == 3 \* a$"):
        pc.check(THREE_BEST, dims={"b": (1, 4, 3)}, assume="2 * b == 3 * a")


@pytest.mark.parametrize(
    ("body", "status"), [("y = Add (x, u)", "violated"), ("s = Shape (x)  y = Reshape (u, s)", "holds")]
)
def test_an_assumption_does_not_rule_out_every_size_of_a_contract(body, status):
    pair = model_of(f"g (float[a] x, float[b] u) => (float[] y) {{ {body} }}")
    assert pc.check(pair, dims={"b": (3, 6, 3)}, assume="a == 0 or b == 1").contract.status == status


def test_an_input_that_the_relations_make_empty_is_not_assumed_to_be_filled():
    rows = model_of("""g (float[a] x, float[b] u, float[c] v) => (float[] y) <int64[1] rest = {-1}> {
        s = Shape (x)  t = Concat <axis = 0> (s, rest)  y = Reshape (u, t) }""")
    report = pc.check(rows, dims={"b": (0, 3, 3)}, assume=["a == 0 or b == 1", "c == a + b"])
    assert (report.contract.status, report.contract.counterexample["b"]) == ("violated", 0)
