"""Names each node after the module that is running, and each weight after its place in the model."""

from __future__ import annotations

from itertools import chain
from typing import Any

import torch

from ...primitives.core.primitive import current_interpreter
from ..recorder import Recorder


class Paths:
    """Its `enter` and `leave` are hooks for all modules, so they pass over the calls of other threads."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._names: dict[int, str] = {}  # of modules and tensors
        self._known: list[torch.nn.Module] = []  # kept, so that their ids stay their own
        self._outer: list[str] = []

    def enter(self, module: torch.nn.Module, args: Any) -> None:
        if current_interpreter.get() is self._recorder:
            outer = self._recorder.node_name
            if id(module) not in self._names:  # the first is the model, and any other goes by its class
                self._learn(module, _joined(outer, type(module).__name__) if self._known else outer)
            self._outer.append(outer)
            self._recorder.node_name = self._names[id(module)]

    def leave(self, module: torch.nn.Module, args: Any, result: Any) -> None:
        if current_interpreter.get() is self._recorder and self._outer:
            self._recorder.node_name = self._outer.pop()

    def of_weight(self, tensor: torch.Tensor) -> str:
        return self._names.get(id(tensor), "weight")

    def _learn(self, root: torch.nn.Module, prefix: str) -> None:
        for path, module in root.named_modules(prefix=prefix):
            self._known.append(module)
            self._names.setdefault(id(module), path)
            for name, tensor in chain(module._parameters.items(), module._buffers.items()):
                self._names.setdefault(id(tensor), _joined(path, name))


def _joined(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name
