"""`Tensor` and the checked call."""

from ..primitives import Primitive
from . import einops
from .interpreter import Eager
from .methods import TensorMethods
from .tensor import Tensor

Primitive.default_interpreter = Eager()
einops.register()

__all__ = ["Tensor", "TensorMethods"]
