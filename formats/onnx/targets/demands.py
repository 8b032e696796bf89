"""Nodes that compute nothing. What a runtime needs of one becomes a condition or a finding in the usual way."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from ....abstract import Abstract
from ....checks import CheckAndConvert
from ....graph import Node, Operation
from ....graph.ir import Rule
from ....primitives.array.layout import Identity

Statement: TypeAlias = Callable[[CheckAndConvert, Sequence[Abstract | None]], None]


class Demand(Node):
    """Reports name it as `op`, and by `value`."""

    __slots__ = ("_value",)

    def __init__(self, op: str, value: str, inputs: Sequence[str], state: Statement, name: str = "") -> None:
        super().__init__(Operation(op, Identity(), in_runtime=partial(_stating, inputs, state)), inputs, [""], name)
        self._value = value

    @property
    def value(self) -> str:
        return self._value


def _stating(
    names: Sequence[str], state: Statement, check: CheckAndConvert, inputs: Sequence[Abstract | None], specified: Rule
) -> Sequence[Abstract]:
    check.operands = list(zip(names, inputs, strict=True))
    state(check, inputs)
    return ()
