"""A concrete tensor."""

from __future__ import annotations

import operator
import reprlib
from functools import lru_cache
from typing import Any

import numpy as np

from ..abstract import AbstractTensor, DType, as_dtype, dtypes
from ..abstract.dtypes import DTypeLike
from ..checks import CheckError, make_error
from ..checks.validators import plain_number
from ..primitives.core.primitive import current_interpreter
from .methods import Index, TensorMethods
from .subscripts import keeps_order, subscript

_DEFAULT_DTYPES = {"f": np.float32, "c": np.complex64}  # of Python numbers, as in MindSpore
_BASIC_INDICES = frozenset({int, slice, type(None), type(...)})
_new = object.__new__


class Tensor(TensorMethods):
    """An array with checked operators. No operation changes an array; a result may share memory with an input.

    A NumPy array is wrapped without a copy. Python floats become float32, and ints int64.
    """

    __slots__ = ("_array", "_type")
    _array: np.ndarray
    _type: str  # the dtype and shape, in the form that is quickest to look up

    def __init__(self, data: object, dtype: DTypeLike | None = None) -> None:
        self._base = self._views = None
        if type(data) is not np.ndarray and is_traced(data):
            self._array, self._type = np.empty(0), "a traced tensor"
            recorder: Any = current_interpreter.get()
            recorder.construct(self, data, None if dtype is None else as_dtype(dtype))
            return
        try:
            array = _array_from(data, None if dtype is None else as_dtype(dtype))
            self._type = type_key(as_dtype(array.dtype), array.shape)
        except CheckError:  # the data is traced, and its value undecided
            raise
        except (TypeError, ValueError, OverflowError) as error:
            code = "argument-kind" if isinstance(error, TypeError) else "invalid-value"
            raise make_error(code, f"cannot make a tensor of {reprlib.repr(data)}: {error}") from None
        self._array = array

    @staticmethod
    def from_numpy(array: np.ndarray) -> Tensor:
        """A tensor that shares the array's memory."""
        return Tensor(array)

    @staticmethod
    def from_dlpack(source: Any) -> Tensor:
        """A tensor that shares the memory of another library's CPU tensor."""
        return Tensor(np.from_dlpack(source))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._array.shape

    @property
    def dtype(self) -> DType:
        return as_dtype(self._array.dtype)

    @property
    def itemsize(self) -> int:
        return self._array.itemsize

    @property
    def nbytes(self) -> int:
        return self._array.nbytes

    @property
    def abstract(self) -> AbstractTensor:
        """What inference knows of it, which includes the elements of a small tensor."""
        return AbstractTensor.of(self._array)

    def numpy(self) -> np.ndarray:
        """The array, uncopied."""
        return self._array

    asnumpy = numpy

    def item(self) -> Any:
        """The only element, as a Python value."""
        if self._array.size != 1:
            message = f"only a tensor of one element has a single value, but this one is {self._type}"
            raise make_error("invalid-value", message, help="reduce it first, as with `.any()`, `.all()` or `.sum()`")
        return self._array.item()

    def tolist(self) -> Any:
        return self._array.tolist()

    def copy(self) -> Tensor:
        """An equal tensor with memory of its own."""
        return Tensor(self._array.copy())

    def __getitem__(self, key: Index | tuple[Index, ...]) -> Tensor:
        # A view takes no kernel and no conversion, and NumPy's own checks are the same as the rules'.
        if _is_basic(key):
            try:
                view = self._array[key]  # type: ignore[index]
            except (IndexError, TypeError, ValueError, CheckError):
                view = None  # the primitives explain the refusal, or take a traced size
            if isinstance(view, np.generic):
                view = np.asarray(view)
            if type(view) is np.ndarray:
                return self._viewed(typed(view, _view_type(view.dtype, view.shape)), subscript, key, keeps_order(key))
        return self._indexed(key)

    def _become(self, value: Any) -> None:
        if isinstance(value, Tensor):
            self._array = value._array
        else:  # the value is traced
            current_interpreter.get().overwrite(self, value)  # type: ignore[union-attr]

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        """NumPy's functions see the array. `np.sum` would otherwise call our method, with arguments that it lacks."""
        if not all(issubclass(kind, Tensor | np.ndarray) for kind in types):
            return NotImplemented
        arrays = (each.numpy() if isinstance(each, Tensor) else each for each in args)
        named = {name: each.numpy() if isinstance(each, Tensor) else each for name, each in keywords.items()}
        return getattr(function, "__wrapped__", function)(*arrays, **named)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        # NumPy 1 passes no `copy`, and does not take None for it.
        return np.asarray(self._array, dtype) if copy is None else np.array(self._array, dtype, copy=copy)

    def __dlpack__(self, **options: Any) -> Any:
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self._array.__dlpack_device__()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        return operator.index(self._array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tensor, (self._array,)

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    def __str__(self) -> str:
        return str(self._array)

    def __repr__(self) -> str:
        elements = np.array2string(self._array, separator=", ", prefix="Tensor(")
        return f"Tensor({elements}, shape={self.shape}, dtype={self.dtype})"


def typed(array: np.ndarray, key: str) -> Tensor:
    """The tensor of an array whose `type_key` is known."""
    tensor = _new(Tensor)
    tensor._array, tensor._type = array, key
    tensor._base = tensor._views = None
    return tensor


@lru_cache(maxsize=1024)
def type_key(dtype: DType, shape: tuple[int, ...]) -> str:
    return f"{dtype.name}{list(shape)}"


@lru_cache(maxsize=1024)
def _view_type(dtype: np.dtype, shape: tuple[int, ...]) -> str:
    return type_key(as_dtype(dtype), shape)


def is_traced(data: object) -> bool:
    """Whether it is, or holds, a value of the trace that is under way."""
    recorder = current_interpreter.get()
    return recorder is not None and hasattr(recorder, "holds_traced") and bool(recorder.holds_traced(data))


def _is_basic(key: Any) -> bool:
    """Whether an index holds only ints, slices, None and `...`."""
    return _BASIC_INDICES.issuperset(map(type, key)) if type(key) is tuple else type(key) in _BASIC_INDICES


def _array_from(data: Any, dtype: DType | None) -> np.ndarray:
    if type(data) is np.ndarray and dtype is None and data.dtype.kind in "biufc" and data.dtype.isnative:
        return data
    is_array = hasattr(data, "__array__") or hasattr(data, "__dlpack__")
    array = np.from_dlpack(data) if is_array and not hasattr(data, "__array__") else np.asarray(data)
    if array.dtype.hasobject and any(plain_number(item) is not item for item in array.flat):
        return _array_from(np.frompyfunc(plain_number, 1, 1)(array[None]).tolist()[0], dtype)
    if array.dtype.hasobject and not all(isinstance(item, str | bytes) for item in array.flat):
        raise TypeError("the elements must be numbers that fit in 64 bits, or strings")
    if dtype is dtypes.string and array.dtype.kind not in "OUST":
        array = array.astype(str)
    if dtype is not None:
        with np.errstate(all="ignore"):
            if is_array or dtype is dtypes.string:
                return np.asarray(array, dtype.numpy)
            return dtypes.exact_array(data, dtype)
    if not is_array and not _holds_arrays(data) and array.dtype.kind in _DEFAULT_DTYPES:
        with np.errstate(all="ignore"):
            return array.astype(_DEFAULT_DTYPES[array.dtype.kind])
    if array.dtype.kind in "UST":
        return array.astype(object)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _holds_arrays(data: Any) -> bool:
    """Whether nested lists hold arrays, which have a width of their own, in place of Python numbers."""
    while isinstance(data, list | tuple) and data:
        data = data[0]
    return hasattr(data, "__array__")
