"""Makes a graph of a Python function, by calling it on abstract inputs."""

from .declarations import inputs
from .recorder import named
from .sizes import Size
from .tensor import TracedTensor
from .tracing import analyse_function, trace

__all__ = ["Size", "TracedTensor", "analyse_function", "inputs", "named", "trace"]
