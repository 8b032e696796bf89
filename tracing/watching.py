"""Notes which traced tensors the user's variables hold after each statement.

A node's own line cannot tell that: `x = self.block(x)` makes no node, and one call may make many. So Python's trace
function follows the user's frames, and adds a `Sighting` to the graph. That is a node which reads and gives nothing.
Like any other it is kept once for the paths that share it, and lands in the branch of the path that made it.
"""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from types import FrameType
from typing import TYPE_CHECKING, Any

import numpy as np

from ..checks import Location
from ..eager.proxy import Proxy
from ..graph.inference.analysis import Analysis, analyse_in
from ..graph.inference.setting import Setting
from ..graph.ir import Graph, Node, Operation, Weight
from .arrays import TracedArray
from .source import is_library, is_the_users
from .statements import Function, Statement, Statements, Target
from .tensor import TracedTensor

if TYPE_CHECKING:
    from .recorder import Recorder

_NOTHING = Operation("Sighting", Weight.of(np.zeros(())))
_TRACE = "__primcheck_trace__"
_MAX_DEPTH, _MAX_ITEMS = 3, 256  # of the containers that are searched for tensors


class Sighting(Node):
    __slots__ = ("function", "values")

    def __init__(self, location: Location, function: range, values: Sequence[tuple[str, str]]) -> None:
        super().__init__(_NOTHING, (), (), "", location)
        self.function = function  # its lines
        self.values = values  # each as the source spells it, and as the graph does


class _Files:
    """The watched ones: the user's own, and the subject's file or package even if that is installed."""

    def __init__(self, subject: str) -> None:
        self._file = os.path.realpath(subject)
        self._package = None if subject.lower().endswith(".py") else subject.partition(".")[0]
        self.known: dict[str, Statements | None] = {}

    def add(self, frame: FrameType) -> Statements | None:
        file, module = frame.f_code.co_filename, frame.f_globals.get("__name__")
        is_named = os.path.realpath(file) == self._file or str(module).partition(".")[0] == self._package
        is_watched = is_the_users(frame) or (is_named and not is_library(module))
        self.known[file] = Statements(file) if is_watched else None
        return self.known[file]


_watched: ContextVar[_Files | None] = ContextVar("watched", default=None)


@contextmanager
def watching(subject: str) -> Iterator[None]:
    """Traces within the block have sightings. `subject` is the file or the module that the user named."""
    token = _watched.set(_Files(subject))
    try:
        yield
    finally:
        _watched.reset(token)


def keep_trace(error: BaseException, graph: Graph) -> None:
    """An exception of the user's own leaves no report, but the shapes up to it are the best clue to its cause."""
    if _watched.get() is not None:
        vars(error)[_TRACE] = analyse_in(Setting(graph))


def trace_before(error: BaseException | None) -> Analysis | None:
    return None if error is None else vars(error).get(_TRACE)


@contextmanager
def sightings_for(recorder: Recorder) -> Iterator[None]:
    """Around one run. It costs nothing outside `watching`."""
    if (files := _watched.get()) is None:
        yield
        return
    known = files.known

    def on_call(frame: FrameType, event: str, argument: object) -> Callable[..., Any] | None:
        code = frame.f_code
        statements = known[code.co_filename] if code.co_filename in known else files.add(frame)
        if statements is None or code.co_name.startswith("<"):  # a lambda or a comprehension has no statements
            return None
        if (function := statements.functions.get(code.co_firstlineno)) is None:
            return None
        if frame.f_trace is not None:  # a generator goes on
            return frame.f_trace
        follower = _Follower(recorder, statements, function)
        if not code.co_flags & inspect.CO_COROUTINE:
            follower.note(frame, function.line, _held(frame, function.parameters))
        return follower

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)


class _Follower:
    """The trace function of one frame. A statement is over when a line outside it starts, or the frame returns."""

    def __init__(self, recorder: Recorder, statements: Statements, function: Function) -> None:
        self._recorder, self._statements, self._function = recorder, statements, function
        self._running: Statement | None = None
        self._returning: Statement | None = None  # `with` and `finally` run further lines before the frame ends

    def __call__(self, frame: FrameType, event: str, argument: object) -> _Follower:
        running, line = self._running, frame.f_lineno
        if event == "exception":
            self._running = self._returning = None
        elif event == "return":
            self._finish(frame, None)
            self._running = None
            if self._returning is not None:
                self.note(frame, self._returning.line, _tensors("return", argument))
        elif event == "line":
            following = self._statements.by_line.get(line)
            is_next_round = running is not None and line in (running.loop_body or ())
            if following is not running or is_next_round:
                self._finish(frame, line)
            self._running = following
            if following is not None and following.returns:
                self._returning = following
        return self

    def _finish(self, frame: FrameType, next_line: int | None) -> None:
        if (statement := self._running) is None or not statement.targets:
            return
        body = statement.loop_body
        if body is None or statement.line in body or next_line in body:  # a loop that ends assigns nothing
            self.note(frame, statement.line, _held(frame, statement.targets))

    def note(self, frame: FrameType, line: int, tensors: Iterable[tuple[str, TracedTensor]]) -> None:
        if values := [(label, x.name) for label, x in tensors if x.type.recorder is self._recorder]:
            self._recorder.mark(Sighting(Location(frame.f_code.co_filename, line), self._function.lines, values))


def _held(frame: FrameType, targets: Iterable[Target]) -> Iterator[tuple[str, TracedTensor]]:
    variables = frame.f_locals
    for target in targets:
        value = variables.get(target.path[0])
        for name in target.path[1:]:
            value = inspect.getattr_static(value, name, None)  # a property might run any code
        if target.is_last_item:
            value = value[-1] if type(value) is list and value else None
        yield from _tensors(str(target), value)


def _tensors(label: str, value: Any, depth: int = 0) -> Iterator[tuple[str, TracedTensor]]:
    """No method of the user's classes is called, so that looking changes nothing."""
    kind = type(value)
    if kind is TracedTensor:
        yield label, value
    elif issubclass(kind, Proxy):
        yield from _tensors(label, vars(value).get("tensor"), depth)
    elif kind is TracedArray:
        yield from _tensors(label, value.tensor, depth)
    elif depth < _MAX_DEPTH and issubclass(kind, dict):
        for key, item in islice(dict.items(value), _MAX_ITEMS):
            if type(key) in (str, int):
                yield from _tensors(f"{label}[{key!r}]", item, depth + 1)
    elif depth < _MAX_DEPTH and issubclass(kind, tuple | list):
        items = list.__iter__(value) if issubclass(kind, list) else tuple.__iter__(value)
        for index, item in enumerate(islice(items, _MAX_ITEMS)):
            yield from _tensors(f"{label}[{index}]", item, depth + 1)
