"""Each requirement ends as a condition, an error, an unchecked entry or the verdict undecided, and none is dropped."""

import pytest
from onnx_text import model_of
from symbolic import check, conditions, model, shape_at

import primcheck as pc

# The square root of `n`. Elu leaves it as it is, but no formula is known after that.
ROOT = "s = Shape(x)  f = Cast <to = 1> (s)  q = Sqrt(f)  r = Elu(q)  side = Cast <to = 7> (r)  "
SQUARE = ROOT + "to = Concat <axis = 0> (side, side)  "


def unchecked(report):
    return [each.value for each in report.unchecked]


@pytest.mark.parametrize(
    "nodes",
    [
        "y = Reshape(x, to)",
        "y = If(flag) <then_branch = a () => (p) { p = Reshape(x, to) }, "
        "else_branch = b () => (other) { other = Reshape(x, to) }>",
        "y = Loop(1, True, x) <body = b (int64 t, bool c, old) => (d, new) "
        "{ d = Identity(c)  new = Reshape(old, to) }>",
        "both = SequenceConstruct(to, data)  own = SequenceAt(both, 0)  y = Reshape(x, own)",
    ],
)
def test_a_value_that_was_lost_is_not_data_for_passing_beside_some(nodes):
    report = check("float[n] x, bool flag, int64[2] data", SQUARE + nodes)
    assert (report.verdict, unchecked(report)) == ("undecided", [])


def test_a_function_passes_on_data_only_where_it_flows():
    view = '<domain: "local", opset_import: ["": 21]> View (a, to) => (viewed) { viewed = Reshape (a, to) }'
    lost = pc.check(model_of(f"g (float[n] x) => (float[] y) {{ {SQUARE} y = local.View (x, to) }} {view}"))
    given = pc.check(model_of(f"g (float[n] x, int64[2] to) => (float[] y) {{ y = local.View (x, to) }} {view}"))
    assert (lost.verdict, given.verdict, len(given.unchecked)) == ("undecided", "valid", 1)


def test_a_size_that_was_lost_is_not_put_down_to_the_data():
    assert "on the data" not in str(check("float[n] x", ROOT + "y = Slice(x, [0], side)"))


def test_an_operand_that_is_read_for_its_shape_passes_on_no_data():
    nodes = "eye = EyeLike <dtype = 7> (x)  at = Mul(eye, 5)  y = Gather(table, at)"
    report = check("float[n, n] x, float[5] table", nodes)
    assert report.verdict != "valid" and not report.unchecked


def test_a_long_float_range_is_no_more_data_than_a_short_one():
    nodes = """n = Size(x)  f = Cast <to = 1> (n)  steps = Range(0.0, f, 1.0)
        at = Cast <to = 7> (steps)  y = Gather(table, at)"""
    made = model("float[n] x, float[8] table", nodes)
    assert conditions(pc.check(made)) == ["n <= 8"]
    assert [pc.check(made, dims={"n": n}).verdict for n in (8, 9, 17, 300)] == ["valid", *["invalid"] * 3]


def test_a_scan_over_a_range_that_is_too_long_does_not_pass():
    scan = "y = Scan <num_scan_inputs = 1, body = b (int64 i) => (float picked) { picked = Gather(x, i) }> (at)"
    report = check("float[n] x", "n = Size(x)  end = Add(n, 1)  at = Range(0, end, 1)  " + scan)
    assert report.verdict in ("invalid", "undecided") and not report.unchecked


def test_a_map_over_items_of_differing_sizes_keeps_its_requirements():
    nodes = """chunks = SplitToSequence(x, 3)
        mapped = SequenceMap <body = b (item) => (r) { r = Reshape(item, [3]) }> (chunks)
        y = ConcatFromSequence <axis = 0> (mapped)"""
    assert check("float[n] x", nodes).verdict == "undecided"


def test_a_loop_keeps_the_assumption_that_its_counter_does_not_wrap():
    nodes = """n = Size(x)  start = Cast <to = 6> (0)  step = Cast <to = 6> (1640531527)
        last = Loop(n, True, start) <body = b (int64 t, bool c, old) => (d, new)
            { d = Identity(c)  new = Add(old, step) }>
        wide = Cast <to = 7> (last)  size = Mod(wide, [7])  y = ConstantOfShape(size)"""
    report = check("float[n] x", nodes)
    assert "n <= 1" in map(str, report.assumptions)
    assert shape_at(report, n=1) == (1640531527 % 7,)


def test_a_requirement_on_a_size_from_data_is_unchecked():
    report = check("float[n] x", "found = NonZero(x)  y = Reshape(found, [-1, 2])")
    assert (report.verdict, unchecked(report)) == ("valid", ["y"])


