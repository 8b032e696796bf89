"""Models on which a runtime's folding, its beliefs or its skipped checks decide the outcome."""

import numpy as np
import onnx
import onnxruntime
import pytest
from symbolic import codes, conditions, model

import primcheck as pc

TARGET = "onnxruntime==1.32"
BACKWARDS = f"[-1], [{2**63 - 1}], [0], [-1]"
DEAD_SQUEEZE = "If(False) <then_branch = t () => (p) { p = Squeeze(r, [1]) }, else_branch = e () => (q) { q = Neg(r) }>"


def made_of(inputs, nodes, opset=21, functions=()):
    made = model(inputs, nodes, opset)
    made.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    header = f'<domain: "local", opset_import: ["": {opset}]>'
    made.functions.extend(onnx.parser.parse_function(f"{header} {each}") for each in functions)
    return made


def outcome(made, **feeds):
    """The shape of the output, "refused" or "fails"."""
    if not onnxruntime.__version__.startswith("1.32."):
        pytest.skip("these are outcomes of ONNX Runtime 1.32")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(made.SerializeToString(), options)
    except Exception:
        return "refused"
    try:
        return session.run(["y"], feeds)[0].shape
    except Exception:
        return "fails"


def ones(*shape):
    return np.ones(shape, np.float32)


def warned(report):
    return [(each.code, each.value) for each in report.diagnostics if each.code.startswith("target")]


@pytest.mark.parametrize("dims", [None, {"n": 3}])
@pytest.mark.parametrize(
    ("source", "test"), [("r = com.microsoft.Gelu(x)", "False"), ("h = Neg([1, -2])  r = Reshape(x, h)", "c")]
)
def test_a_branch_is_judged_on_what_folding_knows_whatever_sizes_are_given(source, test, dims):
    made = made_of("float[n, 2] x, bool c", f"{source}  y = {DEAD_SQUEEZE.replace('False', test)}")
    report = pc.check(made, dims=dims, target=TARGET)
    assert (report.verdict, warned(report), outcome(made)) == ("undecided", [("target-load", "p")], "refused")


def test_a_dead_branch_in_a_function_sees_the_functions_defaults():
    squeeze = DEAD_SQUEEZE.replace("False", "no").replace("[1]", "axes")
    constants = "no = Constant <value = bool {0}> ()  axes = Constant <value: tensor = @at> ()"
    function = f"F <at: tensor = int64[1] {{1}}> (r) => (w) {{ {constants}  w = {squeeze} }}"
    made = made_of("float[n, 2] x", "y = local.F(x)", functions=[function])
    report = pc.check(made, target=TARGET)
    assert (report.verdict, warned(report), outcome(made)) == ("undecided", [("target-load", "p")], "refused")


def test_a_fault_that_only_the_given_sizes_show_is_no_fault_on_loading():
    made = made_of("float[n, m] x", f"r = Abs(x)  y = {DEAD_SQUEEZE}")
    assert pc.check(made, dims={"n": 2, "m": 2}, target=TARGET).verdict == "valid"
    assert outcome(made, x=ones(2, 2)) == (2, 2)


@pytest.mark.parametrize(("size", "verdict", "result"), [("2", "undecided", "refused"), ("n", "valid", (2,))])
def test_a_vector_bound_is_refused_only_if_it_folds(size, verdict, result):
    made = made_of(f"float[{size}] x", "s = Shape(x)  y = Range([0], s, 1)")
    assert (pc.check(made, target=TARGET).verdict, outcome(made, x=ones(2))) == (verdict, result)


@pytest.mark.parametrize(("size", "shape", "result"), [("3", "float32[...]", (0,)), ("n", "float32[n]", (3,))])
def test_a_size_that_loading_gets_wrong_is_not_passed_on(size, shape, result):
    made = made_of(f"float[{size}] x", f"r = Slice(x, {BACKWARDS})  s = Shape(r)  y = ConstantOfShape(s)")
    report = pc.check(made, target=TARGET)
    assert (str(report.values["r"]), outcome(made, x=ones(3))) == (shape, result)
    assert warned(report) == ([("target-run", "r")] if size == "3" else [])


def test_an_old_if_is_believed_to_have_a_size_that_one_branch_has():
    arms = "then_branch = t () => (p) { p = Neg(x) }, else_branch = e () => (q) { q = Neg(z) }"
    made = made_of("bool c, float[3] x, float[n] z", f"r = If(c) <{arms}>  s = Shape(r)  y = ConstantOfShape(s)", 10)
    assert warned(pc.check(made, target=TARGET)) == [("target-run", "r")]
    assert outcome(made, c=np.array(False), x=ones(3), z=ones(5)) == (3,)


