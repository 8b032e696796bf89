"""Names the nodes of a trace after the layer that makes them, as in `layer2.0.conv1`."""

from __future__ import annotations

from collections.abc import Mapping
from contextvars import ContextVar
from functools import cached_property
from typing import Any, Protocol

import attrs

from ..checks import CheckError
from ..primitives.core.primitive import current_interpreter


class _Tree(Protocol):
    def name_cells(self) -> Mapping[str, Any]: ...


class Running:
    """The nodes and the errors that come from the block have the cell's path. An eager call seldom needs that."""

    def __init__(self, cell: _Tree) -> None:
        self.cell, self.caller = cell, _running.get()
        self._tracer: Any = current_interpreter.get()
        self._outer: str | None = getattr(self._tracer, "node_name", None)
        # What `primcheck.named` had set when the outermost cell was called.
        self.prefix: str = (self._outer or "") if self.caller is None else self.caller.prefix

    @cached_property
    def path(self) -> str:
        return "" if self.caller is None else _path_of(self.cell, self.caller)

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.prefix, self.path)))

    def __enter__(self) -> None:
        if self._outer is not None:
            self._tracer.node_name = self.name
        self._token = _running.set(self)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        _running.reset(self._token)
        if self._outer is not None:
            self._tracer.node_name = self._outer
        if isinstance(error, CheckError) and self.name and not any(each.node for each in error.diagnostics):
            error.diagnostics = tuple(attrs.evolve(each, node=self.name) for each in error.diagnostics)
            error.add_note(f"in the layer {self.name}")


_running: ContextVar[Running | None] = ContextVar("primcheck.running_cell", default=None)


def joined(*names: str) -> str:
    return ".".join(filter(None, names))


def is_outermost() -> bool:
    return _running.get() is None


def _path_of(cell: _Tree, call: Running) -> str:
    """Its place in the nearest running cell that holds it. A cell that none holds goes by its class."""
    holder: Running | None = call
    while holder is not None:
        pending, seen = [(holder.path, holder.cell)], set()
        for path, parent in pending:  # breadth first, since most calls are of a cell's own children
            for name, child in parent.name_cells().items():
                if child is cell:
                    return joined(path, name)
                if id(child) not in seen:
                    seen.add(id(child))
                    pending.append((joined(path, name), child))
        holder = holder.caller
    return joined(call.path, type(cell).__name__)
