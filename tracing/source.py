"""Finds the user's own line behind a call."""

from __future__ import annotations

import linecache
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType, TracebackType
from typing import Any

from ..checks import Location, Span
from ..checks.diagnostics import PACKAGE_FOLDERS
from ..graph.ir import Node, Operation
from .bytecode import has_identity_test, is_only_shown, is_raise, leads_to_raise, may_catch

_PACKAGE = __name__.partition(".")[0]
# By layer, since a clone's examples and tests may be imported under the package's name too.
_LAYERS = ("abstract", "checks", "primitives", "kernels", "eager", "ops", "nn", "mint", "graph", "tracing")
_OWN_MODULES = (*(f"{_PACKAGE}.{layer}" for layer in _LAYERS), "attr._")
_LIBRARY_MODULES = ("einops.", "numpy.", "torch.")  # a finding names the line that called them
FOREIGN = sys.stdlib_module_names | {"numpy", "torch"}
_API_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "api", "")
_CLI_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "cli", "")
_OWN_FRAMES = 4  # at least, between a call and the making of its node; looking at a frame is costly
_REPORTERS = ("logging", "warnings", "traceback", "pprint", "reprlib", "pdb", "_pytest")  # they only show a text
_GO_BETWEENS = ("abc", "typing")  # through which `isinstance` asks for a class


class TracedNode(Node):
    """Remembers the instruction that made it, and works out the line only if a report needs it."""

    __slots__ = ("_code", "_offset")

    def __init__(self, operation: Operation, inputs: Sequence[str], outputs: Sequence[str], name: str) -> None:
        self.operation, self.inputs, self.outputs, self._name = operation, inputs, outputs, name
        frame = sys._getframe(_OWN_FRAMES)
        while is_library(frame.f_globals.get("__name__")):
            frame = frame.f_back  # type: ignore[assignment]
        self._code, self._offset = frame.f_code, frame.f_lasti

    @property
    def instruction(self) -> tuple[int, int]:
        """Equal for the nodes that one expression has made, and much cheaper than their location."""
        return id(self._code), self._offset

    @property
    def location(self) -> Location | None:
        if self._code.co_filename.startswith(_API_FOLDER):  # the subject is one of our layers, so no line is the user's
            return None
        return _location(self._code, self._offset)

    def __reduce__(self) -> tuple[object, ...]:
        return Node, (self.operation, self.inputs, self.outputs, self.name, self.location)


@lru_cache(maxsize=1024)
def is_library(module: str | None) -> bool:
    return is_own(module) or (module is not None and f"{module}.".startswith(_LIBRARY_MODULES))


def is_model_code(module: object) -> bool:
    """Whether a model may consist of that module's code. PyTorch's layers are model code like any other."""
    if not isinstance(module, str) or module.startswith("torch.nn.modules."):
        return True
    return not (module.partition(".")[0] in FOREIGN or is_library(module))


@lru_cache(maxsize=4096)
def is_installed(module: str | None) -> bool:
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    return isinstance(file, str) and not PACKAGE_FOLDERS.isdisjoint(file.split(os.sep))


@lru_cache(maxsize=1024)
def is_own(module: str | None) -> bool:
    """Whether its code knows what traced values are."""
    return module is not None and module.startswith(_OWN_MODULES)


def location_of(error: BaseException) -> Location | None:
    """The user's line that `error` passed through first."""
    for step in reversed(list(_steps(error))):
        if not is_library(step.tb_frame.f_globals.get("__name__")):
            return _location(step.tb_frame.f_code, step.tb_lasti)
    return None


def location_of_failure(error: BaseException) -> Location | None:
    """Where the user's own code failed to compile or to run."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno and os.path.isfile(error.filename):
        column = max(error.offset or 1, 1)
        return Location(
            error.filename, error.lineno, (error.text or "").strip(), Span(column, error.lineno, column + 1)
        )
    for step in reversed(list(_steps(error))):
        if is_the_users(step.tb_frame):
            return _location(step.tb_frame.f_code, step.tb_lasti)
    return None


def is_the_users(frame: FrameType) -> bool:
    """Whether it runs a file that is neither ours, nor Python's, nor installed."""
    module, file = frame.f_globals.get("__name__"), frame.f_code.co_filename
    if is_library(module) or is_installed(module) or file.startswith(("<", _API_FOLDER, _CLI_FOLDER)):
        return False
    return not _is_pythons(frame)


