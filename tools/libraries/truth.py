"""What ONNX Runtime does with a model, and how a tool's annotations compare. No code of primcheck takes part."""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime

# The tools write dims as Python or as sympy does.
_FUNCTIONS = {
    "floor": math.floor, "ceiling": math.ceil, "ceil": math.ceil, "int": int, "abs": abs, "Abs": abs,
    "min": min, "Min": min, "max": max, "Max": max, "Mod": operator.mod, "sqrt": math.sqrt,
    "mod": operator.mod, "sign": lambda n: (n > 0) - (n < 0),
}  # fmt: skip


class Run(NamedTuple):
    sizes: Mapping[str, int]
    tensors: dict[str, tuple[int, tuple[int, ...]]]  # the element type and the shape of each node's outputs


def runs(model: onnx.ModelProto, trials: Iterable[tuple[Mapping[str, int], Mapping[str, Any]]]) -> list[Run]:
    """The trials that work, of those given as sizes and feeds. Optimisations are off, so every node runs."""
    exposed = onnx.ModelProto()
    exposed.CopyFrom(model)
    names = [name for node in model.graph.node for name in node.output if name]
    exposed.graph.ClearField("output")
    exposed.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    try:
        session = onnxruntime.InferenceSession(exposed.SerializeToString(), options, ["CPUExecutionProvider"])
    except Exception:  # the runtime's exceptions have no common class
        return []
    worked = []
    for sizes, feeds in trials:
        try:
            values = session.run(names, {given.name: feeds[given.name] for given in session.get_inputs()})
        except Exception:
            continue
        tensors = {
            name: (int(onnx.helper.np_dtype_to_tensor_dtype(value.dtype)), value.shape)
            for name, value in zip(names, values, strict=True)
            if isinstance(value, np.ndarray)
        }
        worked.append(Run(sizes, tensors))
    return worked


def _size(dim: onnx.TensorShapeProto.Dimension, sizes: Mapping[str, int]) -> object:
    """None if the dim is no formula in the input sizes."""
    if dim.HasField("dim_value"):
        return dim.dim_value if dim.dim_value >= 0 else None
    exact = {name: Fraction(size) for name, size in sizes.items()}
    try:
        return eval(dim.dim_param, {"__builtins__": {}, **_FUNCTIONS}, exact)
    except (NameError, SyntaxError, ArithmeticError):
        return None


def _grade(declared: onnx.TypeProto.Tensor, name: str, run: Run) -> str:
    dtype, shape = run.tensors[name]
    if declared.elem_type not in (onnx.TensorProto.UNDEFINED, dtype):
        return "wrong"
    if not declared.HasField("shape"):
        return "open"
    sizes = [_size(dim, run.sizes) for dim in declared.shape.dim]
    if len(sizes) != len(shape) or any(size not in (None, real) for size, real in zip(sizes, shape, strict=True)):
        return "wrong"
    return "open" if None in sizes or not declared.elem_type else "exact"


def graded(annotated: onnx.ModelProto, worked: Sequence[Run]) -> Counter[str]:
    """How many tensors are `exact` in every run, `wrong` in some, or else `open`."""
    graph = annotated.graph
    types = {info.name: info.type.tensor_type for info in (*graph.value_info, *graph.output)}
    # A tool may turn a Constant node into an initializer.
    types |= {
        each.name: onnx.helper.make_tensor_type_proto(each.data_type, each.dims).tensor_type
        for each in graph.initializer
    }
    counts = Counter[str]()
    for name in worked[0].tensors:
        grades = {_grade(types.get(name, onnx.TypeProto.Tensor()), name, run) for run in worked}
        counts[next(grade for grade in ("wrong", "open", "exact") if grade in grades)] += 1
    return counts
