"""The public primitives, with the names and arguments of `mindspore.ops`."""

from ..eager.naming import name_functions as _name_functions
from ..eager.repeats import repeat_functions as _repeat_functions
from . import (
    activation,
    convolution,
    coordinates,
    creation,
    elementwise,
    formulas,
    indexing,
    joining,
    layout,
    linalg,
    losses,
    normalization,
    padding,
    patches,
    pooling,
    products,
    random,
    rearranging,
    reduction,
    reduction_functions,
    resizing,
    scattering,
    sets,
    slicing,
    sorting,
    statistics,
)
from .activation import *  # noqa: F403
from .convolution import *  # noqa: F403
from .coordinates import *  # noqa: F403
from .creation import *  # noqa: F403
from .elementwise import *  # noqa: F403
from .formulas import *  # noqa: F403
from .indexing import *  # noqa: F403
from .joining import *  # noqa: F403
from .layout import *  # noqa: F403
from .linalg import *  # noqa: F403
from .losses import *  # noqa: F403
from .normalization import *  # noqa: F403
from .padding import *  # noqa: F403
from .patches import *  # noqa: F403
from .pooling import *  # noqa: F403
from .products import *  # noqa: F403
from .random import *  # noqa: F403
from .rearranging import *  # noqa: F403
from .reduction import *  # noqa: F403
from .reduction_functions import *  # noqa: F403
from .resizing import *  # noqa: F403
from .scattering import *  # noqa: F403
from .sets import *  # noqa: F403
from .slicing import *  # noqa: F403
from .sorting import *  # noqa: F403
from .statistics import *  # noqa: F403

__all__: list[str] = []
__all__ += activation.__all__
__all__ += convolution.__all__
__all__ += coordinates.__all__
__all__ += creation.__all__
__all__ += elementwise.__all__
__all__ += formulas.__all__
__all__ += indexing.__all__
__all__ += joining.__all__
__all__ += layout.__all__
__all__ += linalg.__all__
__all__ += losses.__all__
__all__ += normalization.__all__
__all__ += padding.__all__
__all__ += patches.__all__
__all__ += pooling.__all__
__all__ += products.__all__
__all__ += random.__all__
__all__ += rearranging.__all__
__all__ += reduction.__all__
__all__ += reduction_functions.__all__
__all__ += resizing.__all__
__all__ += scattering.__all__
__all__ += sets.__all__
__all__ += slicing.__all__
__all__ += sorting.__all__
__all__ += statistics.__all__

_repeat_functions(__name__)
_name_functions(__name__)
