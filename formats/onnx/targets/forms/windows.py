"""Convolution and pooling."""

from __future__ import annotations

import attrs

from .....abstract import AbstractTensor, Dim, ceildiv, maximum
from .....checks import CheckAndConvert
from .....primitives.nn.pooling import Pooling
from .....primitives.nn.windows import Sliding
from ...source import OnnxOperation
from ..departures import refusal, tolerance
from ..kernels import Use

_POOLING = "MaxPool AveragePool LpPool"


@refusal("dilated-same-conv", "Conv")
def explicit_pads_for_dilation(check: CheckAndConvert, use: Use) -> None:
    conv, (x, weight) = use.operation.action, use.inputs[:2]
    if not (isinstance(conv, Sliding) and conv.same and any(each > 1 for each in conv.dilations)):
        return
    pads = _same_pads(conv, x, weight) if isinstance(x, AbstractTensor) and isinstance(weight, AbstractTensor) else []
    is_fixed = pads and all(isinstance(each, int) for each in pads)
    advice = f"write `pads = {pads}` in place of `auto_pad`" if is_fixed else "pad with a Pad node, and drop `auto_pad`"
    check.report("target-run", f"{check.subject} cannot have both SAME padding and dilation", help=advice)


def _same_pads(conv: Sliding, x: AbstractTensor, weight: AbstractTensor) -> list[Dim]:
    """The begins and the ends that SAME padding stands for. With a stride they depend on the input's size."""
    if x.rank is None or weight.rank is None:
        return []
    begins, ends = [], []
    for length, window in zip(x.shape[2:], conv.windows(weight.shape.dims[2:]), strict=True):
        excess = maximum((ceildiv(length, window.stride) - 1) * window.stride + window.extent - length, 0)
        begins.append((excess + (conv.same == "lower")) // 2)
        ends.append(excess - begins[-1])
    return begins + ends


@tolerance("overhanging-window", _POOLING)
def keep_an_overhanging_window(operation: OnnxOperation) -> OnnxOperation:
    return _overhanging(operation, "kept")


@tolerance("overhanging-window-dropped", _POOLING)
def drop_an_overhanging_window(operation: OnnxOperation) -> OnnxOperation:
    return _overhanging(operation, "dropped")


def _overhanging(operation: OnnxOperation, overhang: str) -> OnnxOperation:
    pool = operation.action
    return (
        attrs.evolve(operation, action=attrs.evolve(pool, overhang=overhang))
        if isinstance(pool, Pooling)
        else operation
    )
