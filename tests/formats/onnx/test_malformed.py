"""A graph that parses but makes no sense is a finding, and not a LoadError."""

import onnx
import pytest

import primcheck as pc

HEADER = '<ir_version: 10, opset_import: ["" : 18, "own" : 1]>'
FUNCTION = '<domain: "own", opset_import: ["" : 18, "own" : 1]>'


def check(body, functions=""):
    return pc.check(onnx.parser.parse_model(f"{HEADER} g (float[n] x) => (float[?] y) {{ {body} }} {functions}"))


@pytest.mark.parametrize(
    ("body", "code", "value"),
    [
        ("y = Add(x, y)", "cycle", "y"),
        ("y = Add(x, nowhere)", "undefined-value", "y"),
        ("z = Neg(x)", "undefined-value", "y"),
        ("y = Neg(x)  y = Abs(x)", "duplicate-value", "y"),
        ("x = Constant <value = float[1] {1}> ()  y = Neg(x)", "duplicate-value", "x"),
        ("y = Concat(x, x)", "attribute-type", "y"),
        ('y = Concat <axis = "first"> (x, x)', "attribute-type", "y"),
        ("y = Concat <axis = 0.0> (x, x)", "attribute-type", "y"),
        ("y = Neg(x, x)", "arity", "y"),
        ("y = Constant <value = float[3] {1, 2}> ()", "malformed", "y"),
    ],
)
def test_a_malformed_graph_is_one_finding(body, code, value):
    report = check(body)
    assert report.verdict == "invalid"
    assert [(each.code, each.value) for each in report.diagnostics] == [(code, value)]


def test_a_cycle_is_listed():
    (finding,) = check("a = Add(x, c)  b = Neg(a)  c = Neg(b)  y = Neg(c)").diagnostics
    assert "a -> b -> c -> a" in finding.message


def test_nodes_may_come_in_any_order():
    assert check("y = Neg(a)  a = Concat <axis = 0> (x, x)").outputs["y"].shape == ("2 * n",)


def test_functions_that_call_each_other():
    functions = f"{FUNCTION} F (a) => (b) {{ b = own.G(a) }} {FUNCTION} G (a) => (b) {{ b = own.F(a) }}"
    (finding,) = check("y = own.F(x)", functions).diagnostics
    assert finding.code == "recursive-function"
    assert "F -> G -> F" in finding.message
