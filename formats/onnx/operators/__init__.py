"""Table entries for the default domain, in files that mirror `primitives/`. Differences between opsets live here."""

from __future__ import annotations

from importlib import import_module
from itertools import chain

from ..table import ML, Entry, entry_of, registered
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
)
_EXTENSIONS = (
    "extensions.vendor_attention",
    "extensions.vendor_fusions",
    "extensions.vendor_quantization",
    "extensions.vendor_utilities",
    "extensions.vendor_experts",
    "extensions.vendor_recurrence",
    "extensions.flex_attention",
    "extensions.training",
)
_FAMILIES_BY_DOMAIN = {"": _RARE_FAMILIES, ML: ("extensions.traditional_ml",)}


def find_entry(domain: str, name: str) -> Entry | None:
    for family in _FAMILIES_BY_DOMAIN.get(domain, _EXTENSIONS):
        if entry := entry_of(domain, name):
            return entry
        import_module(f"{__name__}.{family}")
    return entry_of(domain, name)


def known_operators() -> set[tuple[str, str]]:
    """The (domain, name) of every operator that has a rule."""
    for family in chain(_EXTENSIONS, *_FAMILIES_BY_DOMAIN.values()):
        import_module(f"{__name__}.{family}")
    return registered()
