"""Names the nodes of a trace after the layer that makes them, as in `layer2.0.conv1`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Protocol

import attrs

from ..checks import CheckError
from ..primitives.core.primitive import current_interpreter


class _Tree(Protocol):
    def name_cells(self) -> Mapping[str, Any]: ...


class _Call(NamedTuple):
    cell: _Tree
    path: str
    caller: _Call | None
    prefix: str  # what `primcheck.named` had set when the outermost cell was called


_running: ContextVar[_Call | None] = ContextVar("primcheck.running_cell", default=None)


def joined(*names: str) -> str:
    return ".".join(filter(None, names))


def is_outermost() -> bool:
    return _running.get() is None


def _path_of(cell: _Tree, call: _Call) -> str:
    """Its place in the nearest running cell that holds it. A cell that none holds goes by its class."""
    holder: _Call | None = call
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


@contextmanager
def running(cell: _Tree) -> Iterator[None]:
    """The nodes and the errors that come from the block have the cell's path."""
    tracer: Any = current_interpreter.get()
    caller, outer = _running.get(), getattr(tracer, "node_name", None)
    call = (
        _Call(cell, "", None, outer or "")
        if caller is None
        else _Call(cell, _path_of(cell, caller), caller, caller.prefix)
    )
    name = "/".join(filter(None, (call.prefix, call.path)))
    token = _running.set(call)
    if outer is not None:
        tracer.node_name = name
    try:
        yield
    except CheckError as error:
        if name and not any(each.node for each in error.diagnostics):
            error.diagnostics = tuple(attrs.evolve(each, node=name) for each in error.diagnostics)
            error.add_note(f"in the layer {name}")
        raise
    finally:
        _running.reset(token)
        if outer is not None:
            tracer.node_name = outer
