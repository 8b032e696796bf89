"""Finds the constants that were equal to a freed size at the export, or to a number that follows from one."""

from __future__ import annotations

from collections.abc import Iterable
from math import isclose

from ..abstract import Dim
from ..graph import Node
from .draft import SHAPE_READERS, Draft

SCALING = frozenset({"Mul", "Div", "Mod"})
ORDINARY_WINDOW = 2
_MAX_ELEMENTS = 4


def varying_sizes(draft: Draft, dims: Iterable[Dim]) -> dict[Dim, int]:
    """Those that hold a freed size other than the batch, with their exported values."""
    sizes = draft.sizes
    return {dim: sizes.value(dim) for dim in dims if sizes.varies_otherwise(dim) and sizes.has_value(dim)}


def is_among(number: float, sizes: Iterable[float]) -> bool:
    """Whether it is one of `sizes` or the inverse of one, with either sign."""
    return any(isclose(abs(number), each, rel_tol=1e-4) for size in sizes if size > 1 for each in (size, 1 / size))


def small_constants(draft: Draft, node: Node) -> list[tuple[str, float]]:
    """The elements of the node's operands that are constants of a few numbers, each with the operand's name."""
    values = ((name, draft.tensor(name).value) for name in filter(None, node.inputs))
    return [
        (name, float(number))
        for name, value in values
        if value is not None and value.size <= _MAX_ELEMENTS and value.dtype.kind in "iufV"
        for number in value.ravel()
    ]


def scalar_among(draft: Draft, node: Node, sizes: Iterable[float]) -> str | None:
    wanted = list(sizes)
    return next((name for name, number in small_constants(draft, node) if is_among(number, wanted)), None)


def ancestors(draft: Draft, name: str, limit: int | None = None) -> list[Node]:
    """The nodes whose results' elements reach a value, the nearest first."""
    names = [name]
    nodes: dict[Node, None] = {}
    for each in names:  # grows as it goes
        node = draft.producer(each)
        if node is not None and node not in nodes and len(nodes) != limit and not draft.is_constant(each):
            nodes[node] = None
            names += () if node.operation.name in SHAPE_READERS else node.reads
    return list(nodes)
