"""`Cell` and the layers, with the names and arguments of `mindspore.nn`. They run eagerly, and can be checked."""

from . import (
    activations,
    attention,
    cell,
    containers,
    convolution,
    dropout,
    layout,
    linear,
    losses,
    normalization,
    parameter,
    pooling,
    recurrent,
    transformer,
)
from .activations import *  # noqa: F403
from .attention import *  # noqa: F403
from .cell import *  # noqa: F403
from .containers import *  # noqa: F403
from .convolution import *  # noqa: F403
from .dropout import *  # noqa: F403
from .initializers import initializer
from .layout import *  # noqa: F403
from .linear import *  # noqa: F403
from .losses import *  # noqa: F403
from .normalization import *  # noqa: F403
from .parameter import *  # noqa: F403
from .pooling import *  # noqa: F403
from .recurrent import *  # noqa: F403
from .transformer import *  # noqa: F403

__all__ = ["initializer"]
__all__ += activations.__all__
__all__ += attention.__all__
__all__ += cell.__all__
__all__ += containers.__all__
__all__ += convolution.__all__
__all__ += dropout.__all__
__all__ += layout.__all__
__all__ += linear.__all__
__all__ += losses.__all__
__all__ += normalization.__all__
__all__ += parameter.__all__
__all__ += pooling.__all__
__all__ += recurrent.__all__
__all__ += transformer.__all__
