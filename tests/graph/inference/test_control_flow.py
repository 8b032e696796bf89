import pytest
from symbolic import accepted, check, codes, conditions, shape, shape_at

import primcheck as pc

LONG = "n = Size(x)  test = Greater(n, 4)  "
LOUD = "test = Greater(level, 0.5)  "


def branches(then, otherwise):
    return f"y = If(test) <then_branch = a () => (p) {{ p = {then} }}, else_branch = b () => (q) {{ q = {otherwise} }}>"


def loop(body, trips="n", start="z", goes_on="Identity(going)", outputs="y"):
    """The body turns `old` into `new`, and with two outputs gives a `row` as well."""
    results = "again, new, row" if "," in outputs else "again, new"
    graph = f"b (int64 turn, bool going, old) => ({results}) {{ {body}  again = {goes_on} }}"
    return f"n = Size(x)  {outputs} = Loop({trips}, True, {start}) <body = {graph}>"


def test_a_branch_on_a_size_gives_a_conditional_size():
    report = check("float[n] x", LONG + branches("Slice(x, [0], [2])", "Tile(x, [3])"))
    assert [shape_at(report, n=n) for n in (4, 5)] == [(12,), (2,)]


def test_a_branchs_condition_binds_only_where_it_runs():
    report = check("float[n] x", LONG + branches("Reshape(x, [-1, 3])", "Unsqueeze(x, [1])"))
    assert accepted(report) == [1, 2, 3, 4, 6, 9, 12]


def test_a_branch_knows_its_guard():
    assert check("float[n] x", LONG + branches("Gather(x, [4])", "Identity(x)")).verdict == "valid"


def test_a_branch_that_always_fails_rules_out_its_guard():
    report = check("float[n] x", LONG + branches("Reshape(x, [2])", "Identity(x)"))
    assert (conditions(report), shape(report)) == (["n <= 4"], "n")


def test_a_branch_that_never_runs_may_have_wrong_sizes_but_not_wrong_dtypes():
    assert check("float[3] x", LONG + branches("Reshape(x, [2])", "Identity(x)")).verdict == "valid"
    assert "dtype-mismatch" in codes(check("float[3] x", LONG + branches("Add(x, [1])", "Identity(x)")))


def test_a_branch_on_data_keeps_what_both_sides_share():
    report = check("float[n, 3] x, float[1] level", LOUD + branches("Tile(x, [2, 1])", "Identity(x)"))
    y = report.outputs["y"]
    assert (report.verdict, y.shape[1], y.waits_on_data) == ("valid", 3, True)


def test_a_fault_that_the_data_may_avoid_is_no_error():
    report = check("float[3] x, float[1] level", LOUD + branches("Reshape(x, [2])", "Identity(x)"))
    assert (report.verdict, report.errors) == ("undecided", ())


@pytest.mark.parametrize(
    ("body", "expected"),
    [("new = Relu(old)", "m"), ("new = Concat <axis = 0> (old, [1.0, 2.0])", "m + 2 * n")],
)
def test_a_carried_size_stays_or_grows_linearly(body, expected):
    report = check("float[n] x, float[m] z", loop(body))
    assert (report.verdict, shape(report)) == ("valid", expected)


def test_other_growth_is_unknown():
    y = check("float[n] x, float[m] z", loop("new = Concat <axis = 0> (old, old)")).outputs["y"]
    assert (y.rank, y.is_settled) == (1, False)


def test_a_loop_that_may_not_run_keeps_its_start():
    report = check("float[n] x, float[m] z", loop("new = Identity([1.0, 2.0])"))
    assert [shape_at(report, n=n, m=7) for n in (0, 1, 5)] == [(7,), (2,), (2,)]


def test_a_condition_on_the_turn_counts_the_slices():
    nodes = loop("new = Relu(old)  row = Relu(old)", goes_on="Less(turn, 2)", outputs="last, y")
    report = check("float[n] x, float[m] z", nodes)
    assert [shape_at(report, n=n, m=7) for n in (2, 9)] == [(2, 7), (3, 7)]


def test_an_index_by_turn_limits_the_trip_count():
    report = check("float[n] x, float[6] z", loop("new = Relu(old)  row = Gather(z, turn)", outputs="last, y"))
    assert (shape(report), conditions(report)) == ("n", ["n <= 6"])


def test_a_carried_value_keeps_its_dtype():
    assert "dtype-mismatch" in codes(check("float[n] x, float[m] z", loop("new = Cast <to = 7> (old)")))


def test_a_list_built_in_a_loop_stacks():
    nodes = loop("new = SequenceInsert(old, z)", start="none", outputs="items")
    stack = "y = ConcatFromSequence <axis = 0, new_axis = 1> (items)"
    assert shape(check("float[n] x, float[m] z", f"none = SequenceEmpty()  {nodes}  {stack}")) == "n, m"


