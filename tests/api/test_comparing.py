import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from onnx_text import model_of

import primcheck as pc

ROOT = Path(__file__).parents[2]
RELU = "g (float[n, 6] x) => (float[] y) { y = Relu(x) }"
BAKED = "g (float[n, 6] x) => (float[] y) <int64[2] s = {1, 6}> { y = Reshape(x, s) }"
MYSTERY = "g (float[n, 6] x) => (float[] y) { y = com.example.Mystery(x) }"
INVALID = "g (float[n, 6] x) => (float[] y) <float[2] w = {1, 2}> { y = Add(x, w) }"
TWO = "g (float[n] a, float[m] b) => (float[] p, float[] q) { p = Relu(a) q = Neg(b) }"
RESIZED = 'g (float[n, 6] x) => (float[] y) <float[2] s = {1.3, 1}> { y = Resize(x, "", s) }'


def diff(old, new, **options):
    return pc.diff(model_of(old), model_of(new), **options)


def said(found):
    return [f"{each.severity} {each.code}" for each in found.diagnostics]


def test_axes_are_matched_by_position_whatever_they_are_called():
    swapped = "g (float[m] a, float[n] b) => (float[] p, float[] q) { p = Relu(a) q = Neg(b) }"
    for old, new in ((RELU, RELU.replace("[n,", "[unk__7,")), (RELU, RELU.replace("[n,", "[?,")), (TWO, swapped)):
        found = diff(old, new)
        assert found.can_replace
        assert found.diagnostics == ()


@pytest.mark.parametrize("new", [BAKED, RELU.replace("[n,", "[1,")])
def test_a_lost_size_is_named_and_may_be_left_out_by_a_contract(new):
    found = diff(RELU, new)
    assert (found.verdict, found.counterexample, said(found)) == ("incompatible", {"n": 2}, ["error sizes-lost"])
    assert diff(new, RELU).can_replace
    assert diff(RELU, new, dims={"x[0]": 1}).can_replace
    assert diff(RELU, new, assume="n <= 1").can_replace
    assert diff(RELU, new, inputs={"x": pc.AbstractTensor((1, 6), "float32")}).can_replace
    assert diff(RELU, new, dims={"n": (4, 8)}).counterexample == {"n": 4}


def test_the_node_that_fails_is_the_new_models():
    (error,) = diff(RELU, BAKED).errors
    assert (error.op, error.value, error.help) == ("Reshape", "y", "the new model needs n == 1")


@pytest.mark.parametrize(
    ("new", "code"),
    [
        ("g (float[n, 6] x) => (float16[] y) { y = Cast<to = 10>(x) }", "output-changed"),
        ("g (float[n, 6] x) => (float[] y) { y = Transpose(x) }", "output-changed"),
        ("g (float[n, 6] x) => (float[] y) { y = ReduceSum<keepdims = 0>(x) }", "output-changed"),
        ("g (float[n, 6] x) => (seq(float[]) y) { y = SequenceConstruct(x) }", "output-changed"),
        ("g (float[n, 6] x) => (float[] z) { z = Relu(x) }", "output-changed"),
        ("g (float16[n, 6] x) => (float[] y) { y = Cast<to = 1>(x) }", "input-changed"),
        ("g (float[n, 6] image) => (float[] y) { y = Relu(image) }", "input-changed"),
        ("g (float[n, 6] x, float[1] bias) => (float[] y) { y = Add(x, bias) }", "input-changed"),
        ("g (float[n, 6] x, float[k] bias) => (float[] y) { y = Add(x, bias) }", "input-changed"),
        ("g (float[n, 7] x) => (float[] y) { y = Relu(x) }", "sizes-lost"),
    ],
)
def test_one_change_gives_one_error(new, code):
    found = diff(RELU, new)
    assert (found.verdict, said(found)) == ("incompatible", [f"error {code}"])


def test_an_input_of_another_rank_is_an_error():
    assert said(diff(RELU, RELU.replace("[n, 6]", "[n, 2, 3]")))[0] == "error input-changed"


