"""One small case for each kind of fault that the fuzzer has found."""

from contextlib import closing

import numpy as np
import onnx
import pytest
from symbolic import accepted, check, codes, conditions, model, shape

import primcheck as pc
from fuzz.agreement import all_hold
from fuzz.runtime import Runtime
from primcheck.abstract import any_of
from primcheck.graph.verdict.limits import can_be_broken

POSITIONS = "n = Size(x)  r = Range(0, n, 1)  "
TABLE = "float[n] x, float[4] table"


@pytest.mark.parametrize(
    ("indices", "largest"),
    [
        ("i = Mod(r, 6)", 4),
        ("d = Sub(r, 3)  i = Div(d, 2)", 11),
        ("d = Sub(r, 2)  i = Abs(d)", 6),
    ],
)
def test_bounds_that_are_attained_set_a_limit(indices, largest):
    assert accepted(check(TABLE, f"{POSITIONS} {indices}  y = Gather(table, i)")) == list(range(1, largest + 1))


@pytest.mark.parametrize(
    "indices",
    [
        "t = Less(r, 9)  i = Where(t, r, 0)",
        "i = Range(0, 50, n)",
        "narrow = Cast <to = 2> (r)  i = Cast <to = 7> (narrow)",
    ],
)
def test_indices_made_from_sizes_are_not_put_down_to_data(indices):
    assert check(TABLE, f"{POSITIONS} {indices}  y = Gather(table, i)").verdict == "undecided"


def test_indices_that_data_picks_are_set_aside():
    assert check(TABLE + ", bool[n] t", POSITIONS + "i = Where(t, r, 0)  y = Gather(table, i)").verdict == "valid"


def test_padded_indices_keep_their_bounds():
    nodes = POSITIONS + "m = Mod(r, 3)  i = Pad(m, [1, 2], 3)  y = Gather(table, i)"
    assert check(TABLE, nodes).verdict == "valid"


def test_coordinates_cut_from_a_range_stay_known():
    last = f"cut = Slice(r, [-2], [{2**63 - 1}])"
    report = check(TABLE, f"{POSITIONS} {last}  y = Gather(table, cut)")
    assert accepted(report) == [1, 2, 3, 4]


def test_a_divisor_is_checked_whatever_the_dividend():
    assert conditions(check("int64[n] x", "s = Shape(x)  d = Sub(s, 2)  y = Div(x, d)")) == ["n != 2"]


def test_a_range_of_divisors_must_not_pass_zero():
    assert accepted(check("int64[n] x", POSITIONS + "d = Sub(r, 3)  y = Div(x, d)")) == [1, 2, 3]


def test_a_float_delta_must_not_be_zero():
    nodes = "n = Size(x)  d = Sub(n, 2)  delta = Cast <to = 1> (d)  y = Range(0.0, 5.0, delta)"
    assert conditions(check("float[n] x", nodes)) == ["n != 2"]


def test_a_computed_size_that_is_zero_must_copy_the_right_size():
    report = check("float[n] z, float[3, 2] x", "s = Shape(z)  t = Sub(s, [2])  y = Reshape(x, t)")
    assert accepted(report) == [1, 8]


def test_a_computed_shape_to_expand_to_is_no_scalar():
    assert codes(check("float[n] x", "n = Size(x)  y = Expand(x, n)")) == ["rank-mismatch"]


def test_the_state_of_a_scan_keeps_its_shape():
    body = "b (old, row) => (new) { new = Slice(old, [0], [3]) }"
    report = check("float[n] state, float[2, 4] x", f"y = Scan(state, x) <num_scan_inputs = 1, body = {body}>")
    assert conditions(report) == ["n <= 3"]


def test_a_loop_whose_turns_have_no_formula_is_not_put_down_to_data():
    stop = "square = Mul(turn, turn)  again = Less(square, n)"
    body = f"b (int64 turn, bool going) => (again, row) {{ {stop}  row = Gather(table, turn) }}"
    assert check(TABLE, f"n = Size(x)  y = Loop(100, True) <body = {body}>").verdict == "undecided"