def was_caught_by_the_user(error: BaseException) -> bool:
    """A traceback starts at the frame in which its error stopped."""
    start = error.__traceback__
    return start is not None and not is_library(start.tb_frame.f_globals.get("__name__"))


def _location(code: CodeType, offset: int) -> Location:
    """That of the instruction at this offset."""
    file = code.co_filename
    first, last, start, end = next(islice(code.co_positions(), max(offset, 0) // 2, None))
    line, span = first or code.co_firstlineno, None
    if last and start is not None and end is not None:
        span = Span(_column(file, line, start), last, _column(file, last, end))
    return Location(file, line, linecache.getline(file, line).strip(), span)


def _column(file: str, line: int, offset: int) -> int:
    """Python counts a line's UTF-8 bytes."""
    return len(linecache.getline(file, line).encode(errors="replace")[:offset].decode(errors="replace")) + 1


def call_traced(function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """Its frame marks where the traced code begins."""
    return function(*args, **keywords)


def is_in_try_block() -> bool:
    """Whether the traced code may catch an error of the call that is being made."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and (code := frame.f_code) is not call_traced.__code__:
        if (
            code.co_exceptiontable
            and not is_library(frame.f_globals.get("__name__"))
            and may_catch(code, frame.f_lasti)
        ):
            return True
        frame = frame.f_back
    return False


def _users_frame() -> FrameType:
    frame = sys._getframe(1)
    while is_library(frame.f_globals.get("__name__")) and frame.f_back is not None:
        frame = frame.f_back
    return frame


def compares_identities() -> bool:
    """Whether the function that is making the call may ask if its result is the same object as another."""
    return has_identity_test(_users_frame().f_code)


def is_wording_an_error() -> bool:
    """Whether the traced code is on its way to a `raise` that nothing will catch."""
    frame = _users_frame()
    return leads_to_raise(frame.f_code, frame.f_lasti) and not is_in_try_block()


def asking_frame(frame: FrameType) -> FrameType:
    """That of the code which has called `isinstance`, or read an attribute."""
    while frame.f_globals.get("__name__") in _GO_BETWEENS and frame.f_back is not None:
        frame = frame.f_back
    return frame


def asking_module(frame: FrameType) -> str | None:
    return asking_frame(frame).f_globals.get("__name__")


def reads_its_text(frame: FrameType) -> bool:
    """Whether the code that is turning a value into text may act on that text, as on a key, rather than show it."""
    module = frame.f_globals.get("__name__")
    if is_library(module) or str(module).partition(".")[0] in _REPORTERS:
        return False
    return not is_only_shown(frame)


def _steps(error: BaseException) -> Iterator[TracebackType]:
    step = error.__traceback__
    while step is not None:
        yield step
        step = step.tb_next


def is_deliberate(error: BaseException) -> bool:
    """Whether an `assert` or a `raise` made it. What a trace itself can cause, such as a TypeError, does not count."""
    *_, last = _steps(error)
    is_about_kinds = isinstance(error, TypeError | AttributeError | ImportError)
    return is_raise(last.tb_frame.f_code, last.tb_lasti) and not is_about_kinds


def is_from_a_library(error: BaseException) -> bool:
    *_, last = _steps(error)
    return is_library(last.tb_frame.f_globals.get("__name__"))


def refused_by_python(error: BaseException, kind: type) -> Location | None:
    """The line that called the standard library, if that raised `error` while it held a value of this class."""
    steps = list(_steps(error))
    if not _is_pythons(steps[-1].tb_frame):
        return None
    if not any(issubclass(type(each), kind) for each in steps[-1].tb_frame.f_locals.values()):
        return None
    for step in reversed(steps):
        if not _is_pythons(step.tb_frame) and not is_library(step.tb_frame.f_globals.get("__name__")):
            return _location(step.tb_frame.f_code, step.tb_lasti)
    return None


def _is_pythons(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in sys.stdlib_module_names


def interrupts_a_raise(error: BaseException) -> Location | None:
    """The line, if `error` came while the user's code was only wording an error that nothing would catch."""
    steps = [step for step in _steps(error) if not is_library(step.tb_frame.f_globals.get("__name__"))]
    if not steps or any(may_catch(step.tb_frame.f_code, step.tb_lasti) for step in steps):
        return None
    raising = next((step for step in steps if leads_to_raise(step.tb_frame.f_code, step.tb_lasti)), None)
    return raising and _location(raising.tb_frame.f_code, raising.tb_lasti)
