"""The inference pass: one walk over the nodes, memoised on (operation, inputs)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial, singledispatch
from typing import NamedTuple

import attrs

from ...abstract import (
    UNKNOWN,
    Abstract,
    AbstractTensor,
    Cond,
    Dim,
    Expr,
    Predicate,
    Ratio,
    Symbol,
    all_of,
    complexity_of,
    map_dims,
)
from ...abstract.symbolic.parsing import MAX_COMPLEXITY
from ...checks import AbortRule, CheckAndConvert, CheckError, Diagnostic, Facts, Requirement, Skipped
from ...primitives import Primitive
from ...primitives.core.primitive import Rules
from ...primitives.core.signature import bind, operand_name
from ..ir import Control, Graph, Node, Operation, Weight
from .cases import TwoCases, infer_cases, resolved
from .folding import fold

MAX_INNER_NODES = 400_000  # inferred inside functions, branches and loops, counting each visit
_MAX_SIMPLIFIED_COMPLEXITY = 4 * MAX_COMPLEXITY
_MAY_HOLD_SIZES = (Expr, Ratio)


class Site(NamedTuple):
    """A node in one run of its graph."""

    scope: Scope
    node: Node


@attrs.frozen
class Finding:
    diagnostic: Diagnostic
    site: Site | None
    clash: Predicate | None = None  # the requirement, if it was the facts that refuted it
    scope: Scope | None = None  # that of the value, if it is about a declaration


@attrs.frozen(eq=False)
class RecordedRequirement:
    """A requirement as inference recorded it, neither proved nor refuted, and the nodes that state it."""

    requirement: Requirement
    sites: list[Site]


class RecordedSkip(NamedTuple):
    skipped: Skipped
    site: Site
    facts: Facts  # as they were at that node


class RecordedLimit(NamedTuple):
    """An assumption that sizes are small, and the first node that took it."""

    cond: Predicate
    site: Site


@attrs.define
class Log:
    """What a pass has found. A branch gets one of its own, so that it can be qualified afterwards.

    Every requirement that was not proved is here. `graph/verdict/sorting.py` decides what becomes of each.
    """

    findings: list[Finding] = attrs.Factory(list)
    conditions: list[RecordedRequirement] = attrs.Factory(list)
    skipped: list[RecordedSkip] = attrs.Factory(list)
    undecided: list[tuple[Site, str]] = attrs.Factory(list)  # nodes that could not be checked, and why
    assumptions: list[Predicate] = attrs.Factory(list)  # that input sizes are at least 1
    limits: list[RecordedLimit] = attrs.Factory(list)
    scopes: list[Scope] = attrs.Factory(list)
    dead: list[Scope] = attrs.Factory(list)  # those of branches that never run, which a runtime may yet refuse


@attrs.define
class Shared:
    """What all the scopes of one pass have in common."""

    # Equal values are made one object, so that the memo can go by identity.
    interned: dict[Abstract, Abstract] = attrs.Factory(dict)
    may_assume: bool = True  # that inputs are not empty
    inner_nodes: int = 0  # inferred so far
    # For each size that was put down to the data: the node that made it, or the other sizes that it follows from.
    causes: dict[Symbol, Site | frozenset[Symbol]] = attrs.Factory(dict)
    upper_bounds: dict[Symbol, Dim] = attrs.Factory(dict)
    branch_tests: list[Predicate] = attrs.Factory(list)  # those that can go either way


@attrs.define
class _Outcome:
    """One application's result, for other nodes that do the same to the same inputs."""

    outputs: Sequence[Abstract]
    facts: Facts  # those under which the outputs were last simplified
    check: CheckAndConvert | None  # kept if there is something to replay
    conditions: list[RecordedRequirement]
    scope: Scope  # the last that used it, of those that share a memo


class _Values(dict[str, Abstract | None]):
    """By name. The empty name is an input that is left out, and an undefined one is unknown."""

    def __missing__(self, name: str) -> Abstract:
        return UNKNOWN


