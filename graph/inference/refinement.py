"""Narrows the bounds on a value by inferring again what led to it, with each arm of a Where under its own condition.

In `where(d < 8, d, 8 + log(d / 8))` the logarithm is taken of 0 too, and so has no bounds. But where that arm is
chosen, `d` is at least 8. Relative position buckets are computed like this. Only a node whose indices could not be
bounded otherwise pays for it.
"""

from __future__ import annotations

from collections.abc import Container, Mapping

from ...abstract import Abstract, AbstractTensor, Predicate, Span, maximum, minimum
from ...checks import CheckAndConvert, Facts
from ...primitives.math.casting import ConvertLike
from ...primitives.math.elementwise import Broadcasting, Clip, Unary
from ...primitives.math.logic import Comparison, LogicalNot, Where
from ...primitives.propagation.ranges import span_of
from ..ir import Control, Node
from .data_dependence import read_inputs
from .scope import RecordedSkip, Scope, apply

_MAX_DEPTH, _MAX_NODES = 48, 400
# An element of the result depends on the operands' elements at the same place, and on no others.
ELEMENTWISE = (Unary, Broadcasting, Clip, Where, ConvertLike)
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
Given = Mapping[str, AbstractTensor]  # narrower bounds, which hold at the places that matter


def recheck(skip: RecordedSkip, facts: Facts) -> CheckAndConvert | None:
    """The check of a node on inputs that have been narrowed. It holds the assumptions that this took, too.

    None if the operands in question still have no bounds, and nothing else is new.
    """
    scope, node = skip.site
    refiner = _Refiner(scope, facts)
    wanted = {node.inputs[position] for position in skip.skipped.operands}
    wanted.update(
        name for name, each in node.operation.parameters_of(node.inputs) if each.bounded or each.decides_shape
    )
    inputs = refiner.inputs(node, wanted, {}, _MAX_DEPTH)
    is_bounded = any(_has_bounds(inputs[position]) for position in skip.skipped.operands)
    if not is_bounded and facts is skip.facts and inputs == scope.inputs_of(node):
        return None
    check = CheckAndConvert(facts, node.operation.name)
    apply(node.operation, check, inputs)
    check.assumptions += refiner.assumptions
    check.limits += refiner.limits
    return check


class _Refiner:
    def __init__(self, scope: Scope, facts: Facts) -> None:
        self.scope, self.facts = scope, facts
        self.assumptions: list[Predicate] = []
        self.limits: list[Predicate] = []
        self._nodes_left = _MAX_NODES

    def inputs(self, node: Node, wanted: Container[str], given: Given, depth: int) -> list[Abstract | None]:
        """The node's inputs, with the `wanted` ones narrowed."""
        return [self.value(name, given, depth) if name in wanted else self.scope.values[name] for name in node.inputs]

    def value(self, name: str, given: Given, depth: int) -> Abstract | None:
        known, node = given.get(name) or self.scope.values[name], self.scope.graph.producers.get(name)
        if name in given or node is None or not isinstance(known, AbstractTensor) or (known.is_known and not given):
            return known
        action = node.operation.action
        if isinstance(action, Control) or (given and not isinstance(action, ELEMENTWISE)):
            return known
        if len(node.outputs) > 1 or node.operation.results or depth == 0 or self._nodes_left == 0:
            return known
        self._nodes_left -= 1
        if isinstance(action, Where):
            inputs = self._arms(node, given, depth - 1)
        else:
            inputs = self.inputs(node, read_inputs(node), given, depth - 1)
        if inputs == self.scope.inputs_of(node):
            return known
        check = CheckAndConvert(self.facts, node.operation.name)
        result = next(iter(apply(node.operation, check, inputs)), None)
        if check.failed or not isinstance(result, AbstractTensor) or result.is_bare:
            return known
        self.assumptions += check.assumptions
        self.limits += check.limits
        return result

    def _arms(self, where: Node, given: Given, depth: int) -> list[Abstract | None]:
        test, then, otherwise = where.inputs
        flags = self.scope.values[test]
        arms = [
            self.value(arm, {**given, **self._implied(test, is_true, given)}, depth)
            for arm, is_true in ((then, True), (otherwise, False))
        ]
        # Each arm is narrowed only where it is chosen, so neither may be taken element by element.
        return [flags.bare() if isinstance(flags, AbstractTensor) else flags, *map(_as_range, arms)]

    def _implied(self, test: str, is_true: bool, given: Given) -> Given:
        """Bounds on the integers that `test` compares, at the places where it has this outcome."""
        node = self.scope.graph.producers.get(test)
        action = node and node.operation.action
        if node is not None and isinstance(action, LogicalNot):
            return self._implied(node.inputs[0], not is_true, given)
        if node is None or not isinstance(action, Comparison) or action.operator not in _NEGATED:
            return {}
        relation = action.operator if is_true else _NEGATED[action.operator]
        left, right = node.inputs
        return {
            **self._compared(left, relation, right, given),
            **self._compared(right, _MIRRORED[relation], left, given),
        }

    def _compared(self, name: str, relation: str, other_name: str, given: Given) -> Given:
        x, other = (given.get(each) or self.scope.values[each] for each in (name, other_name))
        if not isinstance(x, AbstractTensor) or not isinstance(other, AbstractTensor):
            return {}
        span, limit = span_of(x), span_of(other)
        if span is None or limit is None or span.low == span.high:
            return {}
        if relation in ("<", "<="):
            return {name: x.within(Span(span.low, minimum(span.high, limit.high - (relation == "<"))))}
        return {name: x.within(Span(maximum(span.low, limit.low + (relation == ">")), span.high))}


def _has_bounds(value: Abstract | None) -> bool:
    return isinstance(value, AbstractTensor) and (value.extent is not None or span_of(value) is not None)


def _as_range(value: Abstract | None) -> Abstract | None:
    if not isinstance(value, AbstractTensor) or (span := span_of(value)) is None:
        return value
    return value.within(Span(span.low, span.high))
