"""Table entries for the default domain, in files that mirror `primitives/`. Differences between opsets live here."""

from __future__ import annotations

from ..table import ENTRIES, Entry
from . import (  # noqa: F401 - they fill the table
    activation,
    attention,
    bitwise,
    contraction,
    control,
    convolution,
    creation,
    detection,
    elementwise,
    indexing,
    joining,
    layout,
    linalg,
    linear_attention,
    losses,
    normalization,
    packing,
    padding,
    pooling,
    quantization,
    random,
    recurrent,
    reduction,
    resizing,
    scattering,
    sequences,
    signal,
    sorting,
    text,
    trigonometry,
    vision,
)


def _load_extensions() -> None:
    from . import extensions  # noqa: F401 - most models need none of them


def find_entry(domain: str, name: str) -> Entry | None:
    if (domain, name) not in ENTRIES:
        _load_extensions()
    return ENTRIES.get((domain, name))


def known_operators() -> set[tuple[str, str]]:
    """The (domain, name) of every operator that has a rule."""
    _load_extensions()
    return set(ENTRIES)
