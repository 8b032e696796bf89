"""MindSpore's `Cell`, and primcheck's layers as subclasses of it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NoReturn, Self

from ... import nn
from ...eager import TensorMethods
from ...ops.narrowing import no_rule
from ...primitives import Primitive
from .names import NAMES
from .operators import operator_of
from .tensor import call, compute, for_caller, outward
from .unmodelled import UnmodelledClass

# These bear only on compiling, on gradients, or on how the work is spread over devices.
_WITHOUT_EFFECT = frozenset({
    "add_flags", "add_flags_recursive", "check_names", "init_parameters_data", "recompute", "set_boost",
    "set_broadcast_flag", "set_comm_fusion", "set_grad", "set_inputs", "set_jit_config", "update_cell_prefix",
})  # fmt: skip


class Cell(nn.Cell):
    """Its attributes and the arguments of its `construct` are proxies."""

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, nn.Cell):
            _adopt(value)
        elif isinstance(value, Primitive):  # a subclass of a layer may call it
            value = operator_of(value)
        super().__setattr__(name, outward(value) if isinstance(value, TensorMethods) else value)

    def __getattr__(self, name: str) -> Any:
        if name in _WITHOUT_EFFECT:
            return self._itself
        if name in NAMES["Cell"]:
            raise no_rule(f"`Cell.{name}`")
        raise AttributeError(f"'{type(self).__name__}' object has no attribute {name!r}")

    def _itself(self, *args: object, **keywords: object) -> Self:
        return self

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return for_caller(super().__call__(*outward(args), **outward(keywords)), args, keywords)

    @property
    def cls_name(self) -> str:
        return type(self).__name__

    def register_buffer(self, name: str, tensor: Any, persistent: bool = True) -> None:
        setattr(self, name, tensor)


def _adopt(cell: nn.Cell) -> None:
    """A model may call the layers that one of our layers has made for itself."""
    if not isinstance(cell, Cell) and type(cell).__module__.startswith(_LAYERS):
        kind: type = type(cell)
        cell.__class__ = layer(kind)
        for name, value in list(vars(cell).items()):
            setattr(cell, name, value)
        for child in cell.cells():
            _adopt(child)


_LAYERS = (f"{nn.__name__}.", f"{nn.__name__.removesuffix('nn')}mint.")


def _method(kind: type, name: str) -> Callable[..., Any]:
    function = getattr(kind, name)

    @functools.wraps(function, updated=())
    def method(self: Cell, *args: Any, **keywords: Any) -> Any:
        return (call if name == "__init__" else compute)(kind.__name__, function, self, *args, **keywords)

    return method


@functools.cache
def layer(kind: type) -> type:
    """The class that a model sees for one of primcheck's layers."""
    if kind is nn.Cell:
        return Cell
    methods = {name: _method(kind, name) for name in ("__init__", "construct", "get_loss") if hasattr(kind, name)}
    if kind in (nn.SequentialCell, nn.CellList, nn.CellDict):  # they only pass values on
        methods = {}
    bases: list[type] = [base for base in kind.__bases__ if issubclass(base, nn.Cell)]
    return type(kind.__name__, (kind, *map(layer, bases)), {**methods, "__module__": __name__, "__doc__": kind.__doc__})


def unmodelled_layer(name: str) -> type:
    """It can be built and held by a model, which is checked as long as it is not called."""

    def build(self: Cell, *args: object, **keywords: object) -> None:
        pass

    def construct(self: Cell, *args: object, **keywords: object) -> NoReturn:
        raise no_rule(f"`{name}`")

    def attribute(self: Cell, key: str) -> Any:
        if key.startswith("_") or key in _WITHOUT_EFFECT:
            return Cell.__getattr__(self, key)
        raise no_rule(f"`{name}.{key}`")

    members = {"__init__": build, "construct": construct, "__getattr__": attribute, "__module__": __name__}
    return UnmodelledClass(name.rpartition(".")[2], (Cell,), members | {"_public_name": name})
