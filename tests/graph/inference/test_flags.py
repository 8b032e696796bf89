"""One-element inputs that decide a branch are symbols."""

import pytest
from symbolic import check, conditions, model, shape_at

import primcheck as pc


def merged(test):
    cached = "all = Concat <axis = 0> (cache, x)  n = Size(all)  at = Range(0, n, 1)  p = Gather(table, at)"
    plain = "m = Size(x)  first = Range(0, m, 1)  q = Gather(table, first)"
    return f"y = If({test}) <then_branch = a () => (p) {{ {cached} }}, else_branch = b () => (q) {{ {plain} }}>"


INPUTS = "float[seq] x, float[past] cache, float[4] table"
DECODER = model(f"{INPUTS}, bool[1] use_cache", merged("use_cache"))
BY_RATE = model(f"{INPUTS}, int64 sr", "test = Equal(sr, 16000)  " + merged("test"))


def test_a_bool_that_picks_a_branch_is_a_symbol():
    report = pc.check(DECODER)
    assert (report.verdict, report.symbols["use_cache"], report.assumptions) == ("conditional", "use_cache", ())
    assert [shape_at(report, seq=1, past=2, use_cache=flag) for flag in (0, 1)] == [(1,), (3,)]
    assert report.accepts(seq=3, past=9, use_cache=0) and not report.accepts(seq=3, past=9, use_cache=1)
    assert not report.accepts(seq=1, past=0, use_cache=2)


def test_each_case_has_its_own_conditions_and_outputs():
    report = pc.check(DECODER)
    cases = {text: (conditions(case), str(case.outputs["y"])) for text, case in report.cases.items()}
    assert cases == {
        "use_cache is true": (["past + seq <= 4"], "float32[past + seq]"),
        "use_cache is false": (["seq <= 4"], "float32[seq]"),
    }
    assert "when use_cache is false:\n    output  y  float32[seq]\n    needs seq <= 4" in str(report)


def test_an_integer_flag_is_assumed_not_to_be_negative():
    report = pc.check(BY_RATE)
    assert (list(report.cases), list(map(str, report.assumptions))) == (["sr == 16000", "sr != 16000"], ["sr >= 0"])
    assert conditions(pc.check(BY_RATE, values={"sr": -1})) == ["seq <= 4"]


@pytest.mark.parametrize(
    ("past", "values", "status"),
    [((0, 3), {}, "holds"), ((0, 9), {}, "violated"), (9, {}, "violated"), ((0, 9), {"use_cache": False}, "holds")],
)
def test_a_contract_covers_each_value_of_a_free_flag(past, values, status):
    contract = pc.check(DECODER, dims={"seq": 1, "past": past}, values=values).contract
    assert contract.status == status
    assert status == "holds" or contract.counterexample["use_cache"] == 1


def test_a_branch_that_always_fails_rules_out_its_flag_and_bakes_no_size():
    arms = "then_branch = a () => (p) { p = Reshape(x, [5]) }, else_branch = b () => (q) { q = Neg(x) }"
    report = check("float[4] x, bool flag", f"y = If(flag) <{arms}>")
    assert (report.verdict, report.diagnostics) == ("conditional", ())
    assert report.accepts(flag=0) and not report.accepts(flag=1)
    assert "when flag is true:\n    fails: Reshape needs" in str(report)
    assert pc.check(report.graph, dims={"flag": (0, 1)}).contract.status == "violated"


def test_an_input_that_decides_no_branch_is_no_flag():
    report = check(f"{INPUTS}, bool use_cache, int64[1] k", merged("use_cache") + "  top, where = TopK(x, k)")
    assert "k" not in report.symbols and [each.value for each in report.unchecked] == ["top"]
