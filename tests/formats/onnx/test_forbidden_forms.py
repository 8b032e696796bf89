"""Nodes that fit their schema, but that the text of the specification forbids, in some opsets or in all."""

import numpy as np
import pytest
from onnx import TensorProto, helper
from onnx.numpy_helper import from_array
from symbolic import codes, conditions, model

import primcheck as pc

ONES = "[1.0, 1.0]"
IMAGE = "float[1, 2, 4, 4] x"


@pytest.mark.parametrize("operator", ["Sum", "Mean", "Max", "Min"])
def test_variadic_operators_broadcast_only_from_opset_8(operator):
    old, new = (pc.check(model("float[n] x, float[1] z", f"y = {operator}(x, z)", opset=each)) for each in (7, 8))
    assert (conditions(old), new.verdict) == (["n == 1"], "valid")
    assert codes(pc.check(model("float[n] x", f"y = {operator}(x, 1.0)", opset=7))) == ["rank-mismatch"]


@pytest.mark.parametrize(
    ("node", "opset", "code"),
    [
        ("y = Mod(x, x)", 13, "unsupported-dtype"),
        ('y = Upsample <mode = "bilinear"> (x, [1.0, 1.0, 2.0, 2.0])', 9, "invalid-attribute"),
        ('y = GridSample <mode = "linear"> (x, [[[[0.0, 0.0]]]])', 16, "invalid-attribute"),
        (f"y, mean, variance = BatchNormalization(x, {ONES}, {ONES}, {ONES}, {ONES})", 9, "arity"),
        ("y = CumSum <exclusive = 2> (x, 0)", 14, "invalid-attribute"),
        ("y = MaxPool <kernel_shape = [2, 2], storage_order = 2> (x)", 12, "invalid-attribute"),
        ("y = Reshape <allowzero = -1> (x, [-1])", 14, "invalid-attribute"),
        ("y = MeanVarianceNormalization(1.0)", 13, "axis-out-of-range"),
        ("y = Bernoulli <dtype = 0> (x)", 15, "invalid-attribute"),
        ("y = HannWindow <output_datatype = 0> (4)", 17, "invalid-attribute"),
    ],
)
def test_a_form_that_no_runtime_need_take_is_an_error(node, opset, code):
    assert codes(pc.check(model(IMAGE, node, opset=opset))) == [code]


def test_a_remainder_of_floats_needs_only_fmod():
    assert pc.check(model(IMAGE, "y = Mod <fmod = 1> (x, x)", opset=13)).verdict == "valid"


@pytest.mark.parametrize("test", ["c", "True"])
@pytest.mark.parametrize(("other", "verdict"), [("SequenceConstruct", "invalid"), ("Optional", "undecided")])
def test_branches_must_give_one_kind_of_value(test, other, verdict):
    branches = f"then_branch = t () => (p) {{ p = Identity(x) }}, else_branch = e () => (q) {{ q = {other}(x) }}"
    assert pc.check(model("float[n] x, bool c", f"y = If({test}) <{branches}>")).verdict == verdict


STUMP = {
    "n_targets": 1, "tree_roots": [0], "nodes_featureids": [0], "nodes_truenodeids": [0], "nodes_trueleafs": [1],
    "nodes_falsenodeids": [1], "nodes_falseleafs": [1], "leaf_targetids": [0, 0],
    "nodes_modes": from_array(np.uint8([0])), "nodes_splits": from_array(np.float32([0])),
    "leaf_weights": from_array(np.float32([1, 2])),
}  # fmt: skip


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"tree_roots": [1]},
        {"nodes_featureids": [-1]},
        {"nodes_falsenodeids": [2]},
        {"nodes_falseleafs": [0]},
        {"nodes_trueleafs": [0]},
        {"nodes_trueleafs": [1, 1]},
        {"leaf_targetids": [0, 1]},
        {"post_transform": 5},
    ],
)
def test_a_tree_must_name_its_own_nodes_and_targets(change):
    node = helper.make_node("TreeEnsemble", ["x"], ["y"], domain="ai.onnx.ml", **STUMP | change)
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", 1]) for name in "xy")
    opsets = [helper.make_opsetid("ai.onnx.ml", 5)]
    made = helper.make_model(helper.make_graph([node], "g", [x], [y]), opset_imports=opsets, ir_version=10)
    assert [each.code for each in pc.check(made).errors] == (["invalid-attribute"] if change else [])
