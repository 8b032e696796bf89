"""The tensor that traced code computes with."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ..abstract import UNKNOWN, Abstract, AbstractTensor, DType, Expr, dtypes, fresh_dim
from ..checks import CheckError, make_error
from ..checks.validators import plain_number
from ..eager import Tensor, TensorMethods
from ..primitives.array.layout import Reshape
from ..primitives.math.casting import Convert
from .arrays import call_function, call_ufunc
from .bytecode import unpacking_count
from .sizes import Number
from .source import asking_module, is_own
from .stopping import undecided

if TYPE_CHECKING:
    from .recorder import Recorder


class TensorType:
    """Shared by the tensors of one trace that have the same abstract value. Calls are remembered by it."""

    __slots__ = ("abstract", "recorder", "shape")

    def __init__(self, recorder: Recorder, abstract: Abstract) -> None:
        self.recorder, self.abstract = recorder, abstract
        self.shape: tuple[Any, ...] | None = None  # with a Size for each symbolic dim, once it is asked for


class TracedTensor(TensorMethods):
    """Has the operators and methods of a Tensor, but no elements: each use adds a node to the graph."""

    __slots__ = ("memory", "name", "type")
    memory: tuple[Any, ...]  # its strides, where a front end follows them

    def __init__(self, name: str, type: TensorType) -> None:
        self.name, self.type = name, type
        self._base = self._views = None

    @property
    def abstract(self) -> Abstract:
        return self.type.abstract

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """`isinstance(x, Tensor)` is true in the traced code, as in a real call, and false in ours."""
        return type(self) if is_own(asking_module(sys._getframe(1))) else Tensor

    @property
    def dtype(self) -> DType:
        return self._tensor.dtype

    @property
    def shape(self) -> Any:
        """A tuple with an int for each fixed size, and a Size for each other."""
        if self.type.shape is None:
            if self._tensor.rank is None:
                return UnrankedShape(self)
            size_on = self.type.recorder.numbers.size_on
            self.type.shape = tuple([size_on(self, axis, dim) for axis, dim in enumerate(self._tensor.shape)])
        return self.type.shape

    @property
    def _tensor(self) -> AbstractTensor:
        abstract = self.type.abstract
        return abstract if isinstance(abstract, AbstractTensor) else UNKNOWN

    def _become(self, value: TracedTensor) -> None:
        self.note_change()
        self.name, self.type = value.name, value.type

    def note_change(self) -> None:
        """A layer that changes a tensor from before its call cannot be passed over."""
        if (calls := self.type.recorder.layer_calls) is not None:
            calls.overwritten.append(self.name)

    @property
    def owner(self) -> TracedTensor:
        """The tensor of which it is a view, or else itself."""
        owner: Any = self
        while owner._base is not None:
            owner = owner._base[0]
        return owner  # type: ignore[no-any-return]

    def replace(self, value: TracedTensor) -> None:
        """Take on the elements of a tensor that is known to have the same shape and dtype."""
        self._write(value)

    def copy(self) -> TracedTensor:
        return TracedTensor(self.name, self.type)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> TracedTensor:
        return self.copy()

    def item(self) -> Any:
        """The only element: a Python value if it is known, and otherwise a number to compute with."""
        tensor, recorder = self._tensor, self.type.recorder
        if (value := tensor.value) is not None and value.size == 1:
            return value.item()
        element = tensor.elements[0] if tensor.elements and len(tensor.elements) == 1 else None
        if tensor.dtype is dtypes.bool_:
            return recorder.decisions.on_tensor(self if tensor.rank == 0 else Reshape()(self, ()))
        scalar = Convert(dtypes.float64 if tensor.dtype.is_float else dtypes.int64)(Reshape()(self, ()))
        if tensor.dtype.is_integer and isinstance(element, Expr):
            return recorder.numbers.size(element, TracedTensor.copy, scalar)
        return Number(recorder, scalar)

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __index__(self) -> int:
        if not self.dtype.is_integer or self._tensor.rank != 0:
            raise TypeError(f"only an integer tensor of rank 0 is an index, but this is {self.abstract}")
        return operator.index(self.item())

    def __iter__(self) -> Iterator[Any]:
        if self._tensor.rank is None and (count := unpacking_count(sys._getframe(1))) is not None:
            return (self[index] for index in range(count))
        return (self[index] for index in range(self.shape[0]))

    def numpy(self) -> np.ndarray:
        """The elements, if they follow from constants alone."""
        if (value := self._tensor.value) is not None:
            return value.copy()
        message = f"the code reads the elements of a traced tensor, {self.abstract}, which are known only when it runs"
        raise undecided(message, "compute with `primcheck.ops`, and choose by a value with `ops.where`")

    asnumpy = numpy

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.numpy(), dtype)

    def __array_ufunc__(self, function: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        return call_ufunc(self, sys._getframe(1), function, method, args, options)

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        return call_function(function, args, keywords)

    def tolist(self) -> Any:
        """Nested lists of numbers to compute with."""
        return [each.tolist() for each in self] if self.ndim else self.item()

    def __repr__(self) -> str:
        return f"TracedTensor({self.name}: {self.abstract})"


class UnrankedShape:
    """The shape of a tensor whose rank is unknown, as it may be after a refused call.

    Picking or unpacking its sizes works, so that the trace can go on to the next fault.
    """

    def __init__(self, tensor: TracedTensor) -> None:
        self._tensor = tensor

    def __getitem__(self, axis: Any) -> Any:
        if isinstance(axis, slice):
            raise self._unknown_rank()
        axis = plain_number(axis)
        if not isinstance(axis, int):
            raise make_error("argument-kind", f"an axis is an int, but got {axis!r}")
        return self._tensor.type.recorder.numbers.size_on(self._tensor, axis, fresh_dim())

    def __iter__(self) -> Iterator[Any]:
        count = unpacking_count(sys._getframe(1))
        if count is None or not self._tensor.type.recorder.has_errors:
            raise self._unknown_rank()
        return (self[axis] for axis in range(count))

    def __len__(self) -> NoReturn:
        raise self._unknown_rank()

    def _unknown_rank(self) -> CheckError:
        return undecided(
            "the code needs the rank of a tensor whose rank is unknown", "give each input a rank", is_lost=True
        )

    def __repr__(self) -> str:
        return "(...)"
