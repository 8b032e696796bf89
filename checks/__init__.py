"""CheckAndConvert, facts, diagnostics and exceptions."""

from .attributes import at_least, is_bool, is_int, is_number, one_of, to_dtype, to_ints
from .check_and_convert import CheckAndConvert, simplest
from .codes import CODES, Code, Severity
from .diagnostics import Aspect, Diagnostic, Label, Location, Origin
from .errors import (
    CheckError,
    CheckIndexError,
    CheckTypeError,
    CheckValueError,
    LoadError,
    NoKernelError,
    error_from,
    refusal,
)
from .facts import Facts
from .ledger import At, Requirement, Unknowable

__all__ = [
    "CODES", "Aspect", "At", "CheckAndConvert", "CheckError", "CheckIndexError", "CheckTypeError",
    "CheckValueError", "Code", "Diagnostic", "Facts", "Label", "LoadError", "Location", "NoKernelError", "Origin",
    "Requirement", "Severity", "Unknowable", "at_least", "error_from", "is_bool", "is_int", "is_number", "one_of",
    "refusal", "simplest", "to_dtype", "to_ints",
]  # fmt: skip
