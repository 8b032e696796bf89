from collections import namedtuple

import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, ops

ROWS = AbstractTensor(("n", 4), "float32")
X = np.arange(12, dtype=np.float32).reshape(3, 4)


def test_inputs_and_outputs_are_named_after_their_places():
    def step(x, state, scale, **extra):
        return {"y": x * scale + extra["bias"], "rest": (state["h"], None, state["pair"][1])}

    pc.inputs(bias=ROWS)(step)
    graph = pc.trace(step, ROWS, {"h": ROWS, "pair": (ROWS, ROWS)}, 2)
    assert list(graph.inputs) == ["x", "state.h", "state.pair.0", "state.pair.1", "bias"]
    assert graph.outputs == ["y", "rest.0", "rest.2"]
    outputs = pc.run(graph, {"x": X, "state": {"h": X, "pair": (X, -X)}, "bias": X})
    assert (outputs["y"].tolist(), outputs["rest.2"].tolist()) == ((3 * X).tolist(), (-X).tolist())


@pytest.mark.parametrize(
    ("function", "names"),
    [
        (lambda x: x, ["output"]),
        (lambda x: (x, [x]), ["output.0", "output.1.0"]),
        (lambda x: {"x": -x}, ["output.x"]),
        (lambda output: -output, ["output_"]),
        (lambda x: namedtuple("Pair", "a b")(x, x.shape[0]), ["a", "b"]),
        (lambda x: None, []),
    ],
)
def test_output_names_never_clash_with_inputs(function, names):
    assert list(pc.run(pc.trace(function, ROWS), [X])) == names


def test_an_unnamed_dim_becomes_an_input_size():
    unnamed = AbstractTensor((2, None), "float32")
    report = pc.check(lambda a, b: ops.stack((a, b)), unnamed, unnamed)
    assert report.symbols == {"a_1": "a[1]", "b_1": "b[1]"}
    assert report.accepts(a_1=3, b_1=3)
    assert not report.accepts(a_1=3, b_1=4)


def test_declared_inputs_are_used_unless_others_are_given():
    class Model:
        @pc.inputs(ROWS, y=ROWS, assume="n >= 2")
        def __call__(self, x, y):
            return x + y if x.shape[0] > 1 else None

    assert pc.check(Model()).outputs["output"] == ROWS
    assert pc.check(Model().__call__, AbstractTensor(("n", 5), "float32")).verdict == "invalid"
    assert Model()(pc.Tensor(X), 1).shape == X.shape


def test_missing_inputs_are_refused():
    with pytest.raises(TypeError, match=r"primcheck\.inputs"):
        pc.check(lambda x: x)


def test_what_is_closed_over_becomes_one_weight():
    weight, bias = pc.Tensor(np.eye(4, dtype=np.float32)), np.ones(4, np.float32)
    graph = pc.trace(lambda x: bias + x @ weight @ weight, ROWS)
    assert len(graph.weights) == 2
    assert np.array_equal(pc.run(graph, [X])["output"].numpy(), X + 1)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.long() + x,
        lambda x: (x.long() + 1, x.long() + 1.0, x.long() + True),
        lambda x: (1 / (x * 0.0), 1 / (x * -0.0)),
        lambda x: ops.Cast()(x, pc.int8),
        lambda x: ops.Reshape()(x, shape=(2, -1, 2)[1:]),
        lambda x: ops.Split(1, 1)(x),
        lambda x: x.chunk(2, axis=1) + x.chunk(2, axis=1),
        lambda x: x[1:, [0, 2]],
        lambda x: ops.concat([x, np.ones((1, 4), np.float32)]),
        lambda x: [column * 2 for column in x.T],
    ],
)
def test_a_traced_function_computes_what_the_eager_one_does(function):
    eager = function(pc.Tensor(X))
    traced = pc.run(pc.trace(function, ROWS), [X], verify=True).values()
    for actual, expected in zip(traced, eager if isinstance(eager, tuple | list) else [eager], strict=True):
        np.testing.assert_array_equal(actual.numpy(), expected.numpy(), strict=True)


def test_nodes_are_named_by_nested_blocks():
    @pc.named("inner")
    def inner(x):
        return x @ x

    def outer(x):
        with pc.named("outer"):
            y = inner(x)
        return -y

    graph = pc.trace(outer, AbstractTensor((2, 3), "float32"))
    assert [node.name for node in graph.nodes[:2]] == ["outer/inner", ""]
    assert pc.check(graph).diagnostics[0].node == "outer/inner"
    assert outer(ops.ones((2, 2))).shape == (2, 2)


def test_a_traced_tensor_is_refused_outside_its_trace():
    leaked = []
    pc.trace(leaked.append, ROWS)
    with pytest.raises(TypeError):
        leaked[0] + 1
    assert [each.code for each in pc.check(lambda x: x + leaked[0], ROWS).diagnostics] == ["argument-kind"]
