"""Recurrent layers."""

from __future__ import annotations

from .....abstract import Cond, dtypes
from .....checks import At, CheckAndConvert
from ..departures import gap, refusal
from ..kernels import Use


@refusal("batch-first-recurrence", "RNN GRU LSTM", "leave `layout` at 0, and transpose the input and the results")
def sequence_first(check: CheckAndConvert, use: Use) -> None:
    layout = use.node.get("layout", 0)
    check.require(layout == 0, "target-load", "`layout` to be 0", got=layout)


@refusal("no-hidden-size", "RNN GRU LSTM", "set it to the last size of `R`")
def hidden_size_given(check: CheckAndConvert, use: Use) -> None:
    check.require("hidden_size" in use.operation.attributes, "target-load", "the attribute `hidden_size`")


@refusal("recurrence-in-double", "GRU LSTM", "cast its inputs to float32")
def single_precision(check: CheckAndConvert, use: Use) -> None:
    x = use.tensor(0)
    check.require(x.dtype is not dtypes.float64, "target-run", "another dtype than float64", at=[At(x, None, "dtype")])


@gap("one-coefficient-for-two", "RNN", "an `activation_alpha` and an `activation_beta` for each direction")
def lacks_a_coefficient(use: Use) -> Cond:
    lengths = [len(use.node.get(name, ())) for name in ("activation_alpha", "activation_beta")]
    return use.node["direction"] == "bidirectional" and 1 in lengths
