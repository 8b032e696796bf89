"""The names that MindSpore has, which tell one without a rule from a misspelt one. `tools/` has their script."""

from __future__ import annotations

import json
from pathlib import Path

_TABLE = json.loads(Path(__file__).with_name("names.json").read_text("utf-8"))

VERSION: str = _TABLE["version"]
# By module or class. Under "modules" are the submodules, to two levels.
NAMES: dict[str, frozenset[str]] = {owner: frozenset(names.split()) for owner, names in _TABLE["names"].items()}
