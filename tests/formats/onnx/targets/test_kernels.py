"""Kernels and versions under a target, and what each finding advises."""

import numpy as np
import onnx
import onnxruntime
import pytest
from symbolic import codes, model

import primcheck as pc
from primcheck.formats.onnx.targets.runtime import find_runtime, known_runtimes

INSTALLED, NEWEST = "onnxruntime", "onnxruntime==1.32"
NODES = [
    "Relu(x)", "Elu(x)", "HardSwish(x)", "Softplus(x)", "Erf(x)", "Add(x, x)", "Max(x, x)", "MatMul(x, x)",
    "Conv(x, x)", "ReduceSum(x)", "Softmax(x)", "Where(True, x, x)", "Sign(x)", "LayerNormalization(x, x)", "Trilu(x)",
]  # fmt: skip


def loads(made):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    try:
        onnxruntime.InferenceSession(made.SerializeToString(), options)
    except Exception:
        return False
    return True


@pytest.mark.parametrize("opset", [17, 18, 21])
@pytest.mark.parametrize("dtype", ["float", "double", "float16", "bfloat16", "int8", "int64", "uint16"])
def test_a_node_is_an_error_exactly_if_the_runtime_will_not_load_it(dtype, opset):
    for node in NODES:
        made = model(f"{dtype}[2,2,2] x", f"y = {node}", opset)
        assert (pc.check(made, target=INSTALLED).verdict != "invalid") == loads(made), node


def test_a_missing_kernel_names_the_dtypes_that_have_one():
    (error,) = pc.check(model("double[n,1,8] x, double[1,1,3] k", "y = Conv(x, k)"), target=NEWEST).errors
    assert (error.code, error.value) == ("target-kernel", "y") and "float32" in error.help


def test_a_missing_kernel_names_the_oldest_release_that_has_one():
    made = model("uint8[1,1,4,4] x, int8[1,1,1,1] k", "y = ConvInteger(x, k)", opset=17)
    made.ir_version = 8
    (error,) = pc.check(made, target="onnxruntime==1.17").errors
    oldest = next(each for each in known_runtimes() if not pc.check(made, target=f"onnxruntime==1.{each.minor}").errors)
    assert f"{oldest} is the oldest" in error.help


def test_a_node_that_the_optimiser_may_remove_is_only_a_warning():
    report = pc.check(model("bfloat16[n] x", "a = Expand(x, [1])  y = Identity(a)"), target=NEWEST)
    assert (report.verdict, report.errors) == ("undecided", ())


def test_a_version_that_is_too_new_names_the_oldest_release_that_loads_it():
    report = pc.check(model("float[n] x", "y = Relu(x)", opset=21), target="onnxruntime==1.17")
    assert codes(report) == ["target-version"] * 2  # the IR version and the opset
    assert all("onnxruntime 1.18 is the oldest" in each.help for each in report.errors)


def test_the_nodes_are_still_checked_if_only_the_ir_version_is_too_new():
    made = model("double[n,1,8] x, double[1,1,3] k", "y = Conv(x, k)", opset=17)
    assert codes(pc.check(made, target="onnxruntime==1.17")) == ["target-version", "target-kernel"]


@pytest.mark.parametrize("spelling", ["onnxruntime==1.22", " ONNXRuntime == 1.22.1 ", "onnxruntime-gpu==1.22"])
def test_a_release_is_named_as_pip_would(spelling):
    assert str(find_runtime(spelling)) == "onnxruntime 1.22"


@pytest.mark.parametrize(("spelling", "said"), [("tensorrt", "no target"), ("onnxruntime==1.9", "from 1.17")])
def test_an_unknown_target_is_refused(spelling, said):
    with pytest.raises(ValueError, match=said):
        pc.check(model("float[n] x", "y = Relu(x)"), target=spelling)


def test_a_function_has_no_target():
    with pytest.raises(ValueError, match="only ONNX"):
        pc.check(lambda x: x, pc.AbstractTensor((2,), "float32"), target=NEWEST)


def test_a_check_for_a_target_leaves_the_graph_as_it_was():
    graph = pc.load(model("double[n,1,8] x, double[1,1,3] k", "y = Conv(x, k)"))
    assert pc.check(graph, target=NEWEST).verdict == "invalid"
    assert (pc.check(graph).verdict, pc.check(graph).target) == ("valid", None)
    assert pc.run(graph, [np.ones((1, 1, 8)), np.ones((1, 1, 3))])["y"].shape == (1, 1, 6)


def test_without_a_target_one_note_says_that_the_runtime_would_refuse():
    report = pc.check(model("double[n,1,8] x, double[1,1,3] k", "a = Conv(x, k)  y = Conv(a, k)"))
    assert (report.verdict, codes(report)) == ("valid", ["target-refuses"])


