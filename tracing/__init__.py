"""Makes a graph of a Python function, by calling it on abstract inputs."""

from .entry import analyse_function, trace
from .recorder import named
from .signatures import inputs
from .sizes import Size
from .tensor import TracedTensor

__all__ = ["Size", "TracedTensor", "analyse_function", "inputs", "named", "trace"]
