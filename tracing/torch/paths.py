"""The place of each module and weight in the model, such as `layers.0.linear.weight`."""

from __future__ import annotations

from itertools import chain

import torch


class Paths:
    def __init__(self) -> None:
        self._names: dict[int, str] = {}  # of modules and tensors
        self._known: list[torch.nn.Module] = []  # kept, so that their ids stay their own

    def of_module(self, module: torch.nn.Module, outer: str) -> str:
        """The first that is called is the model. One that it does not hold goes by its class."""
        if id(module) not in self._names:
            self._learn(module, _joined(outer, type(module).__name__) if self._known else outer)
        return self._names[id(module)]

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
