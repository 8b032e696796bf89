"""What `check` is told of its inputs' elements: fixed values, or ranges that must work."""

from __future__ import annotations

import numbers
from collections.abc import Mapping

import attrs
import numpy as np

from ..abstract import AbstractTensor, DType, Span, dtypes
from ..checks import CheckError
from ..graph.executor.feeding import solve_sizes
from ..graph.inference.flags import can_be_flag, with_symbols_for
from ..graph.inference.setting import Setting
from ..graph.input_sizes import InputSizes
from ..graph.inputs import input_named
from ..graph.verdict.contract import Dims
from ..primitives.propagation.ranges import is_small


@attrs.define
class GivenValues:
    """A setting with the values taken in, and what they add to its contract."""

    setting: Setting
    dims: dict[str, int | range] = attrs.Factory(dict)  # the sizes of arrays, and the ranges of single elements
    terms: list[str] = attrs.Factory(list)

    @classmethod
    def of(cls, setting: Setting, values: Mapping[str, object]) -> GivenValues:
        """ValueError for a value that its input cannot hold."""
        given = cls(setting)
        for name, value in {input_named(setting.graph, each): value for each, value in values.items()}.items():
            x = setting.inputs.get(name, setting.graph.inputs[name])
            if not isinstance(x, AbstractTensor):
                raise ValueError(f"only a tensor's elements can be given, but the input `{name}` is {x}")
            if isinstance(value, range | tuple):
                given._promise(name, x.bare(), *_ends(name, value))
            else:
                given._fix(name, x.bare(), _converted(name, np.asarray(value), x.dtype))
        return given

    def with_dims(self, dims: Dims) -> Dims:
        """`dims`, and the sizes that the values settle. ValueError where the two disagree."""
        sizes = InputSizes(self.setting.graph.symbols)
        for name in dims:
            symbol = sizes.find(name, self.setting.graph.inputs)
            if symbol is not None and self.dims.get(symbol.name, dims[name]) != dims[name]:
                raise ValueError(f"the values settle `{symbol.name}` already; leave it out of the sizes")
        return {**self.dims, **dims}

    def _promise(self, name: str, x: AbstractTensor, low: int, high: int) -> None:
        if not (x.dtype.is_integer or x.dtype is dtypes.bool_):
            raise ValueError(f"a range is for an integer or bool input, but `{name}` is {x}")
        ends = _converted(name, np.array([low, high], object), x.dtype)
        if low == high:
            self._fix(name, x, ends[0, ...])
        elif can_be_flag(x) and low >= 0:
            self.setting = with_symbols_for(self.setting, [name])
            self.dims[list(self.setting.flags)[-1].name] = range(low, high + 1)
        else:
            self._replace(name, x.within(Span(low, high)), f"{low}..{high}")

    def _fix(self, name: str, x: AbstractTensor, array: np.ndarray) -> None:
        if array.ndim == 0:
            self._replace(name, _filled(x, array), str(array).lower())
            return
        try:
            if x.rank not in (None, array.ndim):
                raise ValueError(f"the input `{name}` is {x}, but its value has the shape {list(array.shape)}")
            sizes = solve_sizes({name: x}, {name: array})
        except CheckError as error:
            raise ValueError(error.diagnostics[0].message) from None
        for symbol, size in sizes.items():
            if self.dims.setdefault(symbol.name, size) != size:
                raise ValueError(f"`{name}` has {symbol.name}={size}, but another value has {self.dims[symbol.name]}")
        self._replace(name, AbstractTensor.of(array), str(array.tolist()) if array.size <= 8 else "the given array")

    def _replace(self, name: str, x: AbstractTensor, text: str) -> None:
        self.setting = attrs.evolve(self.setting, inputs={**self.setting.inputs, name: x})
        self.terms.append(f"{name}={text}")


def _ends(name: str, value: range | tuple[object, ...]) -> tuple[int, int]:
    match value:
        case range() if value and value.step == 1:
            return value[0], value[-1]
        case (numbers.Integral() as low, numbers.Integral() as high) if int(low) <= int(high):
            return int(low), int(high)
    raise ValueError(f"the range for `{name}` must be (low, high) or a `range` with a step of 1, but got {value!r}")


def _converted(name: str, array: np.ndarray, dtype: DType) -> np.ndarray:
    """`array` in the input's dtype. Floats may round, but an integer must keep its value."""
    if not (dtype.is_integer or dtype.is_float or dtype is dtypes.bool_):
        raise ValueError(f"only numbers and bools can be given as values, but the input `{name}` holds {dtype}")
    if array.dtype.kind in "SUc" or (array.dtype == object and not all(isinstance(n, int) for n in array.flat)):
        raise ValueError(f"the value of `{name}` must be a number, a bool, an array of them, or a range")
    if not dtype.is_float:
        low, high = dtype.limits
        misfits = array[~np.asarray((array >= low) & (array <= high) & (array // 1 == array), bool)]
        if misfits.size:
            raise ValueError(f"the input `{name}` is {dtype}, which cannot hold {misfits[0]}")
    return array.astype(dtype.numpy)


def _filled(x: AbstractTensor, element: np.ndarray) -> AbstractTensor:
    if is_small(x):
        return AbstractTensor.of(np.full(x.shape.static or (), element))
    return x if x.dtype.is_float else x.within(Span(int(element), int(element), attained=True))
