"""The intermediate representation. Inference, the verdict and the executor are in the folders below."""

from .ir import Action, Branch, Call, Control, Declared, Graph, Loop, MapSequence, Node, Operation, Scan, Weight
from .verifier import arrange, report_undefined

__all__ = [
    "Action", "Branch", "Call", "Control", "Declared", "Graph", "Loop", "MapSequence", "Node", "Operation", "Scan",
    "Weight", "arrange", "report_undefined",
]  # fmt: skip
