"""What stands for a name that has no rule.

A model may import it, derive from it, and build it, as it does an optimiser or a dataset. Computing with it is the
error that leaves a verdict undecided.
"""

from __future__ import annotations

from typing import Any, NoReturn

from ...eager import TensorMethods
from ...eager.proxy import Proxy
from ...graph.pytree import leaves
from ...nn import Cell
from ...ops.narrowing import no_rule
from ...primitives.core.primitive import current_interpreter

_USES = (
    "bool len iter index int float neg getitem setitem contains array eq ne lt le gt ge enter exit "
    "add radd sub rsub mul rmul truediv rtruediv floordiv rfloordiv mod rmod pow rpow matmul rmatmul"
)


class UnmodelledClass(type):
    """Lets a class have constants, as an enumeration does."""

    def __getattr__(cls, name: str) -> Unmodelled:
        if name.startswith("_") or "_public_name" not in vars(cls):
            raise AttributeError(f"{cls.__name__} has no attribute {name!r}")
        return value_named(f"{vars(cls)['_public_name']}.{name}")


class Unmodelled(metaclass=UnmodelledClass):
    _public_name: str

    def __init__(self, *args: object, **keywords: object) -> None:
        pass

    def refuse(self, *args: object, **keywords: object) -> NoReturn:
        raise no_rule(f"`{self._public_name}`")

    def __call__(self, *args: object, **keywords: object) -> Any:
        """A call that is given a tensor or a cell may change it, so it cannot be passed over."""
        given = (leaf for _, leaf in leaves([args, list(keywords.values())], ""))
        if current_interpreter.get() or any(isinstance(each, Proxy | TensorMethods | Cell) for each in given):
            self.refuse()
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"{self._public_name} has no attribute {name!r}")
        return self

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"<{self._public_name}, which has no rule>"


for _use in _USES.split():
    setattr(Unmodelled, f"__{_use}__", Unmodelled.refuse)


def value_named(name: str) -> Unmodelled:
    value = Unmodelled()
    value._public_name = name
    return value


def class_named(name: str) -> type:
    return UnmodelledClass(name.rpartition(".")[2], (Unmodelled,), {"_public_name": name, "__module__": __name__})
