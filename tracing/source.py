"""Finds the user's own line behind a call."""

from __future__ import annotations

import dis
import linecache
import sys
import traceback
from collections.abc import Sequence
from functools import lru_cache
from types import CodeType, FrameType

from ..checks import Location
from ..graph.ir import Node, Operation

_PACKAGE = __name__.partition(".")[0]
# By layer, since a clone's examples and tests may be imported under the package's name too.
_LAYERS = ("abstract", "checks", "primitives", "kernels", "eager", "ops", "graph", "tracing")
_OWN_MODULES = tuple(f"{_PACKAGE}.{layer}" for layer in _LAYERS)
_LIBRARY_MODULES = (*_OWN_MODULES, "attr._")
_OWN_FRAMES = 4  # at least, between a call and the making of its node; looking at a frame is costly
_UNPACK_SEQUENCE = dis.opmap["UNPACK_SEQUENCE"]


class TracedNode(Node):
    """Remembers the instruction that made it, and works out the line only if a report needs it."""

    __slots__ = ("_code", "_offset")

    def __init__(self, operation: Operation, inputs: Sequence[str], outputs: Sequence[str], name: str) -> None:
        self.operation, self.inputs, self.outputs, self._name = operation, inputs, outputs, name
        frame = sys._getframe(_OWN_FRAMES)
        while _is_library(frame.f_globals.get("__name__")):
            frame = frame.f_back  # type: ignore[assignment]
        self._code, self._offset = frame.f_code, frame.f_lasti

    @property
    def location(self) -> Location | None:
        lines = (line for start, end, line in self._code.co_lines() if start <= self._offset < end)
        return _location(self._code, next(lines, None) or self._code.co_firstlineno)


@lru_cache(maxsize=1024)
def _is_library(module: str | None) -> bool:
    return module is not None and module.startswith(_LIBRARY_MODULES)


def location_of(error: BaseException) -> Location | None:
    """The user's line that `error` passed through first."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if not _is_library(frame.f_globals.get("__name__")):
            return _location(frame.f_code, line)
    return None


def was_caught_by_the_user(error: BaseException) -> bool:
    """A traceback starts at the frame in which its error stopped."""
    start = error.__traceback__
    return start is not None and not _is_library(start.tb_frame.f_globals.get("__name__"))


def _location(code: CodeType, line: int) -> Location:
    return Location(code.co_filename, line, linecache.getline(code.co_filename, line).strip())


def unpacking_count(frame: FrameType) -> int | None:
    """The number of targets, if `frame` is in the middle of an assignment such as `a, b, c = value`."""
    instruction = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
    return instruction[1] if instruction[0] == _UNPACK_SEQUENCE else None
