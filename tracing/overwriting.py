"""Eager tensors that traced code writes to, such as a model's buffer, and those that it makes of traced values.

For the rest of the run, such a tensor stands for a value of the graph. Its own array is left as it was.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from ..eager import Tensor, TensorMethods
from ..primitives.core.primitive import current_interpreter


def _of_the_trace(name: str) -> property:
    return property(lambda self: getattr(current_interpreter.get().capture(self), name))  # type: ignore[union-attr]


class Overwritten:
    """In place of the methods that read a tensor's array."""

    __slots__ = ()

    shape, dtype, __array_function__ = map(_of_the_trace, ("shape", "dtype", "__array_function__"))
    abstract, item, tolist, copy = map(_of_the_trace, ("abstract", "item", "tolist", "copy"))
    numpy, asnumpy, __array__, __index__ = map(_of_the_trace, ("numpy", "asnumpy", "__array__", "__index__"))
    __getitem__: Any = TensorMethods.__getitem__


@cache
def overwritten_class(kind: type[Tensor]) -> type[Tensor]:
    if issubclass(kind, Overwritten):
        return kind
    return type(kind.__name__, (Overwritten, kind), {"__slots__": (), "__module__": kind.__module__})
