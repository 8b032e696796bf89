"""Past each stated limit the answer is quick and clear: the command gets 1 GB and 10 seconds of processor time."""

import gzip
import json
import os
import subprocess
import sys

import onnx
import pytest
from onnx import TensorProto, helper

resource = pytest.importorskip("resource")

HEADER = '<ir_version: 10, opset_import: ["" : 18, "own" : 1]>'
FUNCTION = '<domain: "own", opset_import: ["" : 18, "own" : 1]>'


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.fixture
def check(tmp_path):
    def run(model):
        data = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
        (tmp_path / "model").write_bytes(data.encode() if isinstance(data, str) else data)
        done = subprocess.run(
            [sys.executable, "-m", "primcheck", "check", str(tmp_path / "model"), "--format", "json"],
            capture_output=True,
            text=True,
            preexec_fn=cap,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves address space
        )
        assert done.returncode in (0, 1, 2), done.stderr
        (result,) = json.loads(done.stdout)["files"]
        assert "internal-error" not in [each["code"] for each in result["diagnostics"]]
        return result

    return run


def text(body, inputs="float[n] x", functions=""):
    return f"{HEADER} g ({inputs}) => (float[] y) {{ {body} }} {functions}"


def messages(result):
    return " ".join(each["message"] for each in result["diagnostics"])


def assert_refused(result, words):
    assert result["verdict"] == "unreadable"
    assert words in messages(result)


def test_rank_of_an_input(check):
    assert "limit of 64" in messages(check(text("y = Neg(x)", f"float[{', '.join('1' * 65)}] x")))


def test_rank_of_a_result(check):
    steps = " ".join(f"x{i + 1} = Unsqueeze(x{i}, axes)" for i in range(70))
    result = check(text(f"axes = Constant <value_ints = [0]> () {steps} y = Neg(x70)", "float[n] x0"))
    assert result["verdict"] == "invalid"
    assert "limit of 64" in messages(result)


def nested_ifs(depth):
    opening = "y = If(c) <else_branch = e () => (float[] z) { z = Neg(x) }, then_branch = t () => (float[] y) { "
    return text(opening * depth + "y = Neg(x)" + " }>" * depth, "float[n] x, bool c")


def test_graphs_nest_as_deep_as_protobuf_allows(check):
    assert check(nested_ifs(28))["verdict"] == "valid"


@pytest.mark.parametrize("depth", [40, 20_000])
def test_nesting_in_a_text(check, depth):
    assert_refused(check(nested_ifs(depth)), "limit")


def test_nesting_in_a_binary_file(check):
    model = onnx.parser.parse_model(text("y = Neg(x)"))
    graph = model.graph
    for _ in range(40):
        graph = graph.node.add(op_type="If").attribute.add(name="then_branch", type=onnx.AttributeProto.GRAPH).g
    graph.name = "innermost"
    assert_refused(check(model), "limit")


def test_nesting_of_functions(check):
    functions = " ".join(f"{FUNCTION} F{i} (a) => (b) {{ b = own.F{i + 1}(a) }}" for i in range(500))
    assert_refused(check(text("y = own.F0(x)", functions=functions)), "nest more than")


@pytest.mark.parametrize("second", ["own.F{}(m)", "own.F{} <k = 1> (m)"])
def test_function_expansion(check, second):
    calls = [f"{FUNCTION} F{i} (a) => (b) {{ m = own.F{i + 1}(a) b = {second.format(i + 1)} }}" for i in range(40)]
    last = f"{FUNCTION} F40 (a) => (b) {{ b = Concat <axis = 0> (a, a) }}"
    result = check(text("y = own.F0(x)", functions=" ".join([*calls, last])))
    assert result["verdict"] in ("unreadable", "undecided")
    assert "limit" in messages(result)


def test_size_of_a_declared_expression(check):
    names = ["(" * 900 + "n" + ")" * 900, "+".join(f"n{i}" for i in range(9000)), "9**9**9**9", "*".join(
        f"(a{i} + b{i})" for i in range(60)
    )]  # fmt: skip
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, dims) for name, dims in (("x", names), ("y", None)))
    result = check(helper.make_model(helper.make_graph([helper.make_node("Neg", ["x"], ["y"])], "g", [x], [y])))
    assert result["verdict"] == "valid"
    assert len(result["outputs"]["y"]["shape"]) == 4


@pytest.mark.parametrize("start", ["Shape(x)", "Constant <value_ints = [3]> ()"])
def test_size_of_an_inferred_expression(check, start):
    squares = " ".join(f"t{i} = Add(s{i}, m) s{i + 1} = Mul(t{i}, s{i})" for i in range(60))
    result = check(text(f"s0 = {start} m = Shape(z) {squares} y = ConstantOfShape(s60)", "float[n] x, float[k] z"))
    assert len(result["outputs"]["y"]["shape"]) == 1


def test_a_trillion_elements_are_checked_without_being_made(check):
    body = "s = Constant <value_ints = [1000000, 1000000]> () big = ConstantOfShape(s) y = Add(big, big)"
    result = check(text(body))
    assert (result["verdict"], result["outputs"]["y"]["shape"]) == ("valid", [10**6, 10**6])


def test_folded_constants(check):
    doublings = " ".join(f"c{i + 1} = Concat <axis = 0> (c{i}, c{i})" for i in range(40))
    body = f"""c0 = Constant <value_ints = [1]> () {doublings}
        zero = Constant <value_int = 0> () one = Constant <value_int = 1> () n = Size(c40)
        counted = Range(zero, n, one) times = Shape(c40) tiled = Tile(c0, times) spread = Expand(c0, times)
        a = Add(counted, tiled) b = Add(a, spread) y = Cast <to = 1> (b)"""
    assert check(text(body))["outputs"]["y"]["shape"] == [1 << 40]


def test_decompressed_size(check):
    assert_refused(check(gzip.compress(bytes(1 << 24), 9) * 200), "which is the limit")