def test_the_note_looks_at_a_node_in_a_branch_that_repeats_one_outside():
    made = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["": 18]>
    g (bfloat16[1] x) => (bfloat16[3] y) <int64[1] k = {3}, bool c = {1}> {
        unused = Expand (x, k)
        y = If (c) <then_branch = t () => (bfloat16[3] r) { r = Expand (x, k) },
                    else_branch = e () => (bfloat16[3] q) { q = Identity (unused) }> }""")
    assert [(each.code, each.value) for each in pc.check(made).diagnostics] == [("target-refuses", "r")]


def test_a_window_may_overhang_under_the_target_and_the_error_says_so_without():
    made = model("float[1,1,h] x", "y = MaxPool <kernel_shape = [2], strides = [2]> (x)")
    assert pc.check(made, target=NEWEST).verdict == "valid"
    (error,) = pc.check(made, dims={"h": 1}).errors
    assert "tolerates this" in error.help


def test_dilated_same_padding_gets_the_explicit_pads():
    node = 'y = Conv <auto_pad = "SAME_UPPER", dilations = [2, 3]> (x, k)'
    made = model("float[1,1,h,w] x, float[1,1,3,2] k", node)
    (error,) = pc.check(made, target=NEWEST).errors
    assert "pads = [2, 1, 2, 2]" in error.help


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        (pc.AbstractTensor((5, 3), "float32"), "valid"),
        (pc.AbstractTensor((5, "c"), "float32"), "conditional"),
        (pc.AbstractTensor((5, 4), "float32"), "invalid"),
        (pc.AbstractTensor((5, 3, 1), "float32"), "invalid"),
        (pc.AbstractTensor((5, 3), "float16"), "invalid"),
    ],
)
def test_a_given_input_is_held_to_its_declaration(given, verdict):
    made = model("float[n,3] x", "y = Relu(x)")
    assert pc.check(made, inputs={"x": given}).verdict == "valid"
    report = pc.check(made, inputs={"x": given}, target=NEWEST)
    assert report.verdict == verdict and set(codes(report)) <= {"target-input"}
    assert "onnxruntime 1.32" in report._repr_html_()


def test_a_clash_in_a_dead_branch_is_found_through_an_outer_constant():
    nodes = """y = If(False) <then_branch = t () => (p) { p = Squeeze(x, [0]) },
                              else_branch = e () => (q) { q = Neg(x) }>"""
    made = model("float[2] x", nodes)
    (error,) = pc.check(made, target=NEWEST).errors
    assert (error.code, error.value, loads(made)) == ("target-load", "p", False)
    assert pc.check(made).verdict == "valid"


@pytest.mark.parametrize("opset", [13, 16])
@pytest.mark.parametrize("op", ["GreaterOrEqual", "LessOrEqual", "Greater"])
def test_and_only_after_operators_whose_shapes_the_runtime_infers(op, opset):
    nodes = f"""v = {op}(x, x)  y = If(False) <then_branch = t () => (p) {{ p = Squeeze(v, [0]) }},
                                               else_branch = e () => (q) {{ q = Not(v) }}>"""
    made = model("float[2] x", nodes, opset)
    assert bool(pc.check(made, target=INSTALLED).errors) != loads(made)


def test_an_objection_after_a_vendor_operator_is_only_a_warning():
    nodes = """g = com.microsoft.Gelu(x)
        y = If(False) <then_branch = t () => (p) { p = Squeeze(g, [0]) }, else_branch = e () => (q) { q = Neg(g) }>"""
    made = model("float[2] x", nodes)
    made.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    report = pc.check(made, target=NEWEST)
    assert (report.verdict, report.errors) == ("undecided", ())


@pytest.mark.parametrize(("opset", "since"), [(4, 1), (5, 5), (18, 14), (19, 19), (22, 21)])
def test_a_node_gets_the_newest_version_that_its_opset_has(opset, since):
    assert find_runtime(NEWEST).operator("", "Reshape", opset).since == since


def test_a_release_may_have_an_older_form_of_an_operator_in_the_same_opset():
    made = model("float[1,2,t,4] q", "y = Attention <left_window_size = 1> (q, q, q)", opset=25)
    assert codes(pc.check(made, target="onnxruntime==1.25")) == ["target-load"]
    assert not pc.check(made, target=NEWEST).errors


def test_a_clash_of_fixed_shapes_in_a_dead_branch_is_a_warning():
    nodes = """s = Size(x)  r = Range(0, s, 1)
        y = If(False) <then_branch = t () => (p) { p = Squeeze(r, [0]) }, else_branch = e () => (q) { q = Neg(r) }>"""
    assert pc.check(model("float[2] x", nodes), target=NEWEST).verdict == "undecided"
    assert pc.check(model("float[n] x", nodes), dims={"n": 2}, target=NEWEST).verdict == "valid"