def test_a_scan_stacks_a_slice_for_each_row_and_needs_equal_lengths():
    body = "b (p, q) => (r) { r = Add(p, q) }"
    nodes = f"y = Scan(x, z) <num_scan_inputs = 2, scan_output_axes = [1], body = {body}>"
    report = check("float[n, 3] x, float[5, 3] z", nodes)
    assert (shape(report), conditions(report)) == ("3, 5", ["n == 5"])


def test_a_map_applies_to_each_item():
    mapped = "t = SequenceMap(s) <body = b (p) => (r) { r = Tile(p, [2, 1]) }>"
    nodes = f"s = SplitToSequence(x)  {mapped}  y = ConcatFromSequence <axis = 0> (t)"
    assert shape(check("float[n, 3] x", nodes)) == "2 * n, 3"


def test_a_doubt_about_a_body_names_no_internal_size():
    report = check("float[n] x, float[m] z", loop("new = Add(old, [1.0, 2.0])"))
    assert report.verdict == "undecided"
    assert not any("?" in each.message for each in report.diagnostics)


def test_what_one_branch_on_data_needs_of_a_growing_state_is_undecided():
    fits = "Add(old, [1.0, 2.0])"
    body = branches(fits, "Identity(old)").replace("y = If", "seen = If") + "  new = Concat <axis = 0> (old, [1.0])"
    assert check("float[n] x, float[1] z, float[1] level", LOUD + loop(body)).verdict == "undecided"


def test_a_requirement_on_a_widened_size_is_undecided_even_if_the_turns_are_unknown():
    body = "part = Reshape(old, [6])  new = Concat <axis = 0> (old, old)"
    assert check("float[n] x, float[m] z", loop(body, goes_on="Equal(turn, 1)")).verdict == "undecided"


SQUEEZED = (
    "s = Shape <start = -1> (x)  test = Equal(s, [1])  "
    + branches("Squeeze(x, [-1])", "Identity(x)").replace("y = If", "z = If")
    + "  "
)


def test_a_rank_that_only_one_branch_gives_makes_its_guard_a_condition():
    report = check("float[3, 4, n] x, float[4, 2] w", SQUEEZED + "r = Relu(z)  y = Gemm(r, w)")
    assert (conditions(report), report.conditions[0].values, shape(report)) == (["n == 1"], ("y",), "3, 2")
    assert shape(report, "z") == "3, 4"


def test_both_ranks_are_followed_until_they_meet_again():
    report = check("float[3, 4, n] x", SQUEEZED + "r = Relu(z)  y = Reshape(r, [-1, 4])")
    assert report.values["r"] == pc.AbstractTensor(None, "float32")
    assert (report.verdict, shape(report)) == ("valid", "3 * n, 4")


def test_a_rank_that_depends_on_a_size_can_be_read():
    report = check(
        "float[3, 4, n] x", SQUEEZED + "dims = Shape(z)  last = Gather(dims, [-1])  y = ConstantOfShape(last)"
    )
    assert (report.verdict, [shape_at(report, n=n) for n in (1, 2, 7)]) == ("valid", [(4,), (2,), (7,)])


def test_a_node_that_fails_at_both_ranks_is_an_error():
    assert check("float[3, 4, n] x", SQUEEZED + "y = Transpose <perm = [0]> (z)").verdict == "invalid"


def test_a_loop_that_trims_to_a_length_has_that_length():
    trim = f"new = Slice(old, [1], [{2**63 - 1}])  m = Size(new)  again = Greater(m, 4)"
    body = f"b (int64 t, bool c, old) => (again, new) {{ {trim} }}"
    report = check("float[n] x", f"{LONG} y = Loop(, test, x) <body = {body}>")
    assert [shape_at(report, n=n) for n in (0, 3, 4, 5, 90)] == [(0,), (3,), (4,), (4,), (4,)]


def test_bounds_on_indices_survive_a_branch():
    ranges = branches("Range(0, n, 1)", "Range(0, 3, 1)").replace("y = If", "at = If")
    assert conditions(check("float[n] x, float[8] table", f"{LONG} {ranges}  y = Gather(table, at)")) == ["n <= 8"]


def test_bounds_on_indices_survive_a_loop():
    turns = loop("new = Max(old, 7)", start="few", outputs="at")
    nodes = f"m = Size(z)  all = Range(0, m, 1)  few = Mod(all, 3)  {turns}  y = Gather(table, at)"
    assert check("float[n] x, float[m] z, float[8] table", nodes).verdict == "valid"
    assert check("float[n] x, float[m] z, float[7] table", nodes).verdict != "valid"
