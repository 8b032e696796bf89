"""The moves that graphs are made of. Each takes a Builder and adds a few nodes that mostly fit."""

from . import control, indexing, layout, maths, sequences, sizes, windows
from .registry import MOVES, make_move

__all__ = ["MOVES", "control", "indexing", "layout", "make_move", "maths", "sequences", "sizes", "windows"]
