"""Layers that zero random elements in training, and do nothing otherwise."""

from __future__ import annotations

from .. import ops
from ..abstract import DType, dtypes
from ..eager import Tensor
from .arguments import require
from .cell import Cell

__all__ = ["Dropout", "Dropout1d", "Dropout2d", "Dropout3d"]


class Dropout(Cell):
    """Zeros a share `p` of the elements. The first argument is the older `keep_prob`, which is `1 - p`."""

    def __init__(self, keep_prob: float = 0.5, p: float | None = None, dtype: DType = dtypes.float32) -> None:
        super().__init__()
        self.keep_prob, self.p = keep_prob, p
        if p is None:
            require(self, 0 < keep_prob <= 1, "`keep_prob` in (0, 1]", keep_prob)
        else:
            require(self, 0 <= p < 1, "`p` in [0, 1)", p)

    def construct(self, x: Tensor) -> Tensor:
        return ops.dropout(x, 1 - self.keep_prob if self.p is None else self.p) if self.training else x


class _OfChannels(Cell):
    def __init__(self, p: float = 0.5) -> None:
        super().__init__()
        require(self, 0 <= p <= 1, "`p` in [0, 1]", p)
        self.p = p


class Dropout1d(_OfChannels):
    """Zeros whole channels of x [N, C, L] or [C, L]."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.dropout1d(x, self.p, self.training and self.p > 0)


class Dropout2d(_OfChannels):
    """Zeros whole channels of x [N, C, H, W]."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.dropout2d(x, self.p, self.training and self.p > 0)


class Dropout3d(_OfChannels):
    """Zeros whole channels of x [N, C, D, H, W]."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.dropout3d(x, self.p, self.training and self.p > 0)