def test_parts_that_may_be_uneven_are_not_known_to_stack():
    nodes = "s = SplitToSequence(x, 2)  y = ConcatFromSequence <axis = 0, new_axis = 1> (s)"
    assert check("float[n] x", nodes).verdict == "undecided"


def test_slices_whose_size_was_widened_are_not_known_to_stack():
    grow = "new = Concat <axis = 0> (old, old)  again = Identity(going)  row = Identity(old)"
    body = f"b (int64 turn, bool going, old) => (again, new, row) {{ {grow} }}"
    assert check("float[n] x", f"last, y = Loop(2, True, x) <body = {body}>").verdict == "undecided"


def test_a_loop_that_reads_data_does_not_make_all_its_state_data():
    step = "new = Mul(old, old)  again = Identity(going)  cut = Reshape(x, old)"
    body = f"b (int64 turn, bool going, old) => (again, new) {{ {step} }}"
    assert check("float[n] x", f"s = Shape(x)  y = Loop(3, True, s) <body = {body}>").verdict == "undecided"


def test_a_plain_value_is_an_optional_only_from_opset_18():
    assert codes(check("float[n] x", "y = OptionalHasElement(x)", opset=17)) == ["argument-kind"]
    assert codes(check("float[n] x", "y = OptionalHasElement(x)", opset=18)) == []


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ("y = ConstantOfShape([[2, 3]])", (2, 3)),
        ("y = Expand(x, 4)", (4,)),
        ("y, z = Split(x, [])", (2,)),
        ("y = Compress(x, [[True, False], [True, True]])", (3,)),
    ],
)
def test_what_only_the_runtime_accepts_is_a_warning(nodes, expected):
    lenient = model("float[4] x", nodes, opset=13)
    report = pc.check(lenient)
    assert (report.verdict, codes(report), shape(report)) == ("valid", ["nonstandard"], ", ".join(map(str, expected)))
    assert pc.run(lenient, [np.ones(4, np.float32)])["y"].shape == expected


@pytest.mark.parametrize(
    "nodes", ["y = MeanVarianceNormalization(x)", "y = GroupNormalization <num_groups = 2> (x, [2.0], [1.0])"]
)
def test_normalizations_that_only_the_runtime_accepts_give_its_results(nodes):
    lenient, x = model("float[2, 4, 3] x", nodes), np.arange(24, dtype=np.float32).reshape(2, 4, 3)
    with closing(Runtime()) as runtime:
        ((_, theirs),) = runtime.run(lenient, [{"x": x}])
    assert codes(pc.check(lenient)) == ["nonstandard"]
    np.testing.assert_allclose(pc.run(lenient, [x])["y"], theirs["y"], atol=1e-4)


def test_a_rounded_scale_does_not_tip_a_halfway_position():
    resized = pc.run(model("float[6] x", f'y = Resize(x, "", [{5 / 6}])'), [np.arange(6, dtype=np.float32)])
    assert np.asarray(resized["y"]).tolist() == [0, 1, 2, 4, 5]


def test_a_rule_does_not_crash_on_a_requirement_that_an_earlier_fault_let_pass():
    nodes = "bad = Reshape(x, [5, -1])  s = Shape(bad)  to = Concat <axis = 0> (s, [0, -1])  y = Reshape(empty, to)"
    assert codes(check("float[3] x, float[2, 2, 0] empty", nodes)) == ["element-count"]


def test_a_body_is_held_to_the_dtypes_that_it_declares_for_its_inputs():
    body = "b (int64 turn, bool going, %s[n] old) => (again, new) { again = Identity(going)  new = Identity(old) }"
    reports = [check("float[n] x", f"y = Loop(2, True, x) <body = {body % dtype}>") for dtype in ("float", "int64")]
    assert list(map(codes, reports)) == [[], ["declared-dtype"]]