def test_names_matter_unless_callers_go_by_position():
    renamed = "g (float[n] c, float[m] d) => (float[] r, float[] s) { r = Relu(c) s = Neg(d) }"
    assert said(diff(TWO, renamed)) == ["error input-changed"] * 2 + ["error output-changed"] * 2
    found = diff(TWO, renamed, by_position=True)
    assert found.can_replace
    assert (found.inputs, found.outputs) == ({"a": "c", "b": "d"}, {"p": "r", "q": "s"})


def test_order_matters_only_to_callers_that_go_by_position():
    reordered = TWO.replace("float[] p, float[] q", "float[] q, float[] p")
    found = diff(TWO, reordered)
    assert (found.can_replace, said(found)) == (True, ["warning order-changed"])
    assert said(diff(TWO, TWO.replace("float[n] a, float[m] b", "float[m] b, float[n] a"))) == ["warning order-changed"]
    sizes = diff(TWO, reordered, by_position=True).counterexample
    assert sizes["n"] != sizes["m"]


def test_an_output_may_be_added_but_not_dropped_and_an_input_must_stay():
    one = "g (float[n] a, float[m] b) => (float[] p) { p = Relu(a) }"
    assert said(diff(one, TWO)) == ["note interface-note"]
    assert said(diff(TWO, one)) == ["error output-changed"]
    assert said(diff(one, one.replace(", float[m] b", ""))) == ["error input-changed"]


def test_inputs_with_defaults():
    with_default = "g (float[n, 6] x, float[1] bias) => (float[] y) <float[1] bias = {1}> { y = Add(x, bias) }"
    without = with_default.replace("<float[1] bias = {1}>", "")
    assert said(diff(RELU, with_default)) == ["note interface-note"]
    assert said(diff(without, with_default)) == []
    assert said(diff(with_default, without)) == ["error input-changed"]
    assert said(diff(with_default, RELU)) == ["warning input-changed"]
    assert not diff(with_default, RELU, values={"bias": 2.0}).can_replace


def test_an_added_input_is_compared_at_its_default():
    tied = "g (float[n, 6] x, float[n, 1] b) => (float[] y) <float[2, 1] b = {1, 2}> { y = Add(x, b) }"
    assert diff(tied, tied).can_replace
    assert diff(RELU, tied, dims={"n": (2, 9)}).counterexample == {"n": 3}


def test_an_optional_input_may_be_added():
    new = "g (float[n, 6] x, optional(float[k]) extra) => (float[] y) { y = Relu(x) }"
    assert diff(RELU, new).can_replace


def test_axes_that_only_the_new_model_ties():
    tied = TWO.replace("[m]", "[n]")
    found = diff(TWO, tied)
    assert found.counterexample["n"] != found.counterexample["m"]
    assert "axis 0 of `b`" in found.errors[0].message
    assert diff(tied, TWO).can_replace
    assert diff(TWO, tied, assume="a[0] == b[0]").can_replace


def test_a_tie_that_the_old_model_needed_anyway_is_no_loss():
    old = "g (float[n, 2] a, float[m, 3] b) => (float[] y) { y = Concat<axis = 1>(a, b) }"
    assert diff(old, old.replace("[m,", "[n,")).can_replace


def test_an_axis_that_is_declared_as_a_sum():
    old = "g (float[past] k, float[seq] x, float[total] mask) => (float[] y) { y = Relu(mask) }"
    new = old.replace("[total]", '["past + seq"]')
    assert diff(new, old).can_replace
    assert diff(old, new, assume="total == past + seq").can_replace
    sizes = diff(old, new).counterexample
    assert sizes["total"] != sizes["past"] + sizes["seq"]


def test_outputs_that_differ_only_at_large_sizes():
    new = "g (float[n, 6] x) => (float[] y) <int64[1] a = {0}, int64[1] b = {512}> { y = Slice(x, a, b) }"
    found = diff(RELU, new)
    assert (found.counterexample, said(found)) == ({"n": 513}, ["error output-changed"])
    assert diff(RELU, new, dims={"n": (1, 512)}).can_replace


