"""The functions of `mindspore.mint`: PyTorch's names and arguments, with MindSpore's promotion."""

from ..eager.naming import name_functions as _name_functions
from ..eager.repeats import repeat_functions as _repeat_functions
from . import arrays, creation, mathematics, nn, reductions
from .arrays import *  # noqa: F403
from .creation import *  # noqa: F403
from .mathematics import *  # noqa: F403
from .reductions import *  # noqa: F403

__all__ = ["nn"]
__all__ += arrays.__all__
__all__ += creation.__all__
__all__ += mathematics.__all__
__all__ += reductions.__all__

_repeat_functions(__name__)
_name_functions(__name__)