@pytest.mark.parametrize(
    ("nodes", "first_opset"),
    [
        ("t = Identity(s)", 14),
        ("t = Loop(2, True, s) <body = b (int64 i, bool c, old) => (c, new) { new = SequenceInsert(old, x) }>", 13),
    ],
)
def test_an_older_opset_passes_on_no_sequence(nodes, first_opset):
    nodes = f"s = SequenceConstruct(x)  {nodes}  y = SequenceLength(t)"
    assert [codes(check("float[n] x", nodes, opset)) for opset in (first_opset - 1, first_opset)] == [
        ["argument-kind"],
        [],
    ]


def test_a_run_names_a_missing_kernel_at_sizes_where_the_model_works():
    only_when_empty = model("float[n, 2] x", "s = Reshape(x, [0])  y = com.microsoft.CDist(x, x)")
    only_when_empty.opset_import.add(domain="com.microsoft", version=1)
    with pytest.raises(pc.CheckError, match="no kernel"):
        pc.run(only_when_empty, [np.zeros((0, 2), np.float32)])


@pytest.mark.parametrize("op", ["GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"])
def test_an_empty_batch_has_no_axis_to_pool(op):
    pooled = model("float[n, 2, m] x", f"y = {op}(x)")
    assert pc.check(pooled, dims={"n": 0, "m": 0}).contract.status == "holds"
    assert pc.check(pooled, dims={"n": 1, "m": 0}).contract.status == "violated"
    assert pc.run(pooled, [np.zeros((0, 2, 0), np.float32)])["y"].shape == (0, 2, 1)


def test_a_float_of_a_range_is_unknown_if_the_way_of_rounding_decides_it():
    """Ten steps of 0.7 add up to just under 7, and ten times 0.7 rounds to 7."""
    nodes = "r = Range(0.0, 7.5, 0.7)  last = Gather(r, [%d])  s = Cast <to = 7> (last)  y = Expand(x, s)"
    assert check("float[1] x", nodes % 2).outputs["y"].shape.static == (1,)
    assert check("float[1] x", nodes % 10).outputs["y"].shape.static is None


def test_an_empty_range_of_floats_can_be_a_divisor():
    report = check("float[1] x", "r = Range(1.0, 1.0, 1.0)  y = Div(1.0, r)")
    assert (report.verdict, codes(report)) == ("valid", [])


def test_two_empty_axes_cannot_both_grow_by_copying():
    padded = model("float[n, m] x", 'y = Pad <mode = "edge"> (x, [0, 2, 3, 0])')
    assert pc.check(padded, dims={"n": 0, "m": 0}).contract.status == "violated"
    assert pc.check(padded, dims={"n": 1, "m": 1}).contract.status == "holds"
    with pytest.raises(pc.CheckError):
        pc.run(padded, [np.zeros((0, 0), np.float32)])


def test_a_run_checks_the_indices_into_an_empty_tensor():
    gather = model("float[n, 3] x, int64[1] at", "y = Gather <axis = 1> (x, at)")
    with pytest.raises(pc.CheckError, match="7"):
        pc.run(gather, [np.zeros((0, 3), np.float32), np.array([7])])


def test_tracing_an_origin_through_a_refused_dtype_does_not_let_it_pass_later():
    faulty = model("uint16[n, 3] x, uint16[n, 4] z", "r = Sqrt(x)  y = Concat <axis = 0> (r, z)", opset=13)
    for _ in range(2):
        assert "unsupported-dtype" in [each.code for each in pc.check(faulty).errors]


def test_sizes_of_a_split_that_may_be_empty_need_not_be_one_for_each_part():
    report = check("float[n] x", "n = Size(x)  r = Range(1, n, 1)  y, z = Split([1, 1], r)")
    assert (report.verdict, report.accepts(n=2), report.accepts(n=1)) == ("undecided", False, True)


