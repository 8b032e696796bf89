"""The error that ends a run where the check cannot go on."""

from __future__ import annotations

from ..abstract import Expr, Predicate, SymbolKind
from ..checks import CheckError, CheckValueError, Diagnostic
from ..primitives.core.primitive import current_interpreter


class UndecidedError(CheckValueError):
    """Traced code needs to know something that depends on the sizes or on the data."""

    is_lost = False  # whether inference has lost it, as it does after a fault


def undecided(message: str, remedy: str, about: Expr | Predicate | None = None, *, is_lost: bool = False) -> CheckError:
    error = UndecidedError([Diagnostic("undecided-branch", message, help=remedy)])
    error.is_lost = is_lost or (about is not None and any(each.kind is SymbolKind.UNKNOWN for each in about.symbols))
    if (note := getattr(current_interpreter.get(), "note_undecided", None)) is not None:
        note(error)
    return error
