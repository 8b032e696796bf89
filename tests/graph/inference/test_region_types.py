"""The kinds of value that control nodes take. ONNX Runtime refuses each model here that is not valid."""

import re

import pytest
from symbolic import check, codes

KINDS = ["SequenceConstruct", "Optional"]
BRANCHES = "then_branch = t () => (p) { p = Identity(x) }, else_branch = e () => (q) { q = Identity(x) }"


def loop(condition="Identity(going)", stacked="Identity(x)"):
    return f"body = b (int64 turn, bool going) => (again, row) {{ again = {condition}  row = {stacked} }}"


def scan(declared="float", result="Identity(item)"):
    return f"num_scan_inputs = 1, body = b ({declared} item) => (row) {{ row = {result} }}"


def in_a_dead_branch(nodes):
    renamed = re.sub(r"\by\b", "unused", nodes)
    dead = f"then_branch = d () => (r) {{ {renamed}  r = Identity(x) }}"
    return f"y = If(False) <{dead}, else_branch = live () => (s) {{ s = Identity(x) }}>"


@pytest.fixture(params=[str, in_a_dead_branch], ids=["live", "dead"])
def placed(request):
    return request.param


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("content", "node"),
    [
        ("True", f"If(v) <{BRANCHES}>"),
        ("2", f"Loop(v, True) <{loop()}>"),
        ("True", f"Loop(2, v) <{loop()}>"),
        ("True", f"Loop(2, True) <{loop(condition='Identity(v)')}>"),
        ("x", f"Loop(2, True) <{loop(stacked='Identity(v)')}>"),
        ("x", f"Scan(v) <{scan()}>"),
        ("x", f"Scan(x) <{scan(result='Identity(v)')}>"),
        ("x", "SequenceMap(items) <body = b (float[] item) => (row) { row = Identity(v) }>"),
    ],
)
def test_only_a_tensor_will_do(kind, content, node, placed):
    def report(wrap):
        return check("float[n] x", placed(f"items = SequenceConstruct(x)  v = {wrap}({content})  y = {node}"))

    assert report("Identity").verdict == "valid"
    assert "argument-kind" in codes(report(kind))


@pytest.mark.parametrize(("node", "code"), [("Add(x)", "arity"), ("Negate(x)", "unknown-operator")])
def test_a_node_fits_its_opset(node, code, placed):
    assert [each.code for each in check("float[n] x", placed(f"y = {node}")).errors] == [code]


def test_a_count_that_rests_on_sizes_matters_only_where_it_runs():
    nodes = in_a_dead_branch("none = SequenceEmpty()  y = ConcatFromSequence <axis = 0> (none)")
    assert check("float[n] x", nodes).verdict == "valid"


@pytest.mark.parametrize(("kind", "first"), [("SequenceConstruct", 13), ("Optional", 16)])
def test_an_if_gives_containers_only_from_some_opset(kind, first):
    nodes = f"y = If(True) <{BRANCHES.replace('Identity', kind)}>"
    assert codes(check("float[n] x", nodes, first - 1)) == ["argument-kind"]
    assert codes(check("float[n] x", nodes, first)) == []


@pytest.mark.parametrize(
    "node",
    [
        'Loop(2, True, "") <body = b (int64 i, bool c, p) => (d, r) { d = Identity(c)  r = Neg(x) }>',
        'Scan("", x) <num_scan_inputs = 1, body = b (p, q) => (r) { r = Neg(q) }>',
        "SequenceMap(items, , x) <body = b (p, q, s) => (float[] r) { r = Neg(p) }>",
    ],
)
def test_no_value_for_a_body_is_left_out(node):
    report = check("float[n] x", f"items = SequenceConstruct(x)  y = {node}")
    assert [each.code for each in report.errors] == ["arity"] and "left out" in report.errors[0].message


def test_a_body_gives_a_bool_condition():
    report = check("float[n] x", f"y = Loop(2, True) <{loop(condition='Identity(turn)')}>")
    assert codes(report) == ["unsupported-dtype"]


def test_an_optional_holds_no_optional():
    assert codes(check("float[n] x", "v = Optional(x)  y = Optional(v)")) == ["argument-kind"]


@pytest.mark.parametrize(("declared", "verdict"), [("int64", "invalid"), ("optional(float)", "undecided")])
def test_a_body_declares_what_it_is_given(declared, verdict, placed):
    assert check("float[n] x", placed(f"y = Scan(x) <{scan(declared)}>")).verdict == verdict


def test_branches_of_two_kinds_are_doubted(placed):
    branches = BRANCHES.replace("q = Identity", "q = Optional")
    assert check("float[n] x", placed(f"y = If(True) <{branches}>")).verdict == "undecided"


@pytest.mark.parametrize(
    ("first", "declared", "then", "verdict"),
    [
        ("Optional", "optional(float[])", "Optional", "valid"),
        ("Optional", "optional(float[])", "Identity", "undecided"),
        ("Optional", "float[]", "Optional", "undecided"),
        ("Identity", "optional(float[])", "Identity", "undecided"),
        ("Identity", "float[]", "Optional", "undecided"),
    ],
)
def test_a_carried_tensor_is_optional_throughout_or_not_at_all(first, declared, then, verdict):
    body = f"b (int64 turn, bool going, {declared} old) => (again, new) {{ again = Identity(going)  new = {then}(x) }}"
    assert check("float[n] x", f"start = {first}(x)  y = Loop(2, True, start) <body = {body}>").verdict == verdict
