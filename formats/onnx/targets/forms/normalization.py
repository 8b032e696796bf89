"""Normalisation layers."""

from __future__ import annotations

from .....abstract import Cond, any_of, ne
from ..departures import gap
from ..kernels import Use


@gap("scale-that-broadcasts", "LayerNormalization RMSNormalization", "a scale and a bias that fill the normalised axes")
def has_a_scale_of_another_size(use: Use) -> Cond:
    count = use.tensor(0).shape[use.node["axis"] :].size
    return any_of(*(ne(use.tensor(position).shape.size, count) for position in filter(use.node.has_input, (1, 2))))