class Scope:
    """One run of one graph: the abstract value of each name, and the facts learned so far."""

    def __init__(self, graph: Graph, facts: Facts, log: Log, caller: Site | None = None) -> None:
        self.graph, self.facts, self.log, self.caller = graph, facts, log, caller
        self.values = _Values({"": None})
        self.inner: dict[Node, list[Scope]] = {}  # the runs of each control node's graphs
        self.shared: Shared = caller.scope.shared if caller else Shared()
        self._interned = self.shared.interned
        self.memo: dict[tuple[object, ...], _Outcome] = {}
        self.first_nodes: list[Node] = []  # without those that repeat an operation on the same values
        self.limits_inputs_only: bool = caller.scope.limits_inputs_only if caller else False
        self.follows_fault: bool = caller.scope.follows_fault if caller else False
        self.guard: Cond | None = True  # when it runs, given that its caller does; None if that is not known
        log.scopes.append(self)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"memo": {}}  # its keys hold addresses

    @property
    def runs(self) -> Cond | None:
        """The condition on which it runs at all."""
        outer = self.caller.scope.runs if self.caller else True
        return None if outer is None or self.guard is None else all_of(outer, self.guard)

    def region(self, graph: Graph, facts: Facts, log: Log, caller: Site) -> Scope:
        """A scope of the same kind, for the graph of one of its nodes."""
        return Scope(graph, facts, log, caller)

    def define(self, name: str, value: Abstract | None) -> None:
        self.values[name] = None if value is None else self._interned.setdefault(value, value)

    def run(self, nodes: Iterable[Node]) -> None:
        """Infer the nodes' outputs. This loop is the whole cost of a node that repeats an earlier one."""
        values, memo = self.values, self.memo
        for node in nodes:
            key: tuple[object, ...]
            match node.inputs:  # the first cases are only quicker ways to the same key
                case [x, y]:
                    key = node.operation, id(values[x]), id(values[y])
                case [x]:
                    key = node.operation, id(values[x])
                case []:
                    key = (node.operation,)
                case [x, y, z]:
                    key = node.operation, id(values[x]), id(values[y]), id(values[z])
                case _:
                    key = self.key_of(node)
            outcome = memo.get(key)
            if outcome is None:
                outcome = self._first_time(node, key)
            else:
                if outcome.scope is not self:
                    outcome.scope = self
                    self.first_nodes.append(node)
                if outcome.facts is not self.facts:
                    outcome.outputs, outcome.facts = self._settled(outcome.outputs), self.facts
                if outcome.check is not None:
                    self._record(Site(self, node), outcome.check, outcome.conditions)
            names = node.outputs
            if len(names) == 1 and names[0]:
                values[names[0]] = outcome.outputs[0]
            else:
                values.update(zip(names, outcome.outputs, strict=False))
                values[""] = None

    def inputs_of(self, node: Node) -> list[Abstract | None]:
        return list(map(self.values.__getitem__, node.inputs))

    def key_of(self, node: Node) -> tuple[object, ...]:
        """The same for nodes that do the same to the same values."""
        return node.operation, *map(id, self.inputs_of(node))

    def results_of(self, node: Node, check: CheckAndConvert) -> Sequence[Abstract]:
        operation, inputs = node.operation, self.inputs_of(node)
        if isinstance(operation.action, Control):  # the nodes inside it take the cases apart
            return apply(operation, check, [resolved(each, self.facts) for each in inputs], Site(self, node))
        if TwoCases in map(type, inputs):
            return infer_cases(partial(apply, operation), check, inputs)
        return apply(operation, check, inputs)

    def _first_time(self, node: Node, key: tuple[object, ...]) -> _Outcome:
        self.first_nodes.append(node)
        operation = node.operation
        if isinstance(operation.action, Weight) and not operation.findings and len(node.outputs) == 1:
            constant = self._interned.setdefault(operation.action.abstract, operation.action.abstract)
            outcome = self.memo[key] = _Outcome([constant], self.facts, None, [], self)
            return outcome
        check, outputs = self.inferred(node, key)
        conditions = [RecordedRequirement(requirement, []) for requirement in check.requirements]
        self.log.conditions += conditions
        self.log.assumptions += check.assumptions
        for limit in check.limits:
            self.log.limits.append(RecordedLimit(limit, Site(self, node)))
        for symbol in check.new_symbols:
            self.shared.causes.setdefault(symbol, Site(self, node))
        self.shared.upper_bounds |= check.upper_bounds
        eventful = bool(conditions or check.diagnostics or check.undecided or check.skipped)
        if eventful:
            self._record(Site(self, node), check, conditions)
        outcome = _Outcome(outputs, self.facts, check if eventful else None, conditions, self)
        # Two NonZero nodes must not share a count, and a control node reads more than its inputs.
        if not check.new_symbols and not isinstance(operation.action, Control):
            self.memo[key] = outcome
        return outcome

    def inferred(self, node: Node, key: tuple[object, ...]) -> tuple[CheckAndConvert, Sequence[Abstract]]:
        """Apply the node's rule, and take on the facts that it teaches."""
        check = CheckAndConvert(self.facts, node.operation.name)
        check.follows_fault, check.limits_inputs_only = self.follows_fault, self.limits_inputs_only
        check.may_assume = self.shared.may_assume
        known_findings = len(self.log.findings)
        results = self.results_of(node, check)
        for inner in self.log.findings[known_findings:]:
            self.follows_fault |= inner.diagnostic.is_error
        if check.failed:  # a failed node teaches nothing
            self.facts, self.follows_fault = self.facts.given(all_of(*check.assumptions)), True
            check.requirements.clear()
        else:
            self.facts = check.facts
        return check, self._settled(node.operation.outputs_from(results, len(node.outputs)), check)

    def _record(self, site: Site, check: CheckAndConvert, conditions: list[RecordedRequirement]) -> None:
        for recorded in conditions:
            recorded.sites.append(site)
        for index, diagnostic in enumerate(check.diagnostics):
            self.log.findings.append(Finding(diagnostic, site, check.clashes.get(index)))
        if check.undecided and not check.failed:
            self.log.undecided.append((site, check.undecided))
        if not check.failed:
            self.log.skipped += [RecordedSkip(skipped, site, check.facts) for skipped in check.skipped]

    def _settled(self, values: Sequence[Abstract], check: CheckAndConvert | None = None) -> list[Abstract]:
        """The values simplified and interned; with `check`, also rid of expressions that have grown too large."""
        settled = []
        for value in values:
            simple = value if self._is_simplest(value) else self._simplified(value, check)
            settled.append(self._interned.setdefault(simple, simple))
        return settled

    def _is_simplest(self, value: Abstract) -> bool:
        """A quick test, which most values pass."""
        if type(value) is not AbstractTensor or value.extent or value.rank is None:
            return False
        parts = value.shape.dims + (value.elements or ())
        for span in value.spans or ():
            parts += span.low, span.high
        return self.facts.simplest.issuperset([part for part in parts if type(part) in _MAY_HOLD_SIZES])

    def _simplified(self, value: Abstract, check: CheckAndConvert | None) -> Abstract:
        simplify, simplest = self.facts.simplify, self.facts.simplest
        greatest = 0

        def settle(dim: Expr) -> Dim:
            nonlocal greatest
            simple = simplify(dim) if dim.complexity <= _MAX_SIMPLIFIED_COMPLEXITY else dim
            greatest = max(greatest, complexity_of(simple))
            if simple is dim and greatest <= MAX_COMPLEXITY:
                simplest.add(dim)
            return simple

        value = map_dims(value, settle)
        return _capped(value, check) if check is not None and greatest > MAX_COMPLEXITY else value


