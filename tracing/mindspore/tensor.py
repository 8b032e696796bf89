"""MindSpore's `Tensor` and `Parameter`, and the boundary between a model's code and primcheck's.

A model holds only proxies, and primcheck's functions and layers get only the eager or traced tensors inside. So each
side has its own meaning for a method such as `max`.
"""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from ... import eager, nn
from ...abstract import dtypes
from ...checks import CheckError, make_error
from ...eager import TensorMethods
from ...eager.arguments import tensor as make_tensor
from ...eager.proxy import Proxy, replaced, unwrapped
from ...graph.pytree import leaves
from ...ops.narrowing import no_rule
from ..arrays import TracedArray
from ..source import is_from_a_library
from .methods import METHODS, OPERATORS, REFUSED_KEYWORDS
from .names import NAMES
from .promotion import with_scalar_yielding
from .unmodelled import Unmodelled

_OF_PARAMETERS = frozenset({"name", "requires_grad"})


def outward(tree: Any) -> Any:
    """With a proxy for each tensor."""
    return replaced(tree, TensorMethods, _proxy)


def _proxy(tensor: TensorMethods) -> Tensor:
    proxy: Tensor = object.__new__(Parameter if isinstance(tensor, nn.Parameter) else Tensor)
    proxy.tensor = tensor
    return proxy


def inward(tree: Any) -> Any:
    """With the tensor for each proxy."""
    return replaced(tree, (Proxy, slice, Unmodelled), _inside)


def _inside(value: Proxy | slice | Unmodelled) -> Any:
    if isinstance(value, Unmodelled):
        value.refuse()
    return slice(*inward((value.start, value.stop, value.step))) if isinstance(value, slice) else value.tensor


