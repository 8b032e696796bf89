"""Small models in ONNX's text syntax, one for each kind of outcome, for the tests of reports and the command."""

import onnx.parser

HEADER = '<ir_version: 10, opset_import: ["": 18, "my.ops": 1]>\n'

MODELS = {
    "valid": "g (float[batch, 3] x) => (float[] y) { doubled = Add(x, x) y = Relu(doubled) }",
    # Needs height % 2 == 0.
    "conditional": """g (float[batch, 1, height, 4] x) => (float[] y) <float[4] scales = {1, 1, 2, 1}> {
        ["/down"] small = MaxPool<kernel_shape = [2, 1], strides = [2, 1]>(x)
        ["/up"] big = Resize(small, "", scales)
        ["/join"] y = Concat<axis = 1>(big, x)
    }""",
    "invalid": """g (float[batch, 3] x) => (float[] y) <float[2, 1] w = {1, 2}> {
        ["/act"] hidden = Relu(x)
        ["/head"] y = MatMul(hidden, w)
    }""",
    "undecided": "g (float[batch, 3] x) => (float[] y) { y = my.ops.Mystery(x) }",
    "stale": "g (float[batch, 3] x) => (float[batch, 7] y) { y = Relu(x) }",
}


def parse(text):
    """A model from the name of one above, or from a graph's text."""
    return onnx.parser.parse_model(HEADER + MODELS.get(text, text))


def layered(count):
    """A model with a cache input and the same fault in each of `count` layers."""
    inputs = ", ".join(f"float[batch, past, 4] past_{n}_key, float[5, 4] layer_{n}_w" for n in range(count))
    outputs = ", ".join(f"float[] out_{n}" for n in range(count))
    nodes = "\n".join(f'["/layers.{n}/MatMul"] out_{n} = MatMul(past_{n}_key, layer_{n}_w)' for n in range(count))
    return parse(f"g ({inputs}) => ({outputs}) {{ {nodes} }}")


def named(text):
    """The invalid model, with `text` in the name of its graph, its values, its nodes and its size."""
    model = parse("invalid")
    graph = model.graph
    graph.name = graph.input[0].type.tensor_type.shape.dim[0].dim_param = text
    for item in (*graph.input, *graph.output, *graph.initializer, *graph.node):
        item.name += text
    for node in graph.node:
        node.input[:] = [name + text for name in node.input]
        node.output[:] = [name + text for name in node.output]
    return model
