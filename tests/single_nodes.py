"""Models of one node, checked by primcheck and run by ONNX Runtime."""

import attrs
import numpy as np
import onnx
import onnxruntime
from onnx import helper

import primcheck as pc

OPSETS = {"": 21, "com.microsoft": 1, "ai.onnx.ml": 3}


@attrs.frozen
class Input:
    """A dim is an int, or an expression over the sizes `b` and `s`. So is `value`, which makes it a constant.

    A tuple as `value` gives each element.
    """

    dtype: str
    dims: tuple
    value: object = None

    def array(self, sizes):
        shape = [size_of(dim, sizes) for dim in self.dims]
        if isinstance(self.value, tuple):
            return np.array([size_of(each, sizes) for each in self.value], self.dtype).reshape(shape)
        if self.value is not None:
            return np.full(shape, size_of(self.value, sizes), self.dtype)
        if self.dtype == "object":
            return np.full(shape, "a b", object)
        high = 1 if self.dtype in ("int32", "int64") else 9
        return np.random.default_rng(0).uniform(0.5, high, shape).astype(self.dtype)


def size_of(dim, sizes):
    return eval(dim, {}, sizes) if isinstance(dim, str) else dim


def _typed(dtype):
    return lambda *dims, value=None: Input(dtype, dims, value)


f16, f32, f64, i8, u8, i32, i64, flags, texts = map(
    _typed, ["float16", "float32", "float64", "int8", "uint8", "int32", "int64", "bool", "object"]
)


@attrs.frozen
class Node:
    """Its name is the operator's, after the domain if it has one."""

    name: str
    inputs: tuple
    outputs: str = "y"  # a letter for each, or a space for one that is left out
    attributes: dict = attrs.Factory(dict)

    def replacing(self, index, new):
        return attrs.evolve(self, inputs=(*self.inputs[:index], new, *self.inputs[index + 1 :]))

    def setting(self, **attributes):
        return attrs.evolve(self, attributes=self.attributes | attributes)

    def model(self, sizes, symbolic=False):
        domain, _, op_type = self.name.rpartition(".")
        names = ["" if each is None else f"in{index}" for index, each in enumerate(self.inputs)]
        inputs, weights = [], []
        for name, each in zip(names, self.inputs, strict=True):
            if each is not None and each.value is not None:
                weights.append(onnx.numpy_helper.from_array(each.array(sizes), name))
            elif each is not None:
                dims = each.dims if symbolic else [size_of(dim, sizes) for dim in each.dims]
                inputs.append(
                    helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(each.dtype)), dims)
                )
        outputs = [letter.strip() for letter in self.outputs]
        node = helper.make_node(op_type, names, outputs, domain=domain, **self.attributes)
        graph = helper.make_graph([node], "g", inputs, [onnx.ValueInfoProto(name=o) for o in outputs if o], weights)
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid(*each) for each in OPSETS.items()], ir_version=10
        )

    def check(self, **sizes):
        return pc.check(self.model(sizes))

    def feeds(self, sizes):
        return {f"in{i}": x.array(sizes) for i, x in enumerate(self.inputs) if x is not None and x.value is None}

    def run(self, **sizes):
        """ONNX Runtime's outputs."""
        options = onnxruntime.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = 4, 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = onnxruntime.InferenceSession(self.model(sizes).SerializeToString(), options)
        return session.run(None, self.feeds(sizes))


def nodes_of(domain):
    return lambda name, *inputs, outputs="y", **attributes: Node(
        f"{domain}.{name}".lstrip("."), inputs, outputs, attributes
    )


standard, microsoft, ml = map(nodes_of, OPSETS)


def runs(run, *args, **keywords):
    try:
        run(*args, **keywords)
    except Exception as error:  # the runtime's exceptions have no base of their own
        assert "ONNXRuntimeError" in str(error)
        return False
    return True
