"""RNN, GRU, LSTM and ReverseSequence."""

from __future__ import annotations

from ....checks import make_error
from ....primitives.nn.recurrent import ACTIVATIONS, Activation, Recurrent, ReverseSequence
from ..table import OnnxNode, operator


@operator("RNN", "GRU", "LSTM")
def recurrent(node: OnnxNode) -> Recurrent:
    if (layout := node.get("layout", 0)) not in (0, 1):
        raise make_error("invalid-attribute", f"{node.op_type} needs `layout` to be 0 or 1, but got {layout}")
    return Recurrent(
        node.op_type.lower(),
        hidden_size=node.get("hidden_size"),
        direction=node["direction"],
        batch_first=layout == 1,
        activations=_activations(node),
        clip=node.get("clip"),
        couple_gates=node.flag("input_forget"),
        linear_before_reset=node.flag("linear_before_reset"),
    )


def _activations(node: OnnxNode) -> tuple[Activation, ...]:
    names = [name.lower() for name in node.get("activations", ())]
    if node.op_type == "RNN" and node["direction"] != "bidirectional" and len(names) == 2:
        del names[1]  # the schema's default names two, whatever the direction
    # An activation takes the next alpha, and the next beta, only if it has a use for one.
    supplies = iter(node.get("activation_alpha", ())), iter(node.get("activation_beta", ()))
    return tuple(Activation(name, *map(next, supplies, ACTIVATIONS.get(name, ()))) for name in names)


@operator("ReverseSequence")
def reverse_sequence(node: OnnxNode) -> ReverseSequence:
    axes = node["time_axis"], node["batch_axis"]
    if set(axes) != {0, 1}:
        raise make_error("invalid-attribute", f"ReverseSequence needs the axes 0 and 1 in either order, but got {axes}")
    return ReverseSequence(*axes)
