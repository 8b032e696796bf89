"""Nodes with graphs of their own, and the operators in those that a runtime replaces with their function bodies."""

from __future__ import annotations

import attrs

from .....abstract import AbstractSequence, AbstractTensor, Cond, all_of, any_of
from .....checks import CheckAndConvert
from .....graph import Call, MapSequence, Operation, Scan
from ...source import OnnxOperation
from ..departures import gap, leniency, refusal, suspicion, tolerance
from ..kernels import Use
from ..runtime import known_runtimes


@suspicion("mistaken-shape", "If")
def takes_either_branch_for_both(use: Use) -> Cond:
    """Before opset 11 the branches had to give one shape, so inference takes a size that either of them has."""
    return use.operation.opset < 11


@tolerance("state-changes-once", "Scan")
def let_a_state_change_once(operation: OnnxOperation) -> OnnxOperation:
    """The last iteration writes to the output, which has the shape that loading inferred if that is a fixed one."""
    if not isinstance(operation.action, Scan):
        return operation
    return attrs.evolve(operation, action=attrs.evolve(operation.action, may_change_once=True))


@refusal("undeclared-counter", "Loop", "declare it as a scalar")
def counter_with_a_rank(check: CheckAndConvert, use: Use) -> None:
    """Loading gives the body's condition the rank of the node's, if the node has one."""
    count = 1 if use.node.has_input(1) and use.tensor(1).rank is not None else 2
    for name, declared in list(use.node["body"].inputs.items())[:count]:
        has_rank = isinstance(declared, AbstractTensor) and declared.rank is not None
        check.require(has_rank, "target-run", "its body to declare the rank of `{}`", name)


@refusal("undeclared-items", "SequenceMap", "`primcheck infer MODEL -o OUT` declares it", of_kernel=False)
def results_with_dtypes(check: CheckAndConvert, use: Use) -> None:
    body = use.node["body"]
    for name in body.outputs:
        has_dtype = name in body.declared and body.declared[name].dtype is not None
        check.require(has_dtype, "target-load", "its body to declare the dtype of `{}`", name)


@leniency("longer-sequences", "SequenceMap", "dim-mismatch")
def has_the_shortest_first(use: Use) -> Cond:
    """It becomes a Loop over the first sequence, which never reads the rest of a longer one."""
    lengths = [each.length for each in use.inputs if isinstance(each, AbstractSequence)]
    others = lengths[1:]
    return all_of(*(length >= lengths[0] for length in others), any_of(*(length > lengths[0] for length in others)))


@gap("nested-expansions", "SequenceMap", "a body whose operators all have kernels")
def expands_inside_an_expansion(use: Use) -> Cond:
    action = use.operation.action
    graphs = action.body.walk() if isinstance(action, MapSequence) else ()
    operations = {node.operation for graph in graphs for node in graph.nodes}
    return any(map(_is_expanded, operations))


def _is_expanded(operation: Operation) -> bool:
    if not isinstance(operation, OnnxOperation):
        return isinstance(operation.action, Call)
    operator = known_runtimes()[-1].operator(operation.domain, operation.name, operation.opset)
    return operator is not None and not operator.kernels and operation.name != "Constant"
