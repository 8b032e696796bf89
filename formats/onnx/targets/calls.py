"""What a runtime asks of the call of a local function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ....abstract import Abstract, AbstractOptional
from ....checks import At, CheckAndConvert
from ....graph import Call, Graph, Node
from .demands import Demand
from .runtime import Runtime


def with_call_demands(runtime: Runtime, graph: Graph) -> Iterator[Node]:
    """The runtime types a function's inputs by their uses, and takes no optional for an unused one."""
    for node in graph.nodes:
        if isinstance(call := node.operation.action, Call) and runtime.departs("unread-optional"):
            read = {*call.body.outputs, *(name for each in call.body.nodes for name in each.reads)}
            pairs = zip(node.inputs, call.body.inputs, strict=False)
            if unread := [given for given, name in pairs if given and name not in read]:
                yield Demand(node.operation.name, node.value, unread, partial(_no_optionals, runtime), node.name)
        yield node


def _no_optionals(runtime: Runtime, check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
    for x in inputs:
        if isinstance(x, AbstractOptional):
            message = f"{runtime} cannot load a call that passes an optional value which the function does not read"
            check.report("target-load", message, [At(x)], help="remove that input from the function and its calls")