def call(name: str, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """A model's call of one of primcheck's functions, which it knows as `name`."""
    try:
        return outward(function(*with_scalar_yielding(name, inward(args)), **inward(keywords)))
    except TypeError as error:
        # MindSpore may well take the argument that our function lacks.
        if isinstance(error, CheckError) or not is_from_a_library(error) or " argument" not in str(error):
            raise
        raise no_rule(f"this form of `{name}`, which {str(error).rpartition('() ')[2]}") from None


def _holds_array(tree: object) -> bool:
    return any(isinstance(leaf, np.ndarray | TracedArray) and leaf.ndim for _, leaf in leaves(tree, ""))


def compute(name: str, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """A call on tensors. Ours would take a NumPy array for one, as only a few of MindSpore's do."""
    if _holds_array([args, list(keywords.values())]):
        raise no_rule(f"`{name}` on a NumPy array", "MindSpore refuses most such calls; wrap the array in `Tensor`")
    return call(name, function, *args, **keywords)


def _call_method(name: str, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    if (keyword := REFUSED_KEYWORDS.get(name)) in keywords:
        raise make_error("arity", f"MindSpore's Tensor.{name} has no argument `{keyword}`")
    return (call if name == "set_data" else compute)(f"Tensor.{name}", function, *args, **keywords)


def _own_method(name: str, x: TensorMethods, /, *args: Any, **keywords: Any) -> Any:
    return getattr(x, name)(*args, **keywords)


def exported(name: str, function: Callable[..., Any], *, takes_arrays: bool = False) -> Callable[..., Any]:
    @functools.wraps(function, updated=())
    def crossing(*args: Any, **keywords: Any) -> Any:
        return (call if takes_arrays else compute)(name, function, *args, **keywords)

    return crossing


def for_caller(result: Any, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """A caller that passes primcheck's tensors, as one of its layers does, gets those back."""
    given = [leaf for _, leaf in leaves([args, list(keywords.values())], "")]
    is_ours = any(isinstance(x, TensorMethods) for x in given) and not any(isinstance(x, Proxy) for x in given)
    return inward(result) if is_ours else result


def call_with_proxies(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """The other direction: primcheck's call of a model's function."""
    return inward(function(*outward(args), **outward(keywords)))


class Tensor(Proxy):
    """An eager or traced tensor, with MindSpore's methods. As on MindSpore's CPU, `x += y` makes a new tensor."""

    __array_priority__ = 100

    def __init__(
        self,
        input_data: Any = None,
        dtype: Any = None,
        shape: Any = None,
        init: Any = None,
        const_arg: bool = False,
        device: object = None,
    ) -> None:
        data, dtype, shape, init = inward((input_data, dtype, shape, init))
        if init is not None:
            self.tensor = nn.initializer(init, shape, dtype or dtypes.float32)
        elif data is None:
            raise no_rule("a `Tensor` with neither data nor `init`")
        elif isinstance(data, TensorMethods):
            self.tensor = data.astype(dtype or data.dtype)
        else:
            self.tensor = make_tensor(data, dtype)

    @staticmethod
    def from_numpy(array: Any) -> Tensor:
        return Tensor(array)

    def __getattr__(self, name: str) -> Any:
        is_parameters = isinstance(self, Parameter) and (name in NAMES["Parameter"] or name in _OF_PARAMETERS)
        if name not in NAMES["Tensor"] and not is_parameters:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute {name!r}")
        if name in METHODS:
            return functools.partial(_call_method, name, METHODS[name], self)
        if not hasattr(type(self.tensor), name) and name not in getattr(self.tensor, "__dict__", ()):
            raise no_rule(f"`Tensor.{name}`")
        if not callable(found := getattr(self.tensor, name)):
            return outward(found)
        return functools.partial(_call_method, name, functools.partial(_own_method, name), self)

    @property
    def data(self) -> Self:
        return self

    @data.setter
    def data(self, value: Tensor) -> None:
        self.assign_value(value)

    def assign_value(self, value: Tensor) -> Self:
        """Take on its shape too."""
        if isinstance(self.tensor, nn.Parameter) and isinstance(inward(value), eager.Tensor):
            self.tensor.set_data(inward(value))
        else:
            self.tensor = inward(value)
        return self

    def init_data(self, *args: object, **keywords: object) -> Self:
        return self

    def __iter__(self) -> Iterator[Any]:
        return map(outward, iter(self.tensor))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.tensor.__array__(dtype, copy)

    def __deepcopy__(self, memo: dict[int, Any]) -> Tensor:
        return _proxy(copy.deepcopy(self.tensor, memo))

    def __hash__(self) -> int:
        return id(self)

    def __format__(self, spec: str) -> str:
        return format(self.tensor, spec)

    def __str__(self) -> str:
        return str(self.tensor)

    def __repr__(self) -> str:
        return repr(self.tensor)


def _forwarded(name: str) -> Callable[..., Any]:
    def forwarded(self: Tensor, *args: Any) -> Any:
        if name in _REFUSING_ARRAYS and isinstance(args[0], np.ndarray | TracedArray) and args[0].ndim:
            message = f"MindSpore's Tensor.{name} takes no NumPy array"
            raise make_error("argument-kind", message, help="wrap the array in `Tensor`")
        if name in OPERATORS:
            return outward(OPERATORS[name](self.tensor, *inward(args)))
        x, *others = with_scalar_yielding(name, (self.tensor, *inward(args)))
        return outward(getattr(x, name)(*others))

    return forwarded


_ARITHMETIC = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
    "matmul",
]
_REFUSING_ARRAYS = {f"__{name}__" for name in (*_ARITHMETIC, "lt", "le", "gt", "ge", "getitem")}
_OTHERS = (
    "neg", "pos", "abs", "invert", "lt", "le", "gt", "ge", "eq", "ne", "len", "contains", "getitem", "setitem",
    "bool", "int", "float", "index",
)  # fmt: skip
for _name in (*_ARITHMETIC, *(f"r{each}" for each in _ARITHMETIC), *_OTHERS):
    setattr(Tensor, f"__{_name}__", _forwarded(f"__{_name}__"))


class Parameter(Tensor):
    def __init__(self, default_input: Any, *args: Any, **keywords: Any) -> None:
        self.tensor = call("Parameter", nn.Parameter, default_input, *args, **keywords).tensor

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _OF_PARAMETERS:
            setattr(self.tensor, name, value)
        else:
            super().__setattr__(name, value)

    def value(self) -> Self:
        return self

    def clone(self, init: Any = "same") -> Parameter:
        if isinstance(init, str) and init == "same":
            return Parameter(copy.deepcopy(self.tensor), self.name, self.requires_grad)
        return Parameter(nn.initializer(unwrapped(init), self.shape, self.dtype), self.name, self.requires_grad)

    def set_dtype(self, dtype: Any) -> Any:
        self.tensor = nn.Parameter(self.tensor.astype(dtype), self.name, self.requires_grad)
        return dtype
