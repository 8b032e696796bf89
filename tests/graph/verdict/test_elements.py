"""What a model needs of its inputs' elements, and of the sizes when the data is at its worst."""

import numpy as np
import pytest
from onnx_text import model_of
from symbolic import check, model

import primcheck as pc

TABLE = "float[10, 2] table"


def ranges(report):
    return [str(each) for each in report.element_conditions]


def statements(report):
    return [each.statement for each in report.conditions]


def runs(made, ids):
    try:
        pc.run(made, {"ids": ids, "table": np.ones((10, 2), "float32")})
    except pc.CheckError:
        return False
    return True


@pytest.mark.parametrize(
    ("dtype", "nodes", "allowed"),
    [
        ("int64", "at = Identity(ids)", (-10, 9)),
        ("int32", "wide = Cast <to = 7> (ids)  at = Reshape(wide, [-1])", (-10, 9)),
        ("int64", "at = Cast <to = 6> (ids)", (-10, 9)),
        ("uint8", "at = Cast <to = 7> (ids)", (0, 9)),
        ("int64", "turned = Transpose(ids)  at = Add(turned, 2)", (-12, 7)),
        ("int64", "at = Sub(ids, 30)", (20, 39)),
        ("int64", "at = Add(ids, 30)", (-40, -21)),
        ("int64", "at = Sub(3, ids)", (-6, 13)),
        ("int64", "at = Mul(ids, 3)", (-3, 3)),
        ("int64", "at = Div(ids, 4)", (-43, 39)),
        ("int64", "is_low = Less(ids, 0)  wrapped = Add(ids, 10)  at = Where(is_low, wrapped, ids)", (-20, 9)),
        ("int64", "f = Cast <to = 1> (ids)  at = Cast <to = 7> (f)", (-10, 9)),
    ],
)
def test_an_index_input_gets_exactly_the_range_that_runs(dtype, nodes, allowed):
    made = model(f"{dtype}[b, t] ids, {TABLE}", f"{nodes}  y = Gather(table, at)")
    report = pc.check(made)
    (condition,) = report.element_conditions
    assert (condition.input, condition.min, condition.max, condition.values) == ("ids", *allowed, ("y",))
    assert (report.verdict, report.unchecked) == ("valid", ())
    low, high = allowed
    assert runs(made, np.array([[low, high]], dtype)) and not runs(made, np.array([[low, high + 1]], dtype))
    assert dtype == "uint8" or not runs(made, np.array([[low - 1, high]], dtype))


def test_the_ranges_of_several_nodes_are_intersected_and_may_follow_a_size():
    nodes = "a = Gather(table, ids)  next = Add(ids, 3)  y = Gather(table, next)  z = Gather(x, at)"
    report = check(f"int64[t] ids, int64[t] at, {TABLE}, float[n] x", nodes)
    assert ranges(report) == ["ids in -10..6", "at in -n..(n - 1)"]
    assert "with ids in -10..6 and at in -n..(n - 1)" in str(report)


@pytest.mark.parametrize("nodes", ["at = Slice(ids, [0], [1])", "at = Add(ids, other)", "at = Mul(ids, ids)"])
def test_no_range_is_stated_unless_it_binds_each_element_alike(nodes):
    report = check(f"int64[t] ids, int64[t] other, {TABLE}", f"{nodes}  y = Gather(table, at)")
    assert ranges(report) in ([], ["ids in -3..3"]) and bool(report.unchecked) != bool(ranges(report))


def test_a_range_is_followed_through_a_function():
    look_up = '<domain: "local", opset_import: ["": 21]> F (t, i) => (o) { o = Gather (t, i) }'
    report = pc.check(model_of(f"g (int64[t] ids, {TABLE}) => (float[] y) {{ y = local.F (table, ids) }} {look_up}"))
    assert ranges(report) == ["ids in -10..9"]


