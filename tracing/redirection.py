"""Lets traced code call `int`, `float`, `len`, `min`, `max`, `type`, `hasattr` and `math.sqrt` on sizes.

Python gives a size object no say in these: `int(n)` must be a real int, and `max(a, b)` must pick one of the two. So
while a function is traced, its code loads the functions below for such calls. On plain values they do what the
originals do. Other uses of the names, as in `isinstance(k, int)`, are left alone, and no namespace is changed.
"""

from __future__ import annotations

import builtins
import dis
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, reduce
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ..eager import Tensor
from ..eager.arguments import to_tensor
from ..eager.proxy import Proxy
from .arrays import TracedArray
from .bytecode import instructions_of
from .sizes import Number, extreme, is_integer
from .tensor import TracedTensor


def _traced(value: object) -> object:
    """The traced tensor behind a proxy or an array, and anything else as it is."""
    return value.tensor if isinstance(value, Proxy | TracedArray) and isinstance(value.tensor, TracedTensor) else value


def _converter(original: Callable[..., Any], convert: Callable[[Number], Any]) -> Callable[..., Any]:
    def converted(*args: Any, **keywords: Any) -> Any:
        if len(args) != 1 or keywords:
            return original(*args, **keywords)
        value = _traced(args[0])
        value = value.item() if isinstance(value, TracedTensor) else value
        return convert(value) if isinstance(value, Number) else original(value)

    return converted


def _chooser(original: Callable[..., Any]) -> Callable[..., Any]:
    def chosen(*args: Any, **keywords: Any) -> Any:
        items = tuple(args[0]) if len(args) == 1 else args
        if keywords or not any(isinstance(item, Number) for item in items) or not all(map(is_integer, items)):
            return original(items, **keywords) if len(args) == 1 else original(*args, **keywords)
        return reduce(lambda a, b: extreme(original, a, b), items)

    return chosen


def _length(value: Any, /) -> Any:
    x = _traced(value)
    return x.shape[0] if isinstance(x, TracedTensor) and x.ndim else len(value)


def _type(*args: Any, **keywords: Any) -> Any:
    if len(args) == 1 and isinstance(args[0], Number):
        return args[0].python_type
    if len(args) == 1 and isinstance(args[0], Proxy) and args[0].passes_for:
        return args[0].passes_for
    return Tensor if len(args) == 1 and type(args[0]) is TracedTensor else type(*args, **keywords)


def _getattr(owner: Any, name: str, /, *default: Any) -> Any:
    """A traced number has attributes of its own, which code that tells numbers from tensors must not find."""
    is_hidden = isinstance(owner, Number) and not hasattr(owner.python_type, name)
    return getattr(owner.python_type() if is_hidden else owner, name, *default)


def _hasattr(owner: Any, name: str, /) -> bool:
    return hasattr(owner.python_type if isinstance(owner, Number) else owner, name)


def _power(base: Any, exponent: Any, /) -> Any:
    is_traced = isinstance(base, Number) or isinstance(exponent, Number)
    return _float(base) ** _float(exponent) if is_traced else math.pow(base, exponent)


_float = _converter(float, Number.as_float)
_OF_MATH = {
    "sqrt": _converter(math.sqrt, Number.sqrt),
    "log": _converter(math.log, Number.log),
    "pow": _power,
}


class _Math:
    """`math` with those. As a constant of a code object, it must be hashable."""

    def __init__(self) -> None:
        vars(self).update(vars(math) | _OF_MATH)


def _filling(original: Callable[..., Any]) -> Callable[..., Any]:
    """NumPy hands a call over only to an array among its arguments, and these have none."""

    def filled(shape: Any, *args: Any, **keywords: Any) -> Any:
        sizes = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
        if not any(isinstance(size, Number) for size in sizes):
            return original(shape, *args, **keywords)
        return TracedArray(to_tensor(original((), *args, **keywords)).broadcast_to(sizes))

    return filled


_OF_NUMPY = {"zeros": _filling(np.zeros), "ones": _filling(np.ones), "full": _filling(np.full)}


class _NumPy:
    def __getattr__(self, name: str) -> Any:
        return _OF_NUMPY.get(name) or getattr(np, name)


_MODULES = {id(math): _Math(), id(np): _NumPy()}
# By the identity of what a global name holds.
_REPLACEMENTS: dict[int, Any] = {
    id(int): _converter(int, math.trunc),
    id(float): _float,
    id(len): _length,
    id(min): _chooser(min),
    id(max): _chooser(max),
    id(type): _type,
    id(getattr): _getattr,
    id(hasattr): _hasattr,
    **_MODULES,
    **{id(getattr(math, name)): function for name, function in _OF_MATH.items()},
}


@contextmanager
def redirected(functions: Iterable[FunctionType]) -> Iterator[None]:
    changed = []
    try:
        for function in functions:
            code = function.__code__
            names = frozenset(_replaced_names(code, function))
            if names:
                changed.append((function, code))
                function.__code__ = _rewritten(code, code.co_filename, names)
        yield
    finally:
        for function, code in changed:
            function.__code__ = code


def _replaced_names(code: CodeType, function: FunctionType) -> Iterator[tuple[str, int]]:
    for name in code.co_names:
        value = function.__globals__.get(name, vars(builtins).get(name))
        if id(value) in _REPLACEMENTS:
            yield name, id(value)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _replaced_names(constant, function)


@lru_cache(maxsize=4096)
def _rewritten(code: CodeType, file: str, names: frozenset[tuple[str, int]]) -> CodeType:
    """With a constant loaded in place of each such global. Every instruction keeps its offset, and so its line.

    `file` is a part of the cache's key, since code objects of two files can be equal.
    """
    constants = [_rewritten(each, file, names) if isinstance(each, CodeType) else each for each in code.co_consts]
    values, raw = dict(names), bytearray(code.co_code)
    instructions = instructions_of(code)
    calls = {_start(each) for each in instructions if each.opname.startswith("CALL")}
    start = 0
    for each, following in pairwise(instructions):
        if each.opname == "LOAD_GLOBAL" and each.argval in values:
            takes_attribute = following.opname in ("LOAD_ATTR", "LOAD_METHOD")
            is_called = _start(each) in calls and _pushes_null(each) and not takes_attribute
            if takes_attribute if values[each.argval] in _MODULES else is_called:
                load = _load_constant(len(constants), with_null=_pushes_null(each))
                constants.append(_REPLACEMENTS[values[each.argval]])
                raw[start : following.offset] = load + _encoded("NOP") * ((following.offset - start - len(load)) // 2)
        if each.opname != "EXTENDED_ARG":
            start = following.offset
    return code.replace(co_code=bytes(raw), co_consts=tuple(constants))


def _start(instruction: dis.Instruction) -> object:
    return instruction.positions and (instruction.positions.lineno, instruction.positions.col_offset)


def _pushes_null(load: dis.Instruction) -> bool:
    """As the load of a function that is about to be called does."""
    return bool((load.arg or 0) & 1)


def _encoded(opname: str, argument: int = 0) -> bytes:
    prefix = _encoded("EXTENDED_ARG", argument >> 8) if argument > 0xFF else b""
    return prefix + bytes([dis.opmap[opname], argument & 0xFF])


def _load_constant(index: int, *, with_null: bool) -> bytes:
    load, null = _encoded("LOAD_CONST", index), _encoded("PUSH_NULL") * with_null
    return load + null if sys.version_info >= (3, 13) else null + load
