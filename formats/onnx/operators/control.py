"""If, Loop, Scan and SequenceMap."""

from __future__ import annotations

from ....abstract import UNKNOWN, AbstractOptional, AbstractSequence
from ....checks import Diagnostic, make_error
from ....graph import Branch, Graph, Loop, MapSequence, Node, Operation, Scan
from ..table import Lowering, OnnxNode, lower, operator

_FIRST_GIVEN: dict[type, int] = {AbstractSequence: 13, AbstractOptional: 16}  # the opset from which If may give each


def _body(node: OnnxNode, name: str, inputs: int, outputs: int, *, optional: int = 0) -> Graph:
    """The graph takes the node's last `inputs` inputs. Only the first `optional` of those may be left out."""
    graph: Graph = node[name]
    if not all(node.inputs[len(node.inputs) - inputs + optional :]):
        raise make_error("arity", f"{node.op_type} needs each value that it passes to `{name}`, but one is left out")
    if (len(graph.inputs), len(graph.outputs)) != (inputs, outputs):
        got = f"{len(graph.inputs)} and {len(graph.outputs)}"
        raise make_error(
            "arity", f"{node.op_type} needs `{name}` to have {inputs} inputs and {outputs} outputs, but got {got}"
        )
    return graph


@operator("If")
def branch(node: OnnxNode) -> Branch:
    graphs = (_body(node, name, 0, len(node.outputs)) for name in ("then_branch", "else_branch"))
    return Branch(*graphs, cannot_give=tuple(kind for kind, first in _FIRST_GIVEN.items() if node.version < first))


@operator("Loop")
def loop(node: OnnxNode) -> Loop:
    if len(node.outputs) < len(node.inputs) - 2:
        raise make_error("arity", f"Loop carries {len(node.inputs) - 2} values, but has {len(node.outputs)} outputs")
    return Loop(_body(node, "body", len(node.inputs), len(node.outputs) + 1, optional=2))


@operator("SequenceMap")
def map_sequence(node: OnnxNode) -> MapSequence:
    return MapSequence(_body(node, "body", len(node.inputs), len(node.outputs)))


@operator("Scan")
def scan(node: OnnxNode) -> Scan | Lowering | None:
    is_batched = node.version < 9
    operands, scanned = len(node.inputs) - is_batched, node["num_scan_inputs"]
    stacked = len(node.outputs) - (operands - scanned)
    if not 1 <= scanned <= operands or stacked < 0:
        raise make_error("arity", f"Scan cannot scan {scanned} of {operands} inputs into {len(node.outputs)} outputs")

    def one_each(name: str, count: int) -> tuple[int, ...]:
        values: tuple[int, ...] = node.get(name, (0,) * count)
        if len(values) != count:
            raise make_error("invalid-attribute", f"Scan needs {count} values in `{name}`, but got {len(values)}")
        return values

    action = Scan(
        _body(node, "body", operands, len(node.outputs)),
        one_each("scan_input_axes", scanned),
        tuple(map(bool, one_each("directions" if is_batched else "scan_input_directions", scanned))),
        one_each("scan_output_axes", stacked),
        tuple(map(bool, one_each("scan_output_directions", stacked))),
    )
    if not is_batched:
        return action
    if node.has_input(0):
        node.findings.append(
            Diagnostic("unknown-operator", "there is no rule for Scan of opset 8 with `sequence_lens`")
        )
        return None
    return lower(_over_batch(action, operands, len(node.outputs)), *range(1, operands + 1))


def _over_batch(scan: Scan, inputs: int, outputs: int) -> Scan:
    """In opset 8 everything has a leading batch axis, which is a second scan around the first."""
    ins, outs = [f"batch input {i}" for i in range(inputs)], [f"batch output {i}" for i in range(outputs)]
    body = Graph("batch", dict.fromkeys(ins, UNKNOWN), outs, [Node(Operation("Scan", scan), ins, outs)])
    return Scan(body, (0,) * inputs, (False,) * inputs, (0,) * outputs, (False,) * outputs)
