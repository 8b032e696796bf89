"""Finds the name that a person meant."""

from __future__ import annotations

import re
from collections.abc import Collection


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold())


def find_name(given: str, names: Collection[str]) -> str | None:
    """The one of `names` that `given` spells. Spaces, letter case and separators are forgiven if only one then fits."""
    if given in names:
        return given
    for form in (str.strip, lambda name: name.strip().casefold(), _loose):
        matches = [name for name in names if form(name) == form(given)]
        if len(matches) == 1:
            return matches[0]
    return None


def suggestion(given: str, names: Collection[str]) -> str | None:
    """A question that offers the nearest of `names`, if any is near."""
    import difflib  # only a mistake needs it

    near = [name for name in names if _loose(name) == _loose(given)]
    if not near:
        spellings = {_loose(name): name for name in names}
        near = [spellings[match] for match in difflib.get_close_matches(_loose(given), spellings, 1)]
    return f"did you mean {' or '.join(f'`{name}`' for name in near)}?" if near else None
