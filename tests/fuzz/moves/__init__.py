"""The moves that graphs are made of. Each takes a Builder and adds a few nodes that mostly fit."""

from . import (  # noqa: F401 - importing them registers their moves
    attention,
    boundaries,
    classical,
    control,
    detection,
    functions,
    indexing,
    layout,
    losses,
    maths,
    sequences,
    signals,
    sizes,
    vendor,
    windows,
)
from .registry import MOVES, make_move

__all__ = ["MOVES", "make_move"]
