"""The graph, the inference pass, the tracer and the executor."""

from .analysis import Analysis, analyse
from .control import Branch, Call, Loop, MapSequence, Scan
from .model import Action, Control, Declared, Graph, Node, Operation, Weight
from .structure import arrange, report_undefined

__all__ = [
    "Action", "Analysis", "Branch", "Call", "Control", "Declared", "Graph", "Loop", "MapSequence", "Node",
    "Operation", "Scan", "Weight", "analyse", "arrange", "report_undefined",
]  # fmt: skip