def apply(
    operation: Operation, check: CheckAndConvert, inputs: Sequence[Abstract | None], site: Site | None = None
) -> Sequence[Abstract]:
    """The results of one operation, in a tuple only if its rule gave one. Faults become findings in `check`."""
    try:
        if operation.in_runtime is None:
            return _apply_action(operation, check, inputs, site)
        return operation.in_runtime(check, inputs, partial(_apply_action, operation, site=site))
    except Exception as error:  # a bug in one rule must not hide the rest of the model's faults
        check.report("internal-error", f"the rule for {operation.name} crashed: {type(error).__name__}: {error}")
        check.cannot_check("its rule crashed")
        return ()


def _apply_action(
    operation: Operation, check: CheckAndConvert, inputs: Sequence[Abstract | None], site: Site | None
) -> Sequence[Abstract]:
    action = operation.action
    check.diagnostics += operation.findings
    if isinstance(action, Weight):
        return (action.abstract,)
    if action is None:
        check.cannot_check(f"{operation.name} is not understood")
        return ()
    if len(inputs) > 1 and len(set(map(id, inputs))) < len(inputs):
        inputs = list(_each_its_own(inputs))
    names = operation.parameters
    if not names and isinstance(action, Primitive) and operation.operands is None and action.signature:
        names = tuple(operand_name(action.signature, index) for index in range(len(inputs)))
    if len(names) < len(inputs):
        names += tuple(f"input {index}" for index in range(len(names), len(inputs)))
    check.operands = list(zip(names, inputs, strict=False))
    operands = operation.abstract_operands(inputs)
    try:
        if operation.constraints is not None:
            operation.constraints(check, inputs)
        if isinstance(action, Control):
            return _infer_graphs(action, check, operands, site) if site else ()
        result = Rules(check, fold).infer(action, bind(operation.name, action.signature, operands))
        return result if isinstance(result, tuple) else [result]
    except CheckError as error:
        check.diagnostics += error.diagnostics
        return ()


def _each_its_own(inputs: Sequence[Abstract | None]) -> Iterator[Abstract | None]:
    """With a copy for each tensor that comes again, since labels tell operands apart by identity."""
    seen = set()
    for value in inputs:
        yield attrs.evolve(value) if id(value) in seen and isinstance(value, AbstractTensor) else value
        seen.add(id(value))


@singledispatch
def infer_control(
    action: Control, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site
) -> Sequence[Abstract]:
    """The results of an action that runs graphs of its own. `branches` and `loops` register a rule for each kind."""
    raise NotImplementedError(f"{type(action).__name__} has no rule")


def _infer_graphs(
    action: Control, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site
) -> Sequence[Abstract]:
    try:
        return infer_control(action, check, operands, site)
    except AbortRule:
        if site.scope.shared.inner_nodes > MAX_INNER_NODES:
            check.cannot_check(f"its graphs expand to more than {MAX_INNER_NODES:,} nodes, which is the limit")
        check.cannot_check("an input is unknown")
        return ()


def _capped(value: Abstract, check: CheckAndConvert) -> Abstract:
    """`value` with a fresh size for each dim that is too large to reason about."""
    # An element may be negative, so a size cannot stand in for it.
    bare = value.bare() if isinstance(value, AbstractTensor) else value
    return map_dims(bare, lambda dim: dim if dim.complexity <= MAX_COMPLEXITY else check.unknown_size())
