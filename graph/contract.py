"""The sizes that a model is promised to accept."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

import attrs


@attrs.frozen
class ContractResult:
    status: Literal["holds", "violated", "undecided"]
    terms: tuple[str, ...]  # such as "seq=1..512" and "total_seq == past + seq"
    counterexample: Mapping[str, int] | None = None
    nearest: tuple[Mapping[str, int], ...] = ()  # sizes close to the counterexample that work
