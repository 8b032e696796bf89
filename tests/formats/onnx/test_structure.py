"""The rules of the file format, held against `onnx.checker` and ONNX Runtime together."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

import primcheck as pc
from primcheck.formats.onnx.targets.runtime import known_runtimes
from primcheck.formats.onnx.unknown_operators import UNOFFICIAL

RELU = "g (float[2] x) => (float[2] y) { y = Relu(x) }"
SOFTMAX = "g (float[2,3] x) => (float[2,3] y) { y = Softmax <axis = 1> (x) }"
WITH_ML, WITH_LOCAL = '"": 18, "ai.onnx.ml": 3', '"": 18, "local": 1'


def parsed(text, opsets='"": 18', edit=None):
    model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: [{opsets}]>\n{text}")
    if edit:
        edit(model)
    return model


def untype(declaration):
    declaration.tensor_type.elem_type = TensorProto.UNDEFINED


def branching(before="", output="a", nodes="a = Abs(x)", after=""):
    return parsed(f"""g (float[2] x, bool c) => (float[2] y) <float[2] w = {{1, 1}}> {{
        {before}
        y = If(c) <then_branch = t () => (float[2] {output}) {{ {nodes} }},
                   else_branch = e () => (float[2] b) {{ b = Neg(x) }}>
        {after} }}""")


def looping(state, weights=""):
    return parsed(f"""g (float[2] x, int64 n) => (float[2] y) {{
        y = Loop(n, , x) <body = b (int64 i, bool c, {state}) => (bool d, float[2] z) {weights} {{
            d = Identity(c)  z = Neg(x) }}> }}""")


def calling(nodes, imports='"": 18', outputs="q", opsets=WITH_LOCAL, times=1):
    function = f'<domain: "local", opset_import: [{imports}]> F (p) => ({outputs}) {{ {nodes} }}\n'
    return parsed("g (float[2,1] x) => (float[?,?] y) { y = local.F(x) }\n" + function * times, opsets)


def weighted(dtype=TensorProto.FLOAT, **data):
    weight = TensorProto(name="w", dims=[301], data_type=dtype, **data)
    text = "g () => (string[301] y) { y = Cast <to = 8> (w) }"
    return parsed(text, '"": 21', lambda model: model.graph.initializer.append(weight))


def sparse(count, indices):
    values = numpy_helper.from_array(np.ones(count, np.float32), "w")
    weight = helper.make_sparse_tensor(values, numpy_helper.from_array(np.array(indices)), [300])
    text = "g (float[300] x) => (float[300] y) { y = Add(x, w) }"
    return parsed(text, edit=lambda model: model.graph.sparse_initializer.append(weight))


def with_default(declared, default):
    return parsed(f"g (float[3] x, {declared} b) => (float[3] y) <{default}> {{ y = Add(x, b) }}")


def declaring(output, node, opsets='"": 18'):
    return parsed(f"g (float[2,2] x) => ({output} y) {{ y = {node}(x) }}", opsets)


BREACHES = {
    "malformed": {
        "no IR version": parsed(RELU, edit=lambda model: model.ClearField("ir_version")),
        "an input with no type": parsed(RELU, edit=lambda model: model.graph.input[0].ClearField("type")),
        "an input with no dtype": parsed(RELU, edit=lambda model: untype(model.graph.input[0].type)),
        "an output with no dtype": parsed(RELU, edit=lambda model: untype(model.graph.output[0].type)),
        "items with no dtype": parsed(
            "g (seq(float[2]) x) => (int64 y) { y = SequenceLength(x) }",
            edit=lambda model: untype(model.graph.input[0].type.sequence_type.elem_type),
        ),
        "an output with no name": parsed(RELU, edit=lambda model: model.graph.output.add()),
        "opset 0": parsed(RELU, '"": 0'),
        "a removed operator": parsed("g (float[2] x, int64[2] i) => (float[2] y) { y = Scatter(x, i, x) }"),
        "a default of another dtype": with_default("float[3]", "int64[3] b = {1, 1, 1}"),
        "a default of another size": with_default("float[3]", "float[1] b = {1}"),
        "a default of another rank": with_default("float[n]", "float b = {1}"),
        "a branch that returns an outer value": branching("a = Neg(x)", nodes=""),
        "a function's domain not imported": calling("q = Relu(p)", opsets='"": 18'),
        "a function with no standard opset": calling("q = Relu(p)", imports='"other": 1'),
        "a function twice": calling("q = Relu(p)", times=2),
        "a function out of order": calling("q = Relu(r)  r = Neg(p)"),
        "a function of an older opset": calling("q = ReduceSum <axes = [1]> (p)", imports='"": 11'),
        "a function of a newer opset": calling("q = Gelu(p)", imports='"": 20'),
        "too few floats": weighted(float_data=[1] * 300),
        "no data": weighted(),
        "data in another field": weighted(int64_data=[1] * 301),
        "no bytes": weighted(raw_data=b""),
        "too few halves": weighted(TensorProto.FLOAT16, int32_data=[1] * 151),
        "too few strings": weighted(TensorProto.STRING, string_data=[b"a"]),
        "too few packed bytes": weighted(TensorProto.INT4, raw_data=bytes(150)),
        "a weight with no dtype": weighted(0, raw_data=bytes(1204)),
        "a sparse index past the end": sparse(2, [1, 300]),
        "fewer sparse indices than values": sparse(3, [1, 5]),
    },
    "duplicate-value": {
        "a branch hides an outer value": branching("a = Neg(x)"),
        "a branch hides a weight": branching(output="w", nodes="w = Abs(x)"),
        "a body's input is also its weight": looping("float[2] v", "<float[2] v = {1, 1}>"),
        "a function's output twice": calling("q = Relu(p)", outputs="q, q"),
    },
    "attribute-type": {
        "an attribute twice": declaring("float[2,2]", "Softmax <axis = 1, axis = 0>"),
        "a value of another type": parsed(SOFTMAX, edit=lambda model: model.graph.node[0].attribute[0].ints.append(1)),
    },
    "arity": {
        "an output left out": parsed('g (float[2] x, int64[1] k) => (int64[?] y) { "", y = TopK(x, k) }'),
    },
    "unknown-operator": {
        "no such operator": declaring("float[2,2]", "ComplexAbs"),
        "no such classical operator": declaring("float[2,2]", "ai.onnx.ml.Forest", WITH_ML),
    },
    "unsupported-dtype": {
        "items of a later opset": parsed("g (seq(bfloat16[2]) x) => (int64 y) { y = SequenceLength(x) }"),
        "content of a later opset": parsed("g (optional(bfloat16[2]) x) => (bool y) { y = OptionalHasElement(x) }"),
    },
    "declared-dtype": {
        "items of another dtype": declaring("seq(int64[2,2])", "SequenceConstruct"),
        "content of another dtype": declaring("optional(int64[2,2])", "Optional"),
        "a sequence for a tensor": declaring("seq(float[2,2])", "Relu"),
        "a tensor for a sequence": declaring("float[2,2]", "SequenceConstruct"),
        "an optional for a tensor": declaring("optional(float[2,2])", "Relu"),
        "other keys": declaring("seq(map(string, float))", "ai.onnx.ml.ZipMap <classlabels_int64s = [1, 2]>", WITH_ML),
        "a body's sequence for a tensor": looping("seq(float[2]) v"),
    },
}

LOADED = {
    "a graph with no name": parsed(RELU, edit=lambda model: model.graph.ClearField("name")),
    "an output with no type": parsed("g (float[2] x) => (y) { y = Relu(x) }"),
    "nodes out of order": parsed("g (float[2] x) => (float[2] y) { y = Relu(a)  a = Neg(x) }"),
    "a vendor's domain not imported": declaring("float[2,2]", "com.microsoft.Gelu"),
    "a name that both branches define": branching(output="b", nodes="b = Abs(x)"),
    "a name that the outer graph defines later": branching(after="a = Abs(y)"),
    "a body's input hides an outer value": looping("float[2] x"),
    "a function of an older opset": calling("q = Relu(p)", imports='"": 13'),
    "a default for a dynamic input": parsed("g (float[n] b) => (float[n] y) <float[1] b = {1}> { y = Neg(b) }"),
    "packed elements in integers": weighted(TensorProto.INT4, int32_data=[1] * 151),
    "a sparse weight": sparse(2, [1, 299]),
}


def session_of(model):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


@pytest.mark.parametrize(
    ("code", "model"),
    [pytest.param(code, model, id=name) for code, models in BREACHES.items() for name, model in models.items()],
)
def test_what_the_checker_and_the_runtime_both_refuse_is_an_error(code, model):
    with pytest.raises((onnx.checker.ValidationError, onnx.shape_inference.InferenceError, ValueError)):
        onnx.checker.check_model(model, full_check=True)
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        session_of(model)
    report = pc.check(model)
    assert (report.verdict, {each.code for each in report.errors}) == ("invalid", {code})


@pytest.mark.parametrize("name", LOADED)
def test_what_the_runtime_loads_is_no_error(name):
    session_of(LOADED[name])
    assert pc.check(LOADED[name]).verdict == "valid"


@pytest.mark.parametrize(
    ("signature", "node", "opset", "advice"),
    [
        ("float[2,1] x", "Squeeze <axes = [1]> (x)", 13, "fits opsets 1 to 12"),
        ("float[2,1] x, int64[1] axes", "Squeeze(x, axes)", 11, "fits opset 13 and later"),
        ("float[2] x, float[1] s", "Upsample(x, s)", 13, "fits opset 9"),
        ("float[2] x", "Gelu(x)", 17, "came with opset 20"),
        ("int32[2] x", "Relu(x)", 13, "takes int32 in opset 14 and later"),
    ],
)
def test_a_node_that_fits_another_opset_says_which(signature, node, opset, advice):
    (error,) = pc.check(parsed(f"g ({signature}) => (y) {{ y = {node} }}", f'"": {opset}')).errors
    assert advice in error.help


def test_an_operator_that_a_runtime_has_outside_the_standard_is_no_error():
    assert pc.check(declaring("float[2,2]", "MemcpyToHost")).verdict == "undecided"
    assert all(known_runtimes()[-1].operator("", name, 9) for name in UNOFFICIAL - {"ATen"})


def test_an_operator_of_an_opset_that_is_not_known_yet_is_no_error():
    assert pc.check(declaring("float[2,2]", "ComplexAbs", '"": 99')).verdict == "undecided"


@pytest.mark.parametrize(("inputs", "codes"), [("a, a", []), ("a", ["arity"])])
def test_the_nodes_of_a_function_that_nothing_calls_are_counted(inputs, codes):
    made = onnx.parser.parse_model(f"""<ir_version: 10, opset_import: ["": 18, "local": 1]>
        g (float[n] x) => (float[n] y) {{ y = Neg (x) }}
        <domain: "local", opset_import: ["": 18]> F <axis> (a) => (c) {{
            b = Softmax <axis: int = @axis> (a)  c = Add ({inputs}) }}""")
    assert [each.code for each in pc.check(made).diagnostics] == codes
