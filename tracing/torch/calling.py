"""Calls a PyTorch module or function on traced tensors."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np
import torch

from ...eager.proxy import replaced
from ...primitives.core.primitive import current_interpreter
from ..recorder import Recorder
from ..sizes import Number
from ..tensor import TracedTensor
from . import strides
from .compiled import as_python
from .kinds import type_of
from .layers import following_modules, keeping_settings
from .mode import Mode
from .paths import Paths
from .proxies import Crossing, proxy_of
from .sharing import require_unchanged


class _SymbolicInt(int, torch.SymInt):  # type: ignore[misc]
    """PyTorch's parser of arguments lets such an object through, and does not ask for its value."""


class _SymbolicFloat(float, torch.SymFloat):  # type: ignore[misc]
    pass


class _SymbolicNumpyFloat(np.float64, torch.SymFloat):  # type: ignore[misc]
    pass


_SYMBOLIC: dict[type, type] = {int: _SymbolicInt, float: _SymbolicFloat, np.float64: _SymbolicNumpyFloat}
_SYMBOLIC_NAMES = frozenset({"SymInt", "SymFloat"})


def _apparent_class(kind: type, asking: FrameType) -> type:
    """Code that tests for `SymInt` goes the way that it does in an ordinary call."""
    return _SYMBOLIC.get(kind, kind) if _SYMBOLIC_NAMES.isdisjoint(asking.f_code.co_names) else kind


def described(tree: Any) -> Any:
    """With its shape and dtype in place of each example tensor."""
    return replaced(tree, torch.Tensor, type_of)


def call_with_proxies(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    recorder = current_interpreter.get()
    assert isinstance(recorder, Recorder)
    recorder.numbers.apparent_class = _apparent_class
    paths = Paths()
    crossing = Crossing(recorder, paths.of_weight)
    args, keywords = replaced((args, keywords), TracedTensor, _input)
    with keeping_settings(), as_python(), following_modules(recorder, paths, crossing), Mode(recorder, crossing):
        result = function(*args, **keywords)
        result = list(result) if isinstance(result, Iterator) else result
    require_unchanged(recorder)
    return _outputs(result, crossing, set())


def _input(x: TracedTensor) -> torch.Tensor:
    strides.note_input(x)
    return proxy_of(x)


def _outputs(result: Any, crossing: Crossing, seen: set[int]) -> Any:
    """An object such as a cache counts as the dict of those of its attributes that hold tensors."""
    if isinstance(result, torch.Tensor):
        return crossing.traced(result)
    if isinstance(result, str | torch.dtype | torch.device):
        return None
    if isinstance(result, dict):
        return {key: _outputs(item, crossing, seen) for key, item in result.items()}
    if isinstance(result, tuple | list):
        names = getattr(result, "_fields", None) or getattr(result, "__match_args__", None)
        items = [_outputs(item, crossing, seen) for item in result]
        return dict(zip(names, items, strict=True)) if names else items
    if dataclasses.is_dataclass(result):
        fields = {each.name: getattr(result, each.name) for each in dataclasses.fields(result)}
        return {
            name: x if isinstance(x, Number | int | float) else _held(x, crossing, seen) for name, x in fields.items()
        }
    return _held(result, crossing, seen) if hasattr(result, "__dict__") and not callable(result) else result


def _held(value: Any, crossing: Crossing, seen: set[int]) -> Any:
    if isinstance(value, torch.Tensor):
        return crossing.traced(value)
    if callable(value) or id(value) in seen:
        return None
    if isinstance(value, tuple | list):
        return [_held(item, crossing, seen | {id(value)}) for item in value]
    held = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return {key: _held(item, crossing, seen | {id(value)}) for key, item in held.items()}
