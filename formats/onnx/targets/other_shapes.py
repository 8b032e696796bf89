"""Nodes to whose results the newest known runtime gives another shape than the specification does.

The runtime would act on a declaration of the specified shape, and so compute something else than it did before.
"""

from __future__ import annotations

from ....graph import Operation
from ....graph.inference import Analysis
from ..source import OnnxOperation
from .kernels import Use
from .node_rules import gives_other_shapes, may_give_other_shapes
from .runtime import known_runtimes


def forget_departures(analysis: Analysis) -> bool:
    """Make each such node of the analysed graph one that inference knows nothing of. Returns whether there was any."""
    runtime, found = known_runtimes()[-1], False
    for scope in analysis.scopes():
        suspects = {
            operation
            for operation in {node.operation for node in scope.first_nodes}
            if isinstance(operation, OnnxOperation) and may_give_other_shapes(runtime, operation)
        }
        departing = set()
        for node in scope.first_nodes:
            if (operation := node.operation) in suspects:
                assert isinstance(operation, OnnxOperation)
                if gives_other_shapes(runtime, Use(operation, scope.inputs_of(node), ())):
                    departing.add(scope.key_of(node))
        for node in scope.graph.nodes if departing else ():
            if scope.key_of(node) in departing:
                node.operation, found = Operation(node.operation.name, None), True
    return found
