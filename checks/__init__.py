"""CheckAndConvert, facts, diagnostics and exceptions."""

from .check_and_convert import CheckAndConvert, simplest
from .codes import CODES, Code, Severity
from .context import LARGE_SIZE, AbortRule, At, Requirement, Skipped
from .diagnostics import Aspect, Diagnostic, Label, Location, Origin, Span
from .errors import (
    CheckError,
    CheckIndexError,
    CheckTypeError,
    CheckValueError,
    LoadError,
    NoKernelError,
    error_from,
    make_error,
)
from .prover.facts import Facts
from .validators import at_least, is_bool, is_int, is_number, one_of, to_dtype, to_ints

__all__ = [
    "CODES", "LARGE_SIZE", "AbortRule", "Aspect", "At", "CheckAndConvert", "CheckError", "CheckIndexError",
    "CheckTypeError", "CheckValueError", "Code", "Diagnostic", "Facts", "Label", "LoadError", "Location",
    "NoKernelError", "Origin", "Requirement", "Severity", "Skipped", "Span", "at_least", "error_from", "is_bool",
    "is_int", "is_number", "make_error", "one_of", "simplest", "to_dtype", "to_ints",
]  # fmt: skip