@pytest.mark.parametrize("n", range(4))
def test_an_assumption_does_not_divide_by_zero(n):
    pooled = "p = MaxPool <kernel_shape = [2]> (x)  last = Shape <start = -1> (x)  d = Div([2], last)"
    report = check("float[n, c, n] x", f"{pooled}  s = Concat <axis = 0> ([4], d, [-1])  y = Reshape(p, s)")
    assert all(eval(str(each), {"n": n, "c": 0}) for each in report.assumptions) == (0 < n < 3)


def test_a_condition_that_divides_does_not_stand_in_for_its_divisor_not_being_zero():
    steps = "n = Size(x)  delta = Sub(n, 7)  r = Range(0, 2, delta)"
    report = check("float[n] x", f"{steps}  y = Add(r, [1, 2])")
    assert [n for n in range(5, 10) if all(eval(each.expr, {"n": n}) for each in report.conditions)] == [8, 9]


def test_axes_that_may_repeat_leave_the_rank_of_a_squeeze_unknown():
    assert check("float[n, 1] x, float[1, 1, 1] z", "s = Shape(x)  y = Squeeze(z, s)").outputs["y"].rank is None


def test_an_element_need_not_be_small_enough_for_a_float_to_hold_it():
    report = check("int64[1] x", "limit = Cast <to = 1> (x)  y = Range(0.0, limit, 1.0)")
    assert report.element_conditions == ()


def test_a_mel_matrix_of_no_samples_has_one_bin():
    assert shape(check("float[n] x", "y = MelWeightMatrix(2, 0, 8000, 0.0, 3000.0)")) == "1, 2"


def test_new_keys_that_may_be_none_need_not_match_the_queries():
    inputs = "float[1, 3, 16] q, float[1, n, 8] x, float[1, 1, 4, 8] past, int32[1] last, int32[1] total"
    attention = "com.microsoft.GroupQueryAttention <num_heads = 2, kv_num_heads = 1> (q, k, k, past, past, last, total)"
    made = model(inputs, f"k = Slice(x, [1], [99], [1])  y, keys, values = {attention}")
    made.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    assert [pc.check(made).accepts(n=n) for n in (1, 2, 4)] == [True, False, True]


def test_a_run_refuses_a_scan_whose_state_changes_shape():
    body = "b (old, row) => (new) { kept = NonZero(row)  new = Cast <to = 1> (kept) }"
    made = model("float[1, 2] state, float[1, 2] x", f"y = Scan(state, x) <num_scan_inputs = 1, body = {body}>")
    with pytest.raises(pc.CheckError, match="keep its shape"):
        pc.run(made, [np.ones((1, 2), np.float32), np.float32([[0, 1]])])


def test_slices_of_an_unknown_rank_are_not_known_to_stack():
    arms = "then_branch = t () => (p) { p = Squeeze(old, [1]) }, else_branch = e () => (q) { q = Identity(old) }"
    row = f"last = Shape <start = 1> (old)  is_one = Equal(last, [1])  row = If(is_one) <{arms}>"
    step = "again = Identity(going)  new = Transpose(old)"
    body = f"b (int64 turn, bool going, old) => (again, new, row) {{ {step}  {row} }}"
    assert check("float[n, m] x", f"final, y = Loop(3, True, x) <body = {body}>").verdict == "undecided"


def test_the_slices_of_a_loop_that_does_not_run_have_no_negative_size():
    row = "s = Shape(x)  times = Sub(s, [4])  row = Tile(x, times)"
    body = f"b (int64 turn, bool going) => (again, row) {{ again = Identity(going)  {row} }}"
    assert shape(check("float[n] x", f"y = Loop(1, False) <body = {body}>")) == "0, max(n * (n - 4), 0)"


def test_a_condition_on_the_worst_data_speaks_only_of_input_sizes():
    lost = "n = Size(x)  f = Cast <to = 1> (n)  r = Range(1.0, f, 0.3)  count = Size(r)  is_long = Greater(count, 6)"
    lookup = "ones = Cast <to = 7> (mask)  at = CumSum(ones, 0)  p = Gather(table, at)"
    arms = f"then_branch = t () => (p) {{ {lookup} }}, else_branch = e () => (q) {{ q = Identity(table) }}"
    report = check(f"{TABLE}, bool[m] mask", f"{lost}  y = If(is_long) <{arms}>")
    assert (report.conditions, [each.op for each in report.unchecked]) == ((), ["Gather"])


