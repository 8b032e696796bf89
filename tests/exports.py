"""Source models, as functions that give their export at any sizes. That is the oracle for a repair."""

import zlib

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper
from onnx_text import model_of

import primcheck as pc


def export(inputs, nodes, opset=18, outputs="float[] y", **constants):
    """A tuple is the shape of a learned weight, a list holds int64s, and an array stands for itself."""
    model = model_of(f"g ({inputs}) => ({outputs}) {{ {nodes} }}", opset)
    for name, value in constants.items():
        if isinstance(value, tuple):
            value = np.random.default_rng(zlib.crc32(name.encode())).normal(0, 0.5, value).astype(np.float32)
        array = value if isinstance(value, np.ndarray | np.generic) else np.array(value, np.int64)
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
    return onnx.shape_inference.infer_shapes(model)


def run(model, inputs):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)


def inputs_of(model):
    generator, inputs = np.random.default_rng(1), {}
    for info in model.graph.input:
        shape = [dim.dim_value for dim in info.type.tensor_type.shape.dim]
        is_float = info.type.tensor_type.elem_type == onnx.TensorProto.FLOAT
        inputs[info.name] = (
            generator.normal(size=shape).astype(np.float32) if is_float else generator.integers(0, 9, shape)
        )
    return inputs


def assert_same(model, reference):
    inputs = inputs_of(reference)
    for got, wanted in zip(run(model, inputs), run(reference, inputs), strict=True):
        assert got.shape == wanted.shape
        np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-4)


def axes(text):
    """`x:batch,_,h` frees axes 0 and 2 of `x`."""
    named = (word.split(":") for word in text.split())
    return {f"{x}[{axis}]": name for x, names in named for axis, name in enumerate(names.split(",")) if name != "_"}


def assert_freed(source, dynamic, exported, *others):
    fixed = pc.fix(source(*exported), dynamic=axes(dynamic))
    onnx.checker.check_model(fixed.model, full_check=True)
    for sizes in (exported, *others):
        assert_same(fixed.model, source(*sizes))
    return fixed


def attention(b, t):
    """Sequence first, with the batch merged into the heads, and a folded causal mask."""
    return export(
        f"float[{b},{t},8] x",
        """s = Transpose <perm = [1, 0, 2]> (x)  r = Reshape (s, rows)  p = Gemm (r, w)
        h = Reshape (p, heads)  q = Transpose <perm = [1, 0, 2]> (h)  k = Transpose <perm = [1, 2, 0]> (h)
        a = MatMul (q, k)  m = Add (a, mask)  n = Softmax (m)  o = MatMul (n, q)
        u = Transpose <perm = [1, 0, 2]> (o)  v = Reshape (u, rows)  g = Gemm (v, w)  z = Reshape (g, back)
        y = Transpose <perm = [1, 0, 2]> (z)""",
        w=(8, 8), rows=[t * b, 8], heads=[t, 2 * b, 4], back=[t, b, 8],
        mask=np.triu(np.full((t, t), -np.inf, np.float32), 1),
    )  # fmt: skip


def vit(b, h):
    tokens = (h // 2) ** 2
    return export(
        f"float[{b},3,{h},{h}] x",
        """c = Conv <strides = [2, 2]> (x, k)  f = Reshape (c, flat)  t = Transpose <perm = [0, 2, 1]> (f)
        j = Concat <axis = 1> (token, t)  p = Add (j, positions)  y = Tanh (p)""",
        k=(4, 3, 2, 2), flat=[b, 4, tokens], positions=(1, tokens + 1, 4),
        token=np.tile(np.arange(4, dtype=np.float32) ** 2, (b, 1, 1)),
    )  # fmt: skip
