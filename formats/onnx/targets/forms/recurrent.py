"""Recurrent layers."""

from __future__ import annotations

from .....checks import CheckAndConvert
from ..departures import refusal
from ..kernels import Use


@refusal("batch-first-recurrence", "RNN GRU LSTM", "leave `layout` at 0, and transpose the input and the results")
def sequence_first(check: CheckAndConvert, use: Use) -> None:
    layout = use.node.get("layout", 0)
    check.require(layout == 0, "target-load", "`layout` to be 0", got=layout)
