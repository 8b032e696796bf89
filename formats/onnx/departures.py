"""Nodes to whose results ONNX Runtime gives another shape than the specification does.

The runtime would act on a declaration of the specified shape, and so compute something else than it did before.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...abstract import Abstract, AbstractTensor, Element
from ...graph import Operation
from ...graph.inference import Analysis
from ...primitives.array.indexing import NonZero
from ...primitives.array.slicing import Slice
from ...primitives.nn.convolution import ConvTranspose
from ...primitives.nn.pooling import Pooling

_LARGEST_ENDS = (2**31 - 1, 2**63 - 1)


def forget_departures(analysis: Analysis) -> bool:
    """Make each such node of the analysed graph one that inference knows nothing of. Returns whether there was any."""
    found = False
    for scope in analysis.scopes():
        nodes = scope.graph.nodes
        operations = {node.operation for node in nodes}
        suspects = {each for each in operations if isinstance(each.action, Slice | NonZero | ConvTranspose | Pooling)}
        for node in nodes if suspects else ():
            operation = node.operation
            if operation in suspects and _departs(operation.action, scope.inputs_of(node)):
                node.operation, found = Operation(operation.name, None), True
    return found


def _departs(action: object, inputs: Sequence[Abstract | None]) -> bool:
    match action, inputs:
        case Slice(), [_, _, AbstractTensor(elements=ends), _, AbstractTensor(elements=steps)]:
            return any(map(_goes_back_to_the_largest_end, ends or (), steps or ()))
        case NonZero(), [AbstractTensor(rank=0)]:
            return True
        case ConvTranspose(same=str(), strides=strides), [_, AbstractTensor(rank=int(), shape=shape), *_]:
            kernel = shape.dims[2:]
            return any(isinstance(size, int) and size < stride for size, stride in zip(kernel, strides, strict=False))
        case Pooling(same=str(), dilations=dilations), _:
            return any(dilation > 1 for dilation in dilations)
    return False


def _goes_back_to_the_largest_end(end: Element, step: Element) -> bool:
    return end in _LARGEST_ENDS and not (isinstance(step, int) and step > 0)
