"""Faults of the file. ONNX Runtime refuses each model, and runs its mended copy."""

import numpy as np
import onnx
import pytest
from exports import assert_same, export, inputs_of, run

import primcheck as pc


def plain():
    return export("float[2,3] x", "r = Relu (x)  y = Neg (r)")


def helps(model):
    return " ".join(each.help or "" for each in pc.check(model, target="onnxruntime==1.18").diagnostics)


def test_a_model_with_no_fault_is_copied_as_it_is():
    fixed = pc.fix(plain())
    assert not fixed.edits and fixed.model == plain()


def test_nodes_are_sorted():
    model = export("float[2,3] x", "y = Neg (r)  r = Relu (x)", outputs="float[2,3] y")
    with pytest.raises(onnx.checker.ValidationError):
        onnx.checker.check_model(model)
    fixed = pc.fix(model).model
    onnx.checker.check_model(fixed)
    assert_same(fixed, plain())


def test_repeated_names_are_made_distinct():
    model = export("float[2,3] x", "r = Relu (x)  s = Identity (r)  y = Neg (s)")
    for node, name in zip(model.graph.node, ["n", "n", "n_1"], strict=True):
        node.name = name
    assert "primcheck fix" in helps(model)
    fixed = pc.fix(model).model
    assert [node.name for node in fixed.graph.node] == ["n", "n_2", "n_1"]
    assert_same(fixed, plain())


def test_a_stale_declaration_is_rewritten():
    model = plain()
    model.graph.value_info[0].type.tensor_type.shape.dim[1].dim_value = 7
    assert "primcheck fix" in helps(model)
    assert pc.fix(model).model == plain()


def test_an_output_of_another_dtype_has_no_certain_remedy():
    model = plain()
    model.graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.FLOAT16
    with pytest.raises(pc.RefusalError, match="no certain remedy"):
        pc.fix(model)


def test_an_ir_version_is_lowered_only_for_a_runtime_that_refuses_it():
    model = plain()
    model.ir_version = 11
    assert "primcheck fix" in helps(model)
    assert pc.fix(model, target="onnxruntime==1.18").model.ir_version == 8
    assert pc.fix(model, target="onnxruntime==1.32").model.ir_version == 11


def test_an_ir_version_that_a_dtype_needs_is_kept():
    model = plain()
    model.ir_version = 11
    model.graph.initializer.add(name="packed", data_type=onnx.TensorProto.FLOAT4E2M1, dims=[2], raw_data=b"\0")
    with pytest.raises(pc.RefusalError, match="IR versions up to 10"):
        pc.fix(model, target="onnxruntime==1.18")


def dilated(length, padding, stride=1):
    nodes = f"y = Conv <{padding}, dilations = [3], strides = [{stride}]> (x, k)"
    return export(f"float[1,1,{length}] x", nodes, k=(1, 1, 2))


@pytest.mark.parametrize(("mode", "pads"), [("UPPER", [1, 2]), ("LOWER", [2, 1])])
def test_same_padding_with_dilation_is_spelled_out(mode, pads):
    model = dilated("n", f'auto_pad = "SAME_{mode}"')
    assert "primcheck fix" in helps(model)
    fixed, reference = pc.fix(model).model, dilated(9, f"pads = {pads}")
    assert_same(fixed, reference)
    inputs = inputs_of(reference)
    np.testing.assert_allclose(run(fixed, inputs)[0], pc.run(model, inputs)["y"].asnumpy(), atol=1e-6)


def test_padding_that_depends_on_the_size_is_not_guessed():
    with pytest.raises(pc.RefusalError, match="SAME padding"):
        pc.fix(dilated("n", 'auto_pad = "SAME_UPPER"', stride=2), target="onnxruntime")


def test_the_name_of_an_output_axis_is_kept():
    model = export("float[1,s] x", "y = Concat <axis = 1> (x, x)", outputs="float[1,total] y")
    fixed = pc.fix(model, dynamic={"x[0]": "batch"})
    assert [dim.dim_param for dim in fixed.model.graph.output[0].type.tensor_type.shape.dim] == ["batch", "total"]


def test_an_input_whose_default_was_replaced_is_named():
    model = export("float[1,4,6] x, int64[2] to", "y = Reshape (x, to)", to=[1, 24])
    assert ["`to` no longer has an effect" in each for each in pc.fix(model, dynamic={"x[0]": "batch"}).notices] == [
        True
    ]


def test_the_output_may_not_take_the_place_of_its_own_weights(tmp_path):
    (tmp_path / "out").mkdir()
    model = export("float[1,4] x", "y = MatMul (x, w)", w=(4, 400))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="m.data")
    with pytest.raises(FileExistsError, match="holds the model's weights"):
        pc.fix(tmp_path / "m.onnx", tmp_path / "out/m.data", dynamic={"x[0]": "batch"})
    assert list((tmp_path / "out").iterdir()) == []