def test_a_loop_takes_the_assumption_that_keeps_a_part_from_being_empty():
    body = "b (int64 i, bool c, float[] p) => (d, q) { d = Identity(c)  q = Concat <axis = 1> (p, k) }"
    made = made_of("float[n, 2] x, float[6, 2] k", f"y = Loop(1, True, x) <body = {body}>")
    report = pc.check(made, target=TARGET)
    assert outcome(made, x=ones(0, 2), k=ones(6, 2)) == (6, 4)
    assert "n == 6" not in conditions(report) or "n >= 1" in map(str, report.assumptions)


def test_a_check_that_some_data_skips_teaches_nothing():
    made = made_of("float[n] x, float[1, 4] k", "i = NonZero(x)  r = Cast <to = 1> (i)  y = Concat <axis = 0> (r, k)")
    report = pc.check(made, target=TARGET)
    assert outcome(made, x=0 * ones(5), k=ones(1, 4)) == (2, 4)
    assert [each.op for each in report.unchecked] == ["Concat"]
    assert not isinstance(report.values["r"].shape[1], int)


@pytest.mark.parametrize(
    ("declared", "inferred", "result"),
    [("float[3, n]", "float32[n0, 3, n1]", (0, 3, 0)), ("float[]", "float32[...]", (0, 3, 0))],
)
def test_a_loop_that_the_data_may_not_start_stacks_only_what_its_body_declares(declared, inferred, result):
    body = f"b (int64 i, bool c) => (bool d, {declared} q) {{ d = Identity(c)  q = Neg(x) }}"
    made = made_of(
        "float[3, n] x", f"s = ReduceSum <keepdims = 0> (x)  go = Less(s, 0.0)  y = Loop(2, go) <body = {body}>"
    )
    assert (str(pc.check(made, target=TARGET).outputs["y"]), outcome(made, x=ones(3, 2))) == (inferred, result)


def test_two_checks_of_one_node_may_both_be_skipped():
    made = made_of("float[n, 3] x", "y = SoftmaxCrossEntropyLoss(x, [-2])")
    report = pc.check(made, dims={"n": 4}, target=TARGET)
    assert {each.code for each in report.diagnostics} == {"dim-mismatch", "index-out-of-range", "undecided"}
    assert (report.verdict, outcome(made, x=ones(4, 3))) == ("undecided", ())


def test_a_mapped_body_may_call_a_function():
    nodes = """s = SequenceConstruct(x)  m = SequenceMap(s) <body = b (float[] p) => (float[] q) { q = local.F(p) }>
        y = ConcatFromSequence <axis = 0> (m)"""
    made = made_of("float[n] x", nodes, functions=["F (a) => (b) { b = Neg(a) }"])
    assert (pc.check(made, target=TARGET).errors, outcome(made, x=ones(2))) == ((), (2,))


def test_an_annotated_copy_declares_the_scores():
    made = made_of("float[1, n, 8] x", "y, k, v, scores = com.microsoft.MultiHeadAttention <num_heads = 2> (x, x, x)")
    assert codes(pc.check(made, target=TARGET)) == ["target-load"]
    annotated = pc.infer_shapes(made)
    assert (pc.check(annotated, target=TARGET).verdict, outcome(annotated, x=ones(1, 3, 8))) == ("valid", (1, 3, 8))


def test_a_scale_that_fits_neither_the_weight_nor_the_result_is_still_an_error():
    made = made_of("float[2, 3] a, uint8[3, 4] b, float[2, 3] s", "y = com.microsoft.DynamicQuantizeMatMul(a, b, s)")
    assert pc.check(made, target=TARGET).verdict == "invalid"
    assert outcome(made, a=ones(2, 3), b=np.ones((3, 4), np.uint8), s=ones(2, 3)) == "fails"


@pytest.mark.parametrize(
    ("turns", "state", "verdict", "result"),
    [(1, "e", "undecided", (2,)), (2, "e", "invalid", "fails"), (1, "k", "invalid", "fails")],
)
def test_a_scan_of_one_iteration_may_give_its_state_a_fixed_shape(turns, state, verdict, result):
    body = f"b (float[] p, float[] e) => (float[] q) {{ q = Neg({state}) }}"
    nodes = f"k = Concat <axis = 0> (x, x)  y = Scan(x, z) <num_scan_inputs = 1, body = {body}>"
    made = made_of(f"float[n] x, float[{turns}, 2] z", nodes)
    report = pc.check(made, assume="n >= 3", target=TARGET)
    assert (report.verdict, outcome(made, x=ones(3), z=ones(turns, 2))) == (verdict, result)