def test_an_empty_batch_is_a_warning_and_an_empty_cache_an_error():
    new = "g (float[n, 6] x) => (float[] y) <int64[2] s = {0, -1}> { y = Reshape(x, s) }"
    found = diff(RELU, new)
    assert (found.can_replace, said(found)) == (True, ["warning sizes-lost"])
    assert diff(RELU, new, dims={"n": (0, 4)}).counterexample == {"n": 0}

    old = "g (float[past, 6] k, float[seq, 6] x) => (float[] y) { y = Concat<axis = 0>(k, x) }"
    new = old.replace("{ y =", "<int64[2] s = {0, -1}> { c = Reshape(k, s) y =").replace("(k, x)", "(c, x)")
    assert diff(old, new).counterexample == {"past": 0, "seq": 1}


def test_sizes_that_the_data_decides():
    found = "g (float[n] x) => (int64[] y) { y = NonZero(x) }"
    fixed = "g (float[n] x) => (int64[] y) <int64[1, 2] c = {0, 1}> { y = Identity(c) }"
    assert (diff(found, found).can_replace, said(diff(found, found))) == (True, ["note not-compared"])
    assert diff(fixed, found).verdict == "incompatible"
    assert diff(found, fixed).verdict == "undecided"


def branching(then, otherwise):
    branches = (
        f"then_branch = a () => (float[] t) {{ t = {then} }}, else_branch = b () => (float[] e) {{ e = {otherwise} }}"
    )
    constants = "<int64[2] row = {1, 6}, int64[1] flat = {-1}>"
    return f"g (float[n, 6] x, bool on) => (float[] y) {constants} {{ y = If<{branches}>(on) }}"


def test_each_value_of_a_flag_is_compared():
    plain, baked = branching("Relu(x)", "Neg(x)"), branching("Relu(x)", "Reshape(x, row)")
    folded = "g (float[n, 6] x, bool on) => (float[] y) { y = Relu(x) }"
    assert diff(plain, baked).counterexample == diff(folded, baked).counterexample == {"n": 2, "on": 0}
    assert diff(plain, baked, values={"on": True}).can_replace
    assert diff(baked, folded).can_replace


def test_branches_of_different_ranks_are_compared_case_by_case():
    ranks = branching("Relu(x)", "Reshape(x, flat)")
    assert diff(ranks, ranks).can_replace
    assert diff(ranks, branching("Relu(x)", "Neg(x)")).counterexample["on"] == 0


def lookup(rows):
    return f"""g (int64[n] ids) => (float[] y) <int64[1] rows = {{{rows}}}> {{
        table = ConstantOfShape(rows) y = Gather(table, ids) }}"""


def test_what_an_input_may_hold():
    assert "error elements-lost" in said(diff(lookup(1000), lookup(900)))
    assert said(diff(lookup(900), lookup(1000))) == []
    assert said(diff(lookup(1000), lookup(900), values={"ids": (0, 899)})) == []
    assert not diff(lookup(1000), lookup(900), values={"ids": (0, 900)}).can_replace
    assert not diff(lookup(1000), lookup(900), values={"ids": np.array([950])}).can_replace
    assert not diff("g (int64[n] ids) => (float[] y) { y = Cast<to = 1>(ids) }", lookup(900)).can_replace


def test_sequences():
    def split(axis):
        return f"g (float[n, 6] x) => (seq(float[]) y) {{ y = SplitToSequence<axis = {axis}>(x) }}"

    assert diff(split(0), split(0)).can_replace
    assert diff(split(0), split(1)).verdict == "incompatible"

    def joined(items):
        return f"g (seq({items}) xs) => (float[] y) {{ y = ConcatFromSequence<axis = 0>(xs) }}"

    found = diff(joined("float[3, 6]"), joined("float[k, 6]"))
    assert (found.can_replace, said(found)) == (True, ["note not-compared"])
    for items in ("float[k, 7]", "float[2, 6]", "float[k]"):
        assert diff(joined("float[k, 6]"), joined(items)).verdict == "incompatible"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (RELU, INVALID, "incompatible"),
        (INVALID, INVALID, "incompatible"),
        (MYSTERY, INVALID, "incompatible"),
        (INVALID, RELU, "undecided"),
        (RELU, MYSTERY, "undecided"),
        (MYSTERY, RELU, "undecided"),
        (MYSTERY, MYSTERY, "undecided"),
        (MYSTERY, BAKED, "undecided"),
        (RESIZED, RESIZED, "undecided"),
        (RELU.replace("[n, 6]", "[]"), RELU, "undecided"),
    ],
)
def test_what_is_not_proved_does_not_pass(old, new, verdict):
    found = diff(old, new)
    assert (found.verdict, found.can_replace) == (verdict, False)
    assert found.diagnostics


