"""FlexAttention, as a graph of its steps with the node's own graphs between them."""

from __future__ import annotations

from .....abstract import UNKNOWN
from .....checks import make_error
from .....graph import Action, Call, Graph, Node, Operation
from .....primitives.math.reduction import Softmax
from .....primitives.nn.flex_attention import ChangedScores, HeadScores, WeightedValues
from ...table import OnnxNode, operator

_QUERY, _KEY, _VALUE = (f"FlexAttention {name}" for name in "QKV")  # unlike the outer names that its graphs may use


@operator("FlexAttention", domain="ai.onnx.preview")
def flex_attention(node: OnnxNode) -> Call:
    nodes: list[Node] = []

    def step(action: Action, name: str, *inputs: str) -> str:
        nodes.append(Node(Operation(node.op_type, action), inputs, [f"FlexAttention {name}"]))
        return nodes[-1].value

    def modified(attribute: str, value: str) -> str:
        graph: Graph | None = node.get(attribute)
        if graph is None:
            return value
        if (len(graph.inputs), len(graph.outputs)) != (1, 1):
            raise make_error("arity", f"FlexAttention needs `{attribute}` to have one input and one output")
        return step(ChangedScores(), f"after {attribute}", step(Call(graph), attribute, value), value)

    scores = step(
        HeadScores(node.get("scale"), node.dtype("softmax_precision", takes_zero=True)), "scores", _QUERY, _KEY
    )
    weights = step(Softmax(), "probabilities", modified("score_mod", scores))
    output = step(WeightedValues(), "Y", modified("prob_mod", weights), _KEY, _VALUE)
    return Call(Graph(node.op_type, dict.fromkeys((_QUERY, _KEY, _VALUE), UNKNOWN), [output], nodes))
