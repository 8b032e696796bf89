"""The forms of nodes that a runtime refuses or tolerates, a family of operators to a file."""

from . import recurrent, windows  # noqa: F401 - they fill the registry
