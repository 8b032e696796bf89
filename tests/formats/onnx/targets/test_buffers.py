"""Declarations that make ONNX Runtime reuse a buffer that is too small."""

import random
from collections import Counter

import numpy as np
import onnxruntime
from symbolic import model

import primcheck as pc

STEPS = [
    "Neg({0})", "Abs({0})", "Relu({0})", "Tanh({0})", "Add({0}, {0})", "Concat <axis = 0> ({0}, {1})", "Tile({0}, [2])",
    "Slice({0}, [0], [3])", "Slice({0}, [1], [99])", "Reshape({0}, [-1])", "Pad({0}, [1, 0])",
]  # fmt: skip
TARGET = "onnxruntime"


def declared(nodes, names, dim="n"):
    made = model("float[n] x", nodes, opset=17)
    for name in names:
        info = made.graph.value_info.add(name=name)
        info.type.CopyFrom(made.graph.input[0].type)
        info.type.tensor_type.shape.dim[0].dim_param = dim
    return made


def runs(made, n):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    try:
        onnxruntime.InferenceSession(made.SerializeToString(), options).run(None, {"x": np.ones(n, np.float32)})
    except Exception as error:
        assert "re-use buffer" in str(error)
        return False
    return True


def random_model(chance):
    names, nodes = ["x"], []
    for index in range(chance.randint(3, 8)):
        nodes.append(f"v{index} = " + chance.choice(STEPS).format(chance.choice(names[-2:]), chance.choice(names)))
        names.append(f"v{index}")
    unread = [name for name in names[1:] if "".join(nodes).count(name) == 1]
    nodes.append(f"y = Concat <axis = 0> ({', '.join(unread)}, {chance.choice(names)})")
    return declared("  ".join(nodes), [name for name in names[1:] if chance.random() < 0.8], chance.choice("nm"))


def test_random_stale_declarations_are_predicted_or_undecided():
    chance, seen = random.Random(0), Counter()
    for _ in range(150):
        made = random_model(chance)
        report = pc.check(made, target=TARGET)
        for n in (2, 3, 7) if report.verdict != "undecided" else ():
            seen[ran := runs(made, n)] += 1
            assert report.accepts(n=n) == ran, made
    assert min(seen[True], seen[False]) >= 30


def test_a_buffer_that_is_large_enough_at_some_sizes_gives_a_condition():
    made = declared(
        "a = Slice(x, [0], [3])  b = Concat <axis = 0> (a, x)  c = Slice(b, [3], [1000000000])  y = Neg(c)", "ac"
    )
    assert pc.check(made).verdict == "valid"
    assert [each.expr for each in pc.check(made, target=TARGET).conditions] == ["n <= 3"]
    assert runs(made, 3) and not runs(made, 4)


def test_a_graph_that_the_optimiser_may_change_gets_a_warning():
    made = declared("a = Neg(x)  b = Concat <axis = 0> (a, a)  c = Erf(b)  y = Neg(c)", "abc")
    report = pc.check(made, target=TARGET)
    assert report.verdict == "undecided"
    assert (report.diagnostics[0].code, report.diagnostics[0].severity) == ("target-run", "warning")


def test_an_annotated_copy_is_mended():
    made = declared("a = Neg(x)  b = Concat <axis = 0> (a, a)  c = Abs(b)  y = Neg(c)", "abc")
    assert pc.check(made, target=TARGET).verdict == "invalid"
    assert pc.check(mended := pc.infer_shapes(made), target=TARGET).verdict == "valid" and runs(mended, 4)
