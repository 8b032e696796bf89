"""NumPy's elementwise functions, and the operators of arrays."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from ...abstract import AbstractTensor, DType, Shape, as_dtype, unknown_dtype
from ...checks import CheckAndConvert, make_error
from ...eager import Tensor
from ...eager.arguments import tensor, to_tensor
from ...kernels.registry import kernel
from ...primitives import Primitive, Variadic
from ...primitives.math import elementwise, linalg, logic
from ..arrays import TracedArray, handles, unsupported
from ..sizes import Number
from ..stopping import undecided

# For real numbers these do what the ufunc does, and they also follow sizes through the elements.
_PRIMITIVES: dict[np.ufunc, Primitive] = {
    np.add: elementwise.Add(),
    np.subtract: elementwise.Sub(),
    np.multiply: elementwise.Mul(),
    np.true_divide: elementwise.Div(),
    np.negative: elementwise.Neg(),
    np.absolute: elementwise.Abs(),
    np.maximum: elementwise.Maximum(),
    np.minimum: elementwise.Minimum(),
    np.sqrt: elementwise.Sqrt(),
    np.floor: elementwise.Floor(),
    np.ceil: elementwise.Ceil(),
    np.rint: elementwise.Round(),
    np.equal: logic.Equal(),
    np.not_equal: logic.NotEqual(),
    np.less: logic.Less(),
    np.less_equal: logic.LessEqual(),
    np.greater: logic.Greater(),
    np.greater_equal: logic.GreaterEqual(),
}


@attrs.frozen
class Ufunc(Primitive):
    """Any of NumPy's elementwise functions, on operands of the dtypes that it computes in."""

    function: np.ufunc
    dtype: DType

    signature = (Variadic("x"),)

    @property
    def name(self) -> str:
        return f"numpy.{self.function.__name__}"

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor) -> DType:
        return self.dtype

    def infer_shape(self, check: CheckAndConvert, *operands: AbstractTensor) -> Shape:
        if self.function is np.power and self.dtype.is_integer:
            exponents = operands[1].value
            if exponents is None:
                check.skip("no negative exponent for an integer", on=[operands[1]])
            else:
                check.require(bool((exponents >= 0).all()), "invalid-value", "no negative exponent for an integer")
        return check.broadcast(*operands)


@kernel(Ufunc)
def _run_ufunc(op: Ufunc, *arrays: np.ndarray) -> np.ndarray:
    if op.function is np.power and op.dtype.is_integer and (arrays[1] < 0).any():
        raise make_error("invalid-value", f"{op.name} needs no negative exponent for an integer")
    return np.asarray(op.function(*arrays))


def operand(value: Any) -> Any:
    """A tensor or a number. Lists of plain numbers have NumPy's default dtypes."""
    if isinstance(value, TracedArray):
        return value.tensor
    if isinstance(value, np.generic | np.ndarray):
        return Tensor(np.asarray(value))
    if isinstance(value, tuple | list):
        items = [array_operand(item) for item in value]
        dtype = as_dtype(np.result_type(*map(numpy_type, items)) if items else np.float64)
        return to_tensor(items, dtype) if items else tensor(items, dtype)
    return value


def array_operand(value: Any) -> Any:
    """A tensor, as `np.asarray` would make it."""
    x = operand(value)
    return x if hasattr(x, "shape") else to_tensor(x, as_dtype(np.dtype(numpy_type(x))))


def numpy_type(x: Any) -> Any:
    """A tensor's dtype, or the class of a Python number, which takes the width of its fellows."""
    if not hasattr(x, "shape"):
        kind = x.python_type if isinstance(x, Number) else type(x)
        return np.dtype(bool) if kind is bool else kind
    if x.dtype is unknown_dtype:
        raise undecided("NumPy needs the dtype of a tensor whose dtype is unknown", "give it one", is_lost=True)
    return x.dtype.numpy


@handles(np.ufunc)
def apply_ufunc(function: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
    if method != "__call__" or options or function.nout != 1 or (function.signature and function is not np.matmul):
        raise unsupported(f"this form of `numpy.{function.__name__}`")
    operands = [operand(arg) for arg in args]
    try:
        *wanted, result = map(as_dtype, function.resolve_dtypes((*map(numpy_type, operands), None)))
    except TypeError as error:
        raise make_error("unsupported-dtype", f"numpy.{function.__name__} refuses these dtypes: {error}") from None
    tensors = [to_tensor(x, dtype) for x, dtype in zip(operands, wanted, strict=True)]
    is_plain = len(set(wanted)) == 1 and wanted[0].numpy in (np.int64, np.float32, np.float64)
    if function is np.matmul:
        x = linalg.MatMul()(*tensors)
    elif function in (np.floor, np.ceil, np.trunc) and result.is_integer:
        x = tensors[0].copy()
    elif is_plain and function in _PRIMITIVES:
        x = _PRIMITIVES[function](*tensors)
    else:
        x = Ufunc(function, result)(*tensors)
    if any(hasattr(arg, "__len__") for arg in args):
        return TracedArray(x)
    if isinstance(number := x.item(), Number):
        number.is_numpys = result.is_float
    return number
