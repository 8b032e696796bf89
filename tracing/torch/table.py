"""Which of our functions stands for each of PyTorch's.

An entry takes and gives traced tensors, and has the parameters of the function that it stands for. PyTorch has already
checked their types. It gets our dtypes for PyTorch's, `dim` and `keepdim` for their other spellings, and no `device`,
`generator` or the like. A function that PyTorch writes in Python needs no entry: its body is traced.
"""

from __future__ import annotations

import types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import torch

from .strides import Layout

F = TypeVar("F", bound=Callable[..., Any])

_OWNERS: dict[str, Any] = {
    "torch": torch,
    "Tensor": torch.Tensor,
    "F": torch.nn.functional,
    "nn": torch._C._nn,  # what the Python functions of `F` call
    "linalg": torch.linalg,
    "special": torch.special,
    "fft": torch.fft,
}


class Entry(NamedTuple):
    name: str
    function: Callable[..., Any]
    layout: Layout
    spelling: str  # what findings call it; if empty, they name the primitive
    is_in_place: bool = False  # whether the result is written to the first argument

    @property
    def gives_tensors(self) -> bool:
        return self.layout is not Layout.NONE


ENTRIES: dict[object, Entry] = {}


def stands_for(*names: str, layout: Layout = Layout.UNKNOWN) -> Callable[[F], F]:
    """Enter the decorated function, whose results have this layout in memory.

    `"add"` is `torch.add` and `Tensor.add`. A prefix picks one owner, as in `"Tensor.view"`, `"F.linear"` or
    `"nn.gelu"`. The in-place form, `add_`, is entered too, unless it has an entry of its own. A name that the installed
    PyTorch lacks is passed over.
    """

    def enter(function: F) -> F:
        shorts = [name.rpartition(".")[2] for name in names]
        plain = next((short for short in shorts if not short.startswith("_")), "")
        for name, short in zip(names, shorts, strict=True):
            spelling = plain if short.startswith("_") else short
            for found in resolved(name):
                ENTRIES[found] = Entry(short, function, layout, spelling)
            for found in resolved(f"{name}_"):
                ENTRIES.setdefault(found, Entry(f"{short}_", function, layout, spelling, is_in_place=True))
        return function

    return enter


def writes_as(name: str, *others: str) -> None:
    """Enter other names for the in-place form of an entry, as `"Tensor.__ior__"` for `"Tensor.bitwise_or"`."""
    entry = ENTRIES[next(resolved(name))]
    for other in others:
        ENTRIES.update(dict.fromkeys(resolved(other), entry._replace(is_in_place=True)))


def resolved(name: str) -> Iterator[object]:
    """What a `TorchFunctionMode` is handed for a call of this name. For a property, that is its getter."""
    prefix, _, short = name.rpartition(".")
    for owner in (_OWNERS[prefix],) if prefix else (torch, torch.Tensor):
        found = getattr(owner, short, None)
        if isinstance(found, types.GetSetDescriptorType | property):
            yield found.__get__
        elif callable(found):
            yield found
