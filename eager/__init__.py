"""`Tensor` and the checked call."""

from .tensor import Tensor

__all__ = ["Tensor"]