AS_LENGTH = "  k = Cast <to = 7> (f)  y = Range(0, k, 1)"


@pytest.mark.parametrize(
    "nodes",
    [
        "f = Tanh(9.0)",
        "f = Sigmoid(17.0)",
        "a = Log(8.0)  b = Log(2.0)  q = Div(a, b)  f = Floor(q)",
        "t = Tanh(9.0)  f = Less(t, 1.0)",
        "f = Pow(27.0, 0.33333334)",
        "f = ReduceSum <keepdims = 0> ([16777216.0, 1.0, 1.0, -16777216.0])",
        "f = MatMul([0.1, 0.2, 0.7], [1.0, 1.0, 1.0])",
        "z = Cast <to = 2> (0)  a = Cast <to = 2> ([5])  f = QLinearMatMul(a, 0.1, z, a, 0.3, z, 0.1, z)",
    ],
)
def test_the_last_bits_of_a_folded_function_decide_no_size(nodes):
    assert shape(check("float[n] x", nodes + AS_LENGTH)).startswith("?")


@pytest.mark.parametrize(
    ("nodes", "length"),
    [
        ("a = Log(9.0)  b = Log(2.0)  q = Div(a, b)  f = Floor(q)", 3),
        ("f = Exp(2.0)", 7),
        ("f = Exp(0.0)", 1),
        ("t = Tanh(1.0)  f = Less(t, 0.875)", 1),
        ("f = Pow(2.0, 5.0)", 32),
        ("f = Pow(49.0, 0.5)", 7),
        ("f = Pow(50.0, 0.5)", 7),
        ("f = Sqrt(49.0)", 7),
        ("f = ReduceSum <keepdims = 0> ([1.5, 2.0, 3.5])", 7),
        ("f = ReduceProd <keepdims = 0> ([3.0, 224.0, 224.0])", 150528),
        ("f = MatMul([1.0, 2.0, 3.0], [1.0, 1.0, 2.0])", 9),
    ],
)
def test_a_folded_function_decides_a_size_that_rounding_cannot_change(nodes, length):
    assert shape(check("float[n] x", nodes + AS_LENGTH)) == str(length)


def test_the_zeros_of_a_folded_transform_are_not_counted():
    report = check("float[n] x", "f = DFT([[[1.0], [1.0], [1.0], [1.0], [1.0]]])  y = NonZero(f)")
    assert shape(report).startswith("3, ?")


@pytest.mark.parametrize(
    ("nodes", "status"),
    [
        ("f = Reshape(x, [-1])  y = Gather(f, 0)", "violated"),
        ("t = Transpose(x)  y = Add(x, t)", "violated"),
        ("t = Transpose(x)  y = Concat <axis = 0> (x, t)", "violated"),
        ("y = Reshape(x, [-1])", "holds"),
    ],
)
def test_inputs_are_not_assumed_to_have_elements_against_the_contract(nodes, status):
    report = pc.check(model("float[a, b] x, float[c] z", nodes), dims={"c": 0}, assume=["c == a * b"])
    assert report.contract.status == status
    assert any(all_hold(report.assumptions, {"a": a, "b": b, "c": 0}) for a, b in [(0, 0), (0, 1), (1, 0)])


def test_a_range_too_long_for_any_axis_has_no_length():
    nodes = "m = ReduceMax(x)  e = Sub(m, 1)  y = Range(-1, e, 1)  s = Shape(y)  t = Sub(s, 1)"
    report = pc.check(model("int64[n] x", nodes), dims={"n": 0})
    assert report.verdict == "undecided"
    assert "internal-error" not in codes(report)
    assert shape(report).startswith("?")