@pytest.mark.parametrize(("otherwise", "expected"), [("Gather(table, ids)", ["ids in -10..9"]), ("Neg(table)", [])])
def test_a_range_inside_a_branch_is_stated_only_if_every_branch_needs_it(otherwise, expected):
    arms = f"then_branch = a () => (p) {{ p = Gather(table, ids) }}, else_branch = b () => (q) {{ q = {otherwise} }}"
    report = check(f"int64[t] ids, bool flag, {TABLE}", f"y = If(flag) <{arms}>")
    assert (ranges(report), bool(report.unchecked)) == (expected, not expected)


LOOKUP = model(f"int64[b, t] ids, {TABLE}", "y = Gather(table, ids)")


@pytest.mark.parametrize(
    ("value", "status"),
    [
        ((0, 9), "holds"),
        (range(-10, 10), "holds"),
        ((0, 10), "violated"),
        ((-11, 0), "violated"),
        (9, "holds"),
        (10, "violated"),
        (np.array([[1, 2, 9]]), "holds"),
        (np.arange(600).reshape(2, 300) % 11, "violated"),
    ],
)
def test_given_elements_are_a_contract(value, status):
    report = pc.check(LOOKUP, values={"ids": value})
    assert (report.contract.status, bool(report.errors), report.unchecked) == (status, status == "violated", ())


def test_an_array_fixes_the_sizes_that_it_has():
    assert pc.check(LOOKUP, values={"ids": np.zeros((2, 5), int)}).outputs["y"].shape == (2, 5, 2)


def test_a_promised_range_sets_a_condition_on_the_size_that_it_indexes():
    made = model("int64[t] ids, float[n] x", "y = Gather(x, ids)")
    assert statements(pc.check(made, values={"ids": (0, 7)})) == ["n >= 8 when every element of ids is 7"]
    assert pc.check(made, values={"ids": (0, 7)}, dims={"n": (4, 20)}).contract.counterexample["n"] == 4


def test_a_range_for_a_single_integer_is_proved_like_one_for_a_size():
    made = model("float[8] x, int64[1] k", "y, at = TopK(x, k)")
    assert pc.check(made, values={"k": (1, 8)}).contract.status == "holds"
    assert pc.check(made, values={"k": (1, 20)}).contract.counterexample == {"k": 9}


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"idz": 1}, "did you mean `ids`"),
        ({"ids": 1.5}, "cannot hold 1.5"),
        ({"ids": 2**70}, "cannot hold"),
        ({"ids": "many"}, "must be a number"),
        ({"ids": (5, 1)}, "must be \\(low, high\\)"),
        ({"ids": np.zeros(3, int)}, "has the shape"),
        ({"table": np.zeros((3, 2))}, "table"),
        ({"table": (0, 1)}, "for an integer or bool input"),
    ],
)
def test_a_value_that_its_input_cannot_hold_is_refused(values, complaint):
    with pytest.raises(ValueError, match=complaint):
        pc.check(LOOKUP, values=values)


COUNTED = """pad = Equal(ids, 1)  real = Not(pad)  mask = Cast <to = 7> (real)  count = CumSum(mask, 1)
    kept = Mul(count, mask)  at = Add(kept, 1)  y = Gather(table, at)"""


def test_positions_counted_from_tokens_give_a_condition_for_unpadded_data():
    made = model(f"int64[b, seq] ids, {TABLE}", COUNTED)
    report = pc.check(made)
    assert (statements(report), report.unchecked) == (["seq <= 8 when no element of ids is 1"], ())
    assert "needs seq <= 8 when no token is padding" in str(report)
    assert report.accepts(seq=8) and not report.accepts(seq=9)
    assert runs(made, np.array([[5] * 8 + [1] * 20])) and not runs(made, np.full((1, 9), 5))