def test_sizes_at_which_no_data_could_do_are_ruled_out():
    report = check("float[n] x", "found = NonZero(x)  y, at = TopK(found, [5])")
    assert (conditions(report), unchecked(report)) == (["n >= 5"], ["y"])


def test_a_limit_that_no_real_size_reaches_is_an_assumption():
    report = check("float[n] x", "all = Slice(x, [0], [1000000000])  y = Add(x, all)")
    assert (report.verdict, list(map(str, report.assumptions))) == ("valid", ["n <= 1000000000"])


def test_a_printed_condition_never_divides_by_zero():
    nodes = "n = Size(x)  divisor = Max(n, 1)  rest = Sub(12, n)  at = Mod(rest, divisor)  y = Gather(table, at)"
    report = check("float[n] x, float[13] table", nodes)
    works = [n for n in range(40) if all(eval(each, {"n": n}) for each in conditions(report))]
    assert works == [n for n in range(40) if (12 - n) % max(n, 1) < 13]


def test_a_printed_assumption_never_divides_by_zero():
    then = """n = Size(x)  rest = Mod(n, 4)  d = Div(n, rest)  f = Cast <to = 1> (d)  scaled = Div(f, 7.0)
        is_large = Greater(scaled, 1.0)  p = Identity(x)"""
    branches = f"then_branch = t () => (p) {{ {then} }}, else_branch = e () => (q) {{ q = Identity(x) }}"
    report = check("float[n] x, bool flag", f"y = If(flag) <{branches}>")
    assert report.assumptions and all(eval(str(each), {"n": 4, "flag": 0}) for each in report.assumptions)


def test_buckets_that_go_through_a_logarithm_are_bounded():
    nodes = """n = Size(x)  at = Range(0, n, 1)  is_near = Less(at, 8)  f = Cast <to = 1> (at)  ratio = Div(f, 8.0)
        log = Log(ratio)  steps = Cast <to = 7> (log)  far = Add(steps, 8)  capped = Min(far, 15)
        bucket = Where(is_near, at, capped)  y = Gather(table, bucket)"""
    fitting, short = (check(f"float[n] x, float[{size}] table", nodes) for size in (16, 12))
    assert (fitting.verdict, unchecked(fitting)) == ("valid", [])
    assert short.verdict != "valid"


def test_the_length_of_an_input_sequence_has_one_name_throughout():
    report = check("seq(float[3]) s, float[3] x", "y = SequenceInsert(s, x)")
    assert (str(report.inputs["s"].length), str(report.outputs["y"].length)) == ("n0", "n0 + 1")


@pytest.mark.parametrize(
    ("use", "needed"),
    [
        ("y = Reshape(found, [4])", "n >= 4"),
        ("y = Reshape(found, [2, 3])", "n >= 6"),
        ("s = Shape <start = 1> (found)  at = Sub(s, [9])  y = Gather(table, at)", "n >= 6"),
    ],
)
def test_sizes_at_which_no_data_could_give_an_exact_count_are_ruled_out(use, needed):
    report = check("float[n] x, float[3] table", "found = NonZero(x)  " + use)
    assert (conditions(report), unchecked(report)) == ([needed], ["y"])


@pytest.mark.parametrize("rest", ["", ", 0.5, False"])
def test_dropout_outside_training_is_no_source_of_data(rest):
    nodes = f"s = Shape(x)  f = Cast <to = 1> (s)  kept = Dropout(f{rest})  at = Cast <to = 7> (kept)  "
    report = check("float[n] x, float[8] table", nodes + "y = Gather(table, at)")
    assert (conditions(report), unchecked(report)) == (["n <= 7"], [])


def test_a_value_that_was_lost_stays_lost_through_dropout():
    nodes = ROOT + "kept = Dropout(r)  at = Cast <to = 7> (kept)  y = ConstantOfShape(at)"
    report = check("float[n] x", nodes)
    assert (report.verdict, unchecked(report)) == ("undecided", [])


@pytest.mark.parametrize("training", ["True", "given"])
def test_dropout_that_may_train_is_a_source_of_data(training):
    nodes = f"kept = Dropout([9.0], 0.5, {training})  at = Cast <to = 7> (kept)  y = Gather(table, at)"
    report = check("bool given, float[8] table", nodes)
    assert (report.verdict, unchecked(report)) == ("valid", ["y"])


def test_known_sizes_are_not_put_down_to_the_data_beside_them():
    nodes = """marks = Cast <to = 7> (mask)  s = Shape(x)  less = Sub(s, [2])
        to = Concat <axis = 0> (less, marks)  y = ConstantOfShape(to)"""
    report = check("float[n] x, bool[1] mask", nodes)
    assert (conditions(report), str(report.outputs["y"])) == (["n >= 2"], "float32[n - 2, n0]")