def test_a_computed_shape_of_another_rank_is_read_as_a_vector():
    report = check("float[n] x", "s = Shape(x)  m = Unsqueeze(s, [0])  y = Expand(1.0, m)")
    assert (report.verdict, codes(report), shape(report)) == ("valid", ["nonstandard"], "n")


THROUGH_FLOAT16 = "s = Shape(x)  f = Cast <to = 10> (s)  i = Cast <to = 7> (f)"


def test_a_limit_is_stated_though_a_condition_that_rests_on_it_implies_it():
    report = check("float[n] x", THROUGH_FLOAT16 + "  z = ConstantOfShape(i)  y = Reshape(z, [2048])")
    assert [str(each) for each in report.conditions] == ["n == 2048"]  # 2049 rounds to 2048, and works too
    assert "n <= 2048" in map(str, report.assumptions)


def test_a_limit_is_left_out_if_an_earlier_node_needs_as_much():
    report = check("float[n] x", "r = Reshape(x, [8])  " + THROUGH_FLOAT16 + "  y = ConstantOfShape(i)")
    assert not report.assumptions


def test_only_the_tightest_limit_of_a_node_on_a_size_from_the_data_is_listed():
    report = check(
        "int64[n] k",
        "m = ReduceMax <keepdims = 0> (k)  r = Range(0, m, 1)  f = Cast <to = 1> (r)  y = Resize(f, , [2.0])",
    )
    assert [each.needs[-12:] for each in report.unchecked if each.op == "Resize"] == [" <= 8388608)"]


def test_a_sum_that_may_overflow_has_no_formula_in_an_unknown_number_of_turns():
    body = "b (int64 i, bool c, int32 a) => (bool d, int32 e) { d = Identity(c)  e = Add(a, step) }"
    constants = "step = Cast <to = 6> (1640531527)  start = Cast <to = 6> (2)  "
    nodes = f"u = com.example.Unknown(x)  f = Cast <to = 1> (u)  n = Size(f)  y = Loop(n, True, start) <body = {body}>"
    y = check("float[n] x", constants + nodes).outputs["y"]
    assert (y.rank, y.elements) in [(0, None), (0, (None,))]


def test_a_condition_that_divides_by_a_size_spares_the_branch_in_which_it_is_zero():
    steps = "first = Sub(m, 5)  r = Range(first, n, n)  half, rest = Split(r)  c = Identity(x)"
    ways = f"then_branch = t () => (b) {{ b = Identity(x) }}, else_branch = e () => (c) {{ {steps} }}"
    report = check("float[n] x, float[m] z", f"n = Size(x)  m = Size(z)  e = Less(n, 1)  y = If(e) <{ways}>", opset=14)
    (condition,) = report.conditions
    for sizes in ({"n": n, "m": m} for n in range(4) for m in range(9)):
        works = not sizes["n"] or len(range(sizes["m"] - 5, sizes["n"], sizes["n"])) % 2 == 0
        assert report.accepts(**sizes) == eval(condition.expr, sizes) == eval(condition.main_case, sizes) == works


def test_a_loop_that_does_not_run_gives_the_inferred_shape_inside_a_branch_too():
    body = "body (int64 i, bool go) => (bool more, row) { more = Identity(go)  row = Add(x, six) }"
    loop = f'c = Loop(turns, "") <body = {body}>'
    ways = f"then_branch = t () => (c) {{ {loop} }}, else_branch = e () => (b) {{ b = Identity(x) }}"
    made = model("float[n] x, float[6] six", f"n = Size(x)  turns = Sub(2, n)  y = If(True) <{ways}>")
    assert pc.run(made, [np.zeros(3, np.float32), np.zeros(6, np.float32)], verify=True)["y"].shape == (0, 6)


def test_an_assumption_that_one_empty_axis_breaks_is_shown():
    a, b = pc.AbstractTensor(("a", "b"), "float32").shape
    assert can_be_broken(any_of(a >= 1, b <= 2))
    assert not can_be_broken(a * b <= 2**31)


