"""How an axis is made of others. `seq * batch` and `batch * seq` are one size, but they split differently."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from ..abstract import Dim, product, total

_MAX_PARTS = 1024


class Joined(NamedTuple):
    """Axes that were concatenated."""

    parts: tuple[Layout, ...]


Factor: TypeAlias = "Dim | Joined"
Layout: TypeAlias = "tuple[Factor, ...]"  # the axes that were merged into one, the outermost first


def size_of(factor: Factor) -> Dim:
    return total(map(length, factor.parts)) if isinstance(factor, Joined) else factor


def length(layout: Layout) -> Dim:
    return product(map(size_of, layout))


def merged(factors: Iterable[Factor]) -> Layout:
    """The layout of these factors, with neighbouring constants made one."""
    layout: list[Factor] = []
    for factor in factors:
        if isinstance(factor, int) and layout and isinstance(layout[-1], int):
            layout[-1] *= factor
        elif factor != 1:
            layout.append(factor)
    return tuple(layout)


def joined(parts: Sequence[Layout]) -> Layout:
    if len(set(parts)) == 1:
        return merged((len(parts), *parts[0]))
    flat: list[Layout] = []
    for part in parts:
        flat += part[0].parts if len(part) == 1 and isinstance(part[0], Joined) else [part]
    return (Joined(tuple(flat)),)


def boundaries(layout: Layout) -> list[Dim]:
    """The positions inside the axis at which one of its concatenated or repeated parts ends."""
    if not layout:
        return []
    first, inner = layout[0], length(layout[1:])
    if isinstance(first, Joined):
        return [total(map(length, first.parts[:count])) * inner for count in range(1, len(first.parts))]
    return [count * inner for count in range(1, first)] if isinstance(first, int) and first <= _MAX_PARTS else []
