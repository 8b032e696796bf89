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


@contextmanager
def following_modules(recorder: Recorder, paths: Paths, crossing: Crossing) -> Iterator[None]:
    """A hook could not take the place of a call."""
    original = torch.nn.Module._call_impl

    def call(module: torch.nn.Module, /, *args: Any, **keywords: Any) -> Any:
        if current_interpreter.get() is not recorder:  # it is another thread's
            return original(module, *args, **keywords)
        outer, recorder.node_name = recorder.node_name, paths.of_module(module, recorder.node_name)
        try:
            if recorder.layer_calls is None:
                return original(module, *args, **keywords)
            layer = _ModuleCall(partial(original, module, *args, **keywords), (module, args, keywords), crossing)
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

    def call(self) -> Any:
        return self._body()

    def taken_apart(self, result: Any) -> Result | None:
        items = result if type(result) is tuple else (result,)
        if not all(each is None or type(each) is Proxy for each in items):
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
