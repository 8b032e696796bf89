"""Table entries for the default domain, in files that mirror `primitives/`. Differences between opsets live here."""

from __future__ import annotations

from importlib import import_module

from ..table import Entry, entry_of, registered
from . import (  # noqa: F401 - they fill the table
    activation,
    contraction,
    control,
    convolution,
    creation,
    elementwise,
    indexing,
    joining,
    layout,
    linalg,
    normalization,
    padding,
    pooling,
    reduction,
    resizing,
    scattering,
    sequences,
    trigonometry,
)

# Most models need none of these, so they load in this order until an operator is found.
_RARE_FAMILIES = (
    "attention",
    "sorting",
    "quantization",
    "recurrent",
    "bitwise",
    "random",
    "detection",
    "signal",
    "vision",
    "packing",
    "linear_attention",
    "losses",
    "text",
    "extensions",
)


def find_entry(domain: str, name: str) -> Entry | None:
    for family in ("extensions",) if domain else _RARE_FAMILIES:
        if entry := entry_of(domain, name):
            return entry
        import_module(f"{__name__}.{family}")
    return entry_of(domain, name)


def known_operators() -> set[tuple[str, str]]:
    """The (domain, name) of every operator that has a rule."""
    for family in _RARE_FAMILIES:
        import_module(f"{__name__}.{family}")
    return registered()
