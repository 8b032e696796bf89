"""The exceptions that users catch."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .codes import CODES
from .diagnostics import Diagnostic


class CheckError(Exception):
    """A call was refused. `diagnostics` says why."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("\n".join(map(str, self.diagnostics)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.diagnostics,)


class CheckTypeError(CheckError, TypeError):
    """A dtype, or the kind or number of arguments, is wrong."""


class CheckValueError(CheckError, ValueError):
    """A shape, an attribute or a value is wrong."""


class CheckIndexError(CheckValueError, IndexError):
    """An axis or an index is out of range. Like NumPy's AxisError, it is a ValueError too."""


class NoKernelError(CheckError, NotImplementedError):
    """Nothing is registered that can run a primitive."""


class NoRuleError(CheckError, NotImplementedError):
    """Code uses a name, or a form of a call, that primcheck has no rule for. That is no fault of the code."""


class LoadError(Exception):
    """A file cannot be read as a model. The message is one line, with the cause and the remedy."""


_CLASSES: dict[type[Exception], type[CheckError]] = {
    TypeError: CheckTypeError,
    ValueError: CheckValueError,
    IndexError: CheckIndexError,
    NotImplementedError: NoKernelError,
}


def error_from(diagnostics: Iterable[Diagnostic]) -> CheckError:
    """The exception for diagnostics of which at least one is an error."""
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.is_error]
    return _CLASSES[CODES[errors[0].code].raises](errors)


def make_error(code: str, message: str, help: str | None = None) -> CheckError:
    """The exception for a fault found outside a rule: in an attribute, an argument or a kernel."""
    return error_from([Diagnostic(code, message, help=help)])