@pytest.mark.parametrize(("seq", "status"), [((1, 8), "holds"), ((1, 9), "violated"), (8, "holds"), (30, "violated")])
def test_a_contract_must_survive_the_worst_data(seq, status):
    report = pc.check(model(f"int64[b, seq] ids, {TABLE}", COUNTED), dims={"seq": seq})
    assert (report.contract.status, report.verdict != "invalid") == (status, True)
    assert [sizes["seq"] for sizes in report.contract.nearest] == [8] * (status == "violated")


def test_data_that_fails_at_a_fixed_size_gets_a_note():
    report = check(f"int64[1, 30] ids, {TABLE}", COUNTED)
    assert (report.verdict, [each.code for each in report.diagnostics]) == ("valid", ["fails-on-some-data"])


@pytest.mark.parametrize(
    ("padding", "direction", "limit"),
    [
        ("ids = Pad(given, [0, 0, 0, 3], 1)", 0, 8),
        ("ids = Concat <axis = 1> (given, given)", 0, 4),
        ("more = Slice(given, [0], [1], [1])  ids = Concat <axis = 1> (given, more)", 0, 8),
        ("ids = Pad(given, [0, 0, 0, -3], 1)", 0, None),
        ("ids = Pad(given, [0, -3, 0, 0], 1)", 0, None),
        ("ids = Pad(given, [0, 0, 0, 3], 1)", 1, None),
    ],
)
def test_positions_are_counted_up_to_the_padding_that_a_model_appends(padding, direction, limit):
    made = model(
        f"int64[b, seq] given, {TABLE}", f"{padding}  {COUNTED.replace('CumSum', f'CumSum <reverse = {direction}> ')}"
    )
    report = pc.check(made)
    assert report.unchecked or report.conditions
    for seq in range(4, 13):
        feeds = {"given": np.full((1, seq), 5), "table": np.ones((10, 2), "float32")}
        if report.accepts(seq=seq):
            assert limit is None or seq <= limit
        else:
            with pytest.raises(pc.CheckError):
                pc.run(made, feeds)


@pytest.mark.parametrize(("other", "conditions"), [("Gather(table, at)", 1), ("Gather(table, mask)", 0)])
def test_a_branch_on_the_data_needs_what_all_its_ways_need(other, conditions):
    nodes = f"""count = CumSum(mask, 1)  at = Sub(count, 1)  total = ReduceSum <keepdims = 0> (table)
        test = Cast <to = 9> (total)
        y = If(test) <then_branch = a () => (z) {{ z = Gather(table, at) }},
            else_branch = b () => (z) {{ z = {other} }}>"""
    report = pc.check(model(f"int64[b, seq] mask, {TABLE}", nodes))
    assert statements(report) == ["seq <= 10 when every element of mask is 1"] * conditions
    assert report.unchecked


def test_a_test_of_a_computed_value_is_no_test_for_padding():
    nodes = """a = Slice(ids, [1], [1000000], [1])  c = Slice(ids, [0], [-1], [1])  step = Sub(a, c)
        same = Equal(step, 0)  ones = Cast <to = 7> (same)  at = CumSum(ones, 1)  y = Gather(table, at)"""
    report = check(f"int64[b, seq] ids, {TABLE}", nodes)
    assert {each.when for each in report.conditions} - {None} == {"every element of ids is 1"}


def test_positions_counted_from_a_mask_and_cut_to_the_new_tokens():
    nodes = """count = CumSum(mask, 1)  all = Sub(count, 1)  is_pad = Equal(mask, 0)  filled = Where(is_pad, 1, all)
        start = Shape(cache)  end = Shape <start = 1> (mask)
        at = Slice(filled, start, end, [1])  y = Gather(table, at)"""
    made = model(f'int64[b, "past + seq"] mask, float[past] cache, float[seq] x, {TABLE}', nodes)
    report = pc.check(made)
    assert [each.when for each in report.conditions] == ["every element of mask is 1"]
    assert report.accepts(past=7, seq=3) and not report.accepts(past=7, seq=4)
    assert report.unchecked and not pc.check(made, values={"mask": (0, 1)}).unchecked