def test_a_quotient_by_a_remainder_is_no_condition_on_its_sign():
    report = check("float[n] x", "s = Shape(x)  m = Mod(s, [7])  d = Div([7], m)  y = Expand(0.5, d)")
    assert conditions(report) == ["n % 7 != 0"]


def test_a_size_that_the_rest_of_the_contract_rules_out_is_not_offered():
    made = model("float[b, c] z, float[a] w, float[c] x", "y = Expand(x, [4])")
    contract = pc.check(made, dims={"a": 0, "b": range(3, 6)}, assume=["a == c * b"]).contract
    assert contract.status == "violated"
    assert {"a": 1} not in contract.nearest


@pytest.mark.parametrize("node", ["ReduceMean <keepdims = 0> (e)", "Identity(e)", "Size(e)", "Add(e, 1)", "NonZero(e)"])
def test_an_empty_tensor_with_a_huge_axis_crashes_no_rule(node):
    assert check("float[n] x", f"e = Expand([], [{2**62 - 1}, 1])  y = {node}").verdict == "valid"


def test_compress_of_an_unknown_rank_may_be_of_a_scalar():
    report = check("float[n] x, int64[k] s, bool[1] mask", "r = Reshape(x, s)  y = Compress(r, mask)")
    assert report.verdict == "undecided"


@pytest.mark.parametrize(("sizes", "tokens"), [("0", "0"), ("0, 2", "0, 0"), ("2, 0", "2, 0"), ("n", "n, n0")])
def test_a_tokenizer_adds_no_axis_to_an_empty_input(sizes, tokens):
    nodes = 'y = com.microsoft.Tokenizer <mark = 0, mincharnum = 1, pad_value = "#", separators = [" "]> (x)'
    assert shape(check(f"string[{sizes}] x", nodes)) == tokens


@pytest.mark.filterwarnings("error")
def test_an_empty_axis_has_no_aspect_to_keep():
    report = check("float[0, 6] x", 'y = Resize <keep_aspect_ratio_policy = "not_smaller"> (x, , , [9, 15])')
    assert codes(report) == ["invalid-value"]


@pytest.mark.parametrize(("batch", "verdict"), [("0", "undecided"), ("3", "invalid"), ("n", "invalid")])
def test_an_empty_batch_reads_none_of_the_positions_that_it_shares(batch, verdict):
    nodes = "at = Cast <to = 6> ([2, 2])  row = Unsqueeze(at, [0])"
    nodes += "  y, ends = com.microsoft.EmbedLayerNormalization(ids, , table, table, , scale, scale, , row)"
    inputs = f"int32[{batch}, 2] ids, float[2, 4] table, float[4] scale"
    assert check(inputs, nodes).verdict == verdict


@pytest.mark.parametrize(("sign", "limits"), [(-1, ""), (1, ""), (-1, ", , zero"), (1, ", zero")])
def test_a_limit_that_clip_leaves_out_is_the_last_finite_value(sign, limits):
    nodes = f"zero = Constant <value = float {{0}}> ()  far = Div({sign}.0, zero)  clipped = Clip(far{limits})"
    nodes += "  flag = IsInf(clipped)  count = Cast <to = 7> (flag)  y = Range(0, count, 1)"
    assert shape(check("float[n] x", nodes)) == "0"


@pytest.mark.parametrize(("inner", "outer"), [(0, 2), (16, 0)])
def test_a_matrix_of_packed_weights_may_be_empty_only_in_blocks(inner, outer):
    blocks, sizes = inner // 16, f"K = {inner}, N = {outer}, block_size = 16"
    inputs = f"float[n, {inner}] x, uint8[{outer}, {blocks}, 8] codes, float[0] scales"
    report = check(inputs, f"y = com.microsoft.MatMulNBits <{sizes}> (x, codes, scales)")
    assert (report.verdict, shape(report)) == ("valid", f"n, {outer}")
    report = check(inputs, f"y = com.microsoft.MatMulBnb4 <{sizes}, quant_type = 1> (x, codes, scales)")
    assert codes(report) == ["invalid-attribute"]
