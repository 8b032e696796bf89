"""Stands between the code and each call of a module, to name its nodes and to let the tracer join its ways."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch

from ...primitives.core.primitive import current_interpreter
from ..layer_calls import Result
from ..recorder import Recorder
from ..tensor import TracedTensor
from . import strides
from .paths import Paths
from .proxies import Crossing, Proxy

# In inference these may run one fused kernel, whose result is contiguous. Under a mode they never do.
_FUSED = (torch.nn.MultiheadAttention, torch.nn.TransformerEncoderLayer)


def _may_be_fused(module: torch.nn.Module) -> bool:
    if module.training or not getattr(module, "self_attn", module).batch_first:
        return False
    with torch._C.DisableTorchFunction():
        return not torch.is_grad_enabled() or not any(each.requires_grad for each in module.parameters())


def settings() -> tuple[Any, bool]:
    """Those of the process that a model's code may change."""
    return torch.get_default_dtype(), torch.is_grad_enabled()


@contextmanager
def keeping_settings() -> Iterator[None]:
    dtype, has_gradients = settings()
    try:
        yield
    finally:
        torch.set_default_dtype(dtype)
        torch.set_grad_enabled(has_gradients)


@contextmanager
def following_modules(recorder: Recorder, paths: Paths, crossing: Crossing) -> Iterator[None]:
    """A hook could not take the place of a call."""
    original = torch.nn.Module._call_impl

    def body(module: torch.nn.Module, args: Any, keywords: Any) -> Any:
        result = original(module, *args, **keywords)
        if isinstance(module, _FUSED) and _may_be_fused(module):
            first = result[0] if isinstance(result, tuple) else result
            if isinstance(first, Proxy):
                strides.plain(first.tensor, first.tensor)
        return result

    def call(module: torch.nn.Module, /, *args: Any, **keywords: Any) -> Any:
        if current_interpreter.get() is not recorder:  # it is another thread's
            return original(module, *args, **keywords)
        outer, recorder.node_name = recorder.node_name, paths.of_module(module, recorder.node_name)
        try:
            if recorder.layer_calls is None:
                return body(module, args, keywords)
            layer = _ModuleCall(partial(body, module, args, keywords), (module, args, keywords), crossing)
            return recorder.layer_calls.through(recorder, layer)
        finally:
            recorder.node_name = outer

    torch.nn.Module._call_impl = call
    try:
        yield
    finally:
        torch.nn.Module._call_impl = original


class _ModuleCall:
    """The form of a result has the memory of each tensor in its place."""

    def __init__(self, body: Callable[[], Any], roots: Sequence[object], crossing: Crossing) -> None:
        self._body, self.roots, self._crossing = body, roots, crossing
        self._older = len(crossing.proxies)
        self._settings = settings()

    def call(self) -> Any:
        return self._body()

    def taken_apart(self, result: Any) -> Result | None:
        items = result if type(result) is tuple else (result,)
        if not all(each is None or (type(each) is Proxy and len(vars(each)) == 1) for each in items):
            return None  # an attribute that the code has set on a tensor would be lost
        if settings() != self._settings:
            return None
        alive = {id(made) for each in self._crossing.proxies[self._older :] if (made := each()) is not None}
        if alive != {id(each) for each in items if each is not None}:
            return None
        memories = tuple(None if each is None else strides.memory_of(each.tensor) for each in items)
        return Result([each.tensor for each in items if each is not None], (type(result) is tuple, memories))

    def put_together(self, result: Result) -> Any:
        form: Any = result.form
        tensors: Iterator[TracedTensor] = iter(result.tensors)
        is_tuple, memories = form
        items = [
            None if each is None else self._crossing.proxy(strides.noted(next(tensors), each)) for each in memories
        ]
        return tuple(items) if is_tuple else items[0]
