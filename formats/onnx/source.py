"""Graphs and operations that remember the ONNX that they were read from, which a target runtime judges."""

from __future__ import annotations

from collections.abc import Mapping

import attrs
from onnx import AttributeProto, GraphProto, ModelProto, NodeProto

from ...graph import Graph, Operation
from .table import OnnxNode
from .tensors import ExternalData


@attrs.define(eq=False, slots=False, repr=False)
class OnnxGraph(Graph):
    """The main graph, or that of a branch or a loop. A function's body is a plain `Graph`."""

    format = "onnx"

    proto: GraphProto = attrs.field(kw_only=True)
    model: ModelProto = attrs.field(kw_only=True)
    external: ExternalData = attrs.field(kw_only=True)


@attrs.frozen(eq=False)
class OnnxOperation(Operation):
    """An operator of some domain. A call of one of the model's functions is a plain `Operation`."""

    domain: str = attrs.field(kw_only=True)
    opset: int = attrs.field(kw_only=True)  # of that domain, where the node is
    proto: NodeProto = attrs.field(kw_only=True)  # the first node that does this
    attributes: Mapping[str, AttributeProto] = attrs.field(kw_only=True)  # with a function's arguments filled in
    # As the table's entry saw it; None if there is no entry.
    node: OnnxNode | None = attrs.field(default=None, kw_only=True)

    @property
    def full_name(self) -> str:
        return f"{self.domain}.{self.name}" if self.domain else self.name
