"""Makes a graph of a Python function, by calling it on abstract inputs."""

from . import numpy  # noqa: F401 - it fills the table of NumPy's functions
from .entry import analyse_function, trace
from .recorder import named
from .signatures import inputs
from .sizes import Size
from .tensor import TracedTensor

__all__ = ["Size", "TracedTensor", "analyse_function", "inputs", "named", "trace"]