def test_a_contract_in_which_the_old_model_never_works_proves_nothing():
    assert diff(BAKED, RELU, dims={"n": (2, 8)}).verdict == "undecided"
    assert diff(BAKED, RELU, dims={"n": 2}).verdict == "undecided"


def test_without_a_formula_each_size_is_tried():
    assert diff(RESIZED, RESIZED, dims={"n": (1, 40)}).can_replace
    assert diff(RESIZED, RESIZED.replace("1.3", "1.31")).verdict == "incompatible"


def test_a_size_that_is_now_computed_in_float16():
    def through(dtype):
        return f"""g (float[n] x) => (float[] y) {{
            s = Shape(x) f = Cast<to = {dtype}>(s) t = Cast<to = 7>(f) y = ConstantOfShape(t) }}"""

    assert diff(through(7), through(10)).counterexample == {"n": 2049}
    assert diff(through(7), through(10), dims={"n": (1, 2048)}).diagnostics == ()
    assert diff(through(10), through(10), dims={"n": (1, 60000)}).verdict == "undecided"


def test_a_target_is_held_to_both():
    new = "g (float[n, 6] x) => (float[] y) { d = Cast<to = 11>(x) e = Erf(d) y = Cast<to = 1>(e) }"
    assert diff(RELU, new).can_replace
    assert diff(RELU, new, target="onnxruntime==1.22").verdict == "incompatible"
    assert diff(RELU, RELU, target="onnxruntime").can_replace
    assert diff(RELU, BAKED, target="onnxruntime").counterexample == {"n": 2}


def test_mindir_files_and_traced_functions_go_by_position():
    networks = ROOT / "tests/formats/mindir/networks"
    conv, attention = networks / "conv1d_dynamic.mindir.gz", networks / "attention_dynamic.mindir.gz"
    assert pc.diff(conv, conv).can_replace
    assert not pc.diff(conv, attention).can_replace
    traced = pc.trace(lambda image: pc.ops.relu(image), pc.AbstractTensor(("batch", 6), "float32"))
    assert pc.diff(traced, model_of(RELU)).can_replace
    assert pc.diff(traced, model_of(BAKED)).counterexample == {"batch": 2}


def test_json_meets_its_schema():
    schema = json.loads((ROOT / "report/schema.json").read_text("utf-8"))
    document = diff(RELU, BAKED).to_json()
    jsonschema.validate(document, {"$defs": schema["$defs"], "$ref": "#/$defs/comparison"})
    assert (document["can_replace"], document["counterexample"]) == (False, {"n": 2})
    assert [each["expr"] for each in document["new"]["conditions"]] == ["n == 1"]


def test_a_count_that_is_now_cut_off_is_not_taken_to_match():
    old = "g (float[n] x) => (int64[] y) { y = NonZero(x) }"
    new = """g (float[n] x) => (int64[] y) <int64[1] zero = {0}, int64[1] one = {1}, int64[1] three = {3}> {
        all = NonZero(x) y = Slice(all, zero, three, one) }"""
    assert (diff(old, old).verdict, diff(old, new).verdict) == ("compatible", "undecided")


def test_with_no_target_a_new_refusal_by_the_runtime_is_a_warning():
    new = model_of(RELU)
    new.ir_version = 99
    assert said(pc.diff(model_of(RELU), new)) == ["warning target-refuses", "note undecided"]
    assert said(pc.diff(new, new)) == ["note undecided"]