@pytest.mark.parametrize(
    ("nodes", "ids"),
    [
        ("at = ReduceMax(ids)", [0, -50]),
        ("at = ReduceMin(ids)", [0, 50]),
        ("n = Shape(ids)  pairs = Div(n, 2)  at = Tile(ids, pairs)", [50]),
    ],
)
def test_elements_that_may_not_reach_the_node_get_no_range(nodes, ids):
    made = model(f"int64[n] ids, {TABLE}", f"{nodes}  y = Gather(table, at)")
    report = pc.check(made)
    assert runs(made, np.array(ids))
    assert (ranges(report), [entry.value for entry in report.unchecked]) == ([], ["y"])


TWO_LOOKUPS = "first = Gather(other, ids)  moved = Sub(ids, 8)  y = Gather(table, moved)"


def test_ranges_with_no_element_in_common_are_an_error():
    report = check("int64[3] ids, float[3] other, float[5] table", TWO_LOOKUPS)
    assert [(each.code, each.value) for each in report.errors] == [("index-out-of-range", "y")]


def test_that_ranges_have_an_element_in_common_is_a_condition():
    report = check("int64[3] ids, float[n] other, float[5] table", TWO_LOOKUPS)
    assert (statements(report), ranges(report)) == (["n >= 4"], ["ids in 3..(min(n - 1, 12))"])


def test_an_empty_input_needs_no_common_element():
    report = check("int64[t] ids, float[n] other, float[5] table", TWO_LOOKUPS)
    assert [report.accepts(t=t, n=n) for t, n in [(0, 3), (1, 3), (1, 4)]] == [True, False, True]


def test_ranges_that_meet_only_by_wrapping_are_no_error():
    nodes = f"moved = Sub(ids, {2**32})  first = Gather(table, moved)  low = Cast <to = 6> (ids)"
    made = model(f"int64[1] ids, {TABLE}", nodes + "  y = Gather(table, low)")
    assert runs(made, np.array([2**32 + 3]))
    assert pc.check(made).verdict == "undecided"


def test_a_contract_lists_a_node_that_needs_another_range_at_an_empty_size():
    ways = "then_branch = t () => (p) { p = Identity(table) }, else_branch = e () => (q) { q = Identity(few) }"
    nodes = f"n = Size(x)  some = Greater(n, 0)  rows = If(some) <{ways}>  y = Gather(rows, ids)"
    made = model(f"float[n] x, int64[1] ids, {TABLE}, float[5] few", nodes)
    from_one, from_zero = (pc.check(made, dims={"n": (least, 4)}) for least in (1, 0))
    assert (ranges(from_one), from_one.unchecked) == (["ids in -10..9"], ())
    assert [each.value for each in from_zero.unchecked] == ["y"]


def test_a_contract_lists_no_node_whose_range_holds_at_each_size_that_is_tried():
    nodes = "size = Shape(x)  half = Cast <to = 10> (size)  rows = Cast <to = 7> (half)  zeros = ConstantOfShape(rows)"
    made = model("float[n] x, int64[1] ids", nodes + "  y = Gather(zeros, ids)")
    exact, rounded = (pc.check(made, dims={"n": sizes}) for sizes in [(2046, 2050, 2), (2047, 2050)])
    assert (exact.contract.status, exact.unchecked) == ("holds", ())
    assert [each.value for each in rounded.unchecked] == ["y"]


@pytest.mark.parametrize(("size", "status"), [(4, "holds"), (5, "violated")])
def test_one_value_fills_an_input_whose_length_is_fixed_beside_it(size, status):
    made = model("float[m] x, int64[n] lengths", "y, rest = Split(x, lengths)")
    report = pc.check(made, dims={"n": 2, "m": size}, values={"lengths": 2})
    assert (report.contract.status, report.unchecked) == (status, ())
