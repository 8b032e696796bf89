"""primcheck: shapes, dtypes, faults and accepted sizes of tensor programs, without running them."""

import importlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from primcheck.abstract import AbstractScalar, AbstractSequence, AbstractTensor, AbstractTuple, DType, Shape
from primcheck.abstract.dtypes import (
    bfloat16,
    bool_,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
)
from primcheck.checks import At, CheckAndConvert, CheckError, Diagnostic, LoadError, NoKernelError
from primcheck.kernels import InPlace, backends_of, current_device, kernel, use_backend
from primcheck.primitives import Composite, Operand, Primitive, Takes, Variadic

if TYPE_CHECKING:
    from primcheck import mint, nn, ops, testing
    from primcheck.api.checking import check, infer_shapes
    from primcheck.api.comparing import diff
    from primcheck.api.fixing import fix
    from primcheck.api.loading import load
    from primcheck.api.plugins import onnx_operator
    from primcheck.api.running import estimate_memory, random_inputs, run
    from primcheck.eager import Tensor
    from primcheck.eager.arguments import tensor
    from primcheck.graph import Graph
    from primcheck.repair.choices import RefusalError
    from primcheck.report import Report
    from primcheck.report.comparison import Comparison
    from primcheck.report.fixes import Fix
    from primcheck.tracing import inputs, named, trace
    from primcheck.tracing.mindspore import as_mindspore

# Where each of the names above comes from. They load on first use, so that each use pays only for itself.
_LAZY = {
    "Comparison": "report.comparison",
    "Fix": "report.fixes",
    "Graph": "graph",
    "RefusalError": "repair.choices",
    "Report": "report",
    "Tensor": "eager",
    "as_mindspore": "tracing.mindspore",
    "check": "api.checking",
    "diff": "api.comparing",
    "fix": "api.fixing",
    "infer_shapes": "api.checking",
    "inputs": "tracing",
    "load": "api.loading",
    "onnx_operator": "api.plugins",
    "named": "tracing",
    "estimate_memory": "api.running",
    "random_inputs": "api.running",
    "run": "api.running",
    "tensor": "eager.arguments",
    "trace": "tracing",
}


if not TYPE_CHECKING:  # or else a type checker would take any misspelt name

    def __getattr__(name: str) -> object:
        if name in ("mint", "nn", "ops", "testing"):
            return importlib.import_module(f"primcheck.{name}")
        if name not in _LAZY:
            raise AttributeError(f"module 'primcheck' has no attribute {name!r}")
        return globals().setdefault(name, getattr(importlib.import_module(f"primcheck.{_LAZY[name]}"), name))


class _LoadsEager:
    """The default interpreter until `primcheck.eager` is imported, which puts its own in this one's place."""

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        import primcheck.eager  # noqa: F401 - a check of a file never needs it

        return primitive(*args, **keywords)


if not hasattr(Primitive, "default_interpreter"):  # pytest imports this file a second time, under the clone's name
    Primitive.default_interpreter = _LoadsEager()


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


__version__ = "0.1.0"

__all__ = [
    "AbstractScalar",
    "AbstractSequence",
    "AbstractTensor",
    "AbstractTuple",
    "At",
    "CheckAndConvert",
    "CheckError",
    "Comparison",
    "Composite",
    "DType",
    "Diagnostic",
    "Fix",
    "Graph",
    "InPlace",
    "LoadError",
    "NoKernelError",
    "Operand",
    "Primitive",
    "RefusalError",
    "Report",
    "Shape",
    "Takes",
    "Tensor",
    "Variadic",
    "as_mindspore",
    "backends_of",
    "bfloat16",
    "bool_",
    "check",
    "complex64",
    "complex128",
    "current_device",
    "diff",
    "estimate_memory",
    "fix",
    "float16",
    "float32",
    "float64",
    "infer_shapes",
    "inputs",
    "int8",
    "int16",
    "int32",
    "int64",
    "kernel",
    "load",
    "mint",
    "named",
    "nn",
    "onnx_operator",
    "ops",
    "random_inputs",
    "run",
    "string",
    "tensor",
    "testing",
    "trace",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "use_backend",
]
