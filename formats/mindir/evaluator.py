"""Walks the functions of a MindIR model. Calls are inlined, and what is constant is worked out on the way."""

from __future__ import annotations

import re
from collections.abc import Mapping, MutableMapping, Sequence
from typing import Any

import attrs

from ...checks import CheckError, Diagnostic, LoadError
from ..io.weights import unreadable_weight
from . import python, subscripts  # noqa: F401 - they fill the table
from .branches import branch
from .builder import Builder
from .constants import Store, read_attribute
from .functions import CallGraph, Function, Step
from .loops import Iteration, Reading, loop
from .staging import MONAD, NEVER, Choice, Closure, Raised, Unreadable, Value, leaves
from .table import find_lowering

MAX_CALL_DEPTH = 100
# Nodes that may be read: so many, and so many more for each node in the file.
_ALLOWANCE, _PER_NODE = 30_000, 20
_IN_PLACE = re.compile(r"Inplace|Assign")


class Evaluator:
    def __init__(self, model: Any, store: Store, builder: Builder) -> None:
        self._store, self._builder = store, builder
        self.main = Function(model.graph)
        self._functions = {each.name: each for each in (*map(Function, model.functions), self.main)}
        self._calls = CallGraph(self._functions.values())
        self._primitives = {each.name: each for each in model.primitives}
        self._dependencies = {"Depend", *(each.name for each in model.primitives if each.op_type == "Depend")}
        self._stored = {
            name: each for function in self._functions.values() for name, each in function.constants.items()
        }
        self._globals: dict[str, Any] = {}
        for graph in model.graph, *model.functions:
            self._globals |= {each.name: self._weight(each.name.rpartition(":")[2], each) for each in graph.parameter}
        # The values that a function takes from one around it. MindSpore iterations nearly all of them into arguments.
        free = set().union(*(each.free_names() for each in self._functions.values()))
        self._captured = free.difference(self._globals, self._stored, self._functions, self._primitives)
        self._heads: list[str] = []  # of the loops being read
        self._views: set[str] = set()
        self._depth = 0
        self._limit = _ALLOWANCE + _PER_NODE * sum(len(each.steps) for each in self._functions.values())
        self._count = 0

    def call(self, callee: Any, args: Sequence[Any], iteration: Iteration | None = None) -> Any:
        """The result of a call. `iteration` is given for one that is the last thing on a path from a loop's head."""
        if isinstance(callee, Choice):
            return branch(
                self._builder,
                callee.condition,
                lambda: self.call(callee.then, args, iteration),
                lambda: self.call(callee.otherwise, args, iteration),
                prune=iteration is not None and iteration.reading is Reading.TEST,
            )
        if not isinstance(callee, Closure):
            raise Unreadable("what it calls is not a function of the model")
        name, args = callee.function, (*callee.bound, *args)
        while iteration is not None and name not in iteration.inside:
            if iteration.reading is not Reading.LEAVE:
                return False if iteration.reading is Reading.TEST else NEVER
            iteration = iteration.outer
        if iteration is not None and name == iteration.head:
            return {Reading.TEST: True, Reading.STEP: args, Reading.LEAVE: NEVER}[iteration.reading]
        inside = self._calls.leading_to(name, avoiding=_heads_of(iteration))
        if name not in inside:
            return self._run(callee, args, iteration)
        if name in self._heads and iteration is None:
            raise Unreadable("a function calls itself, and then goes on")
        self._heads.append(name)
        try:
            return loop(
                self._builder,
                lambda way, state: self._run(callee, state, Iteration(name, inside, way, iteration)),
                args,
            )
        finally:
            self._heads.pop()

    def _run(self, callee: Closure, args: Sequence[Any], iteration: Iteration | None) -> Any:
        function = self._functions[callee.function]
        if len(args) != len(function.parameters):
            raise Unreadable(f"a function that takes {len(function.parameters)} arguments is given {len(args)}")
        self._count += len(function.steps) + 1
        if self._count > self._limit:
            raise LoadError(f"the model's functions expand to more than {self._limit:,} nodes, which is the limit")
        if self._depth >= MAX_CALL_DEPTH:
            raise LoadError(f"the model's calls nest more than {MAX_CALL_DEPTH} deep, which is the limit")
        names = {**callee.outer, **dict(zip(function.parameters, args, strict=True))}
        last = function.last_step(self._dependencies)
        self._depth += 1
        try:
            for step in function.steps:
                is_call = step.target in self._functions or step.target in names
                if iteration is not None and is_call and step.output == last:
                    self._enter(step, "call")
                    return self.call(self._lookup(step.target, names), self._arguments(step, names), iteration)
                result = names[step.output] = self._call_step(step, names) if is_call else self._operator(step, names)
                if result is NEVER or isinstance(result, Raised):
                    return result
        finally:
            self._depth -= 1
        if iteration is not None:
            raise Unreadable("a function calls itself, and then goes on")
        return self._lookup(function.result, names)

    def _enter(self, step: Step, subject: str) -> None:
        path = step.proto.domain.removeprefix("Default/")
        if subject == "call":  # it has no path, so it keeps that of the Switch before it
            path, subject = self._builder.path, "Switch"
        self._builder.subject, self._builder.path = subject, path

    def _call_step(self, step: Step, names: Mapping[str, Any]) -> Any:
        self._enter(step, "call")
        args = self._arguments(step, names)
        try:
            with self._builder.region() as nodes:
                result = self.call(self._lookup(step.target, names), args)
        except (Unreadable, CheckError) as error:
            return self._builder.unknown(args, unreadable("control flow", error))
        self._builder.nodes += nodes
        return result

    def _operator(self, step: Step, names: MutableMapping[str, Any]) -> Any:
        builder, primitive = self._builder, self._primitives.get(step.target)
        name = step.target if primitive is None else primitive.op_type
        self._enter(step, name)
        args = self._arguments(step, names)
        if name in ("Partial", "Switch", "UpdateState", "Depend", "Load") and (found := _plumbing(name, args)):
            return found[0]
        args = [each for each in args if each is not MONAD]
        lowering = find_lowering(name)
        if lowering is None:
            return builder.unknown(args, Diagnostic("unknown-operator", f"there is no rule for MindSpore's {name}"))
        target = args[0] if _IN_PLACE.match(name) and args and isinstance(args[0], Value) else None
        try:
            if target is not None and target.name in self._views:
                raise Unreadable("it writes through a view of another tensor")
            with builder.region() as nodes:
                result = lowering(args, self._attributes(step.proto if primitive is None else primitive))
        except LoadError:
            raise
        except Exception as error:  # an entry is plain Python, and meets whatever the file holds
            is_explained = any(isinstance(each, Value) and each.is_lost for each in leaves(tuple(args)))
            return builder.unknown(args, *([] if is_explained else [unreadable(name, error)]))
        builder.nodes += nodes
        if name.endswith("View"):
            self._views.update(each.name for each in leaves(result) if isinstance(each, Value))
        if target is not None and isinstance(result, Value):
            result = names[step.inputs[0]] = builder.tensor(result, target.dtype)
        return result

    def _attributes(self, owner: Any) -> dict[str, Any]:
        found = {each.name: read_attribute(each, lambda x: self._weight(each.name, x)) for each in owner.attribute}  # noqa: B023
        return {"data_format": found["format"], **found} if "format" in found else found

    def _arguments(self, step: Step, names: Mapping[str, Any]) -> list[Any]:
        return [self._lookup(name, names) for name in step.inputs]

    def _lookup(self, name: str, names: Mapping[str, Any]) -> Any:
        if name in names:
            return names[name]
        if name in self._functions:
            return Closure(name, outer={each: names[each] for each in self._captured if each in names})
        if name not in self._globals and name in self._stored:
            self._globals[name] = read_attribute(self._stored[name], lambda x: self._weight(name, x))
        if name in self._globals:
            return self._globals[name]
        return self._builder.unknown((), Diagnostic("undefined-value", f"nothing defines `{name}`"))

    def _weight(self, name: str, tensor: Any) -> Value:
        try:
            return self._builder.weight(name, self._store.weight(name, tensor))
        except CheckError as error:
            self._builder.graph.findings += [attrs.evolve(each, value=name) for each in error.diagnostics]
            return self._builder.weight(name, unreadable_weight(str(error)))


def _heads_of(iteration: Iteration | None) -> tuple[str, ...]:
    return () if iteration is None else (iteration.head, *_heads_of(iteration.outer))


def _plumbing(name: str, args: list[Any]) -> tuple[Any] | None:
    """The result of an operator that only wires functions and side effects together."""
    match name, args:
        case "UpdateState", _:
            return (MONAD,)
        case "Depend" | "Load", [value, *_]:
            return (value,)
        case "Partial", [Closure() as callee, *bound]:
            return (attrs.evolve(callee, bound=(*callee.bound, *bound)),)
        case "Switch", [condition, Closure() | Choice() as then, otherwise]:
            return (Choice(condition, then, otherwise),)
    return None


def unreadable(what: str, error: Exception) -> Diagnostic:
    reason = error.diagnostics[0].message if isinstance(error, CheckError) else str(error)
    return Diagnostic("unknown-operator", f"there is no rule for this form of {what}: {reason}")
