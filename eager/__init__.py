"""`Tensor` and the checked call."""

from ..primitives import Primitive
from . import einops
from .interpreter import Eager
from .methods import TensorMethods
from .repeats import repeat_methods
from .tensor import Tensor

Primitive.default_interpreter = Eager()
repeat_methods()
einops.register()

__all__ = ["Tensor", "TensorMethods"]
