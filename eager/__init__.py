"""`Tensor` and the checked call."""

from ..primitives import Primitive
from .interpreter import Eager
from .methods import TensorMethods
from .tensor import Tensor

Primitive.default_interpreter = Eager()

__all__ = ["Tensor", "TensorMethods"]
