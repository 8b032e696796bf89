"""Follows a plan."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from ...abstract import UNKNOWN, Abstract, AbstractTensor, Rewriter, Symbol, map_dims
from ...abstract.conformance import Conformance
from ...abstract.elements import MAX_ELEMENTS
from ...checks import Facts
from ...kernels.registry import as_arrays
from ..inference.scope import Log, Scope
from ..ir import Control, Graph, Node
from .control import run_control
from .faults import fault_at, require_conformance
from .plan import Plan, Step
from .reuse import free_operands, write_in_place
from .runtime_values import describe

Values = dict[Hashable, Any]


@attrs.frozen
class Expected:
    """What the check of the whole model says of one graph's values, and of those of the graphs inside it."""

    values: Mapping[str, Abstract | None]
    inner: Mapping[tuple[Node, Graph], Expected]

    @classmethod
    def of(cls, scope: Scope) -> Expected:
        inner = {(node, body.graph): cls.of(body) for node, bodies in scope.inner.items() for body in bodies}
        return cls(scope.values, inner)


@attrs.frozen
class Machine:
    """The settings of one run. All that a run changes is local to `run`, so threads can share a plan."""

    backend: str
    trusts_proofs: bool  # if not, every node's rules see its actual operands first
    verifies: bool
    sizes: Mapping[Symbol, int]

    def run(
        self,
        plan: Plan,
        given: Mapping[str, Any],
        after: Callable[[Step, Values], None] | None = None,
        expected: Expected | None = None,
    ) -> list[Any]:
        """The outputs, given the inputs and the outer values that the graph uses."""
        live: Values = {**given}  # type: ignore[dict-item]
        constants, trusts_proofs = plan.constants, self.trusts_proofs
        for step in plan.steps:
            try:
                operands = [live[key] if key in live else constants[key] for key in step.operands]
                result: Any
                if step.guard is None:
                    result = self._control(plan, step, operands, live, expected)
                elif step.is_proved and trusts_proofs:
                    result = self._call(plan, step, operands, live)
                else:
                    result = self._guarded_call(plan, step, operands, live)
                del operands
                if type(result) is tuple:
                    for position, name in step.results:
                        live[name] = as_arrays(result[position])
                else:
                    for _, name in step.results:
                        live[name] = result if type(result) is np.ndarray else as_arrays(result)
                del result
            except MemoryError as error:
                error.add_note(f"while running {step.node}")
                raise
            except Exception as error:
                raise fault_at(step.node, error) from error
            if after is not None:
                after(step, live)
            for name in step.dying:
                del live[name]
        return _fetch(plan, live, plan.outputs)

    def _call(self, plan: Plan, step: Step, operands: list[Any], live: Values) -> Any:
        dtype = getattr(operands[0], "dtype", None) if operands else None
        kernel = step.kernels.get(dtype) or step.kernel_for(dtype, self.backend)
        if kernel.in_place and step.guard and (free := free_operands(step, operands, live)):
            inferred = step.guard(_fetch(plan, live, step.node.inputs))
            if len(inferred) == 1 and isinstance(inferred[0], AbstractTensor):
                out = write_in_place(step, kernel.in_place, inferred[0], free, operands, live)
                if out is not None:
                    return out
        return kernel.function(step.action, *operands)

    def _guarded_call(self, plan: Plan, step: Step, operands: list[Any], live: Values) -> Any:
        assert step.guard is not None
        inferred = step.guard(_fetch(plan, live, step.node.inputs))
        result = self._call(plan, step, operands, live)
        if self.verifies and inferred:
            conformance, results = Conformance(), result if type(result) is tuple else (result,)
            for position, name in step.results:
                if position < len(inferred):
                    require_conformance(conformance, name, inferred[position], as_arrays(results[position]))
        return result

    def _control(
        self, plan: Plan, step: Step, operands: list[Any], live: Values, expected: Expected | None
    ) -> tuple[Any, ...]:
        def run(graph: Graph, inputs: Sequence[Any]) -> list[Any]:
            given = dict(zip(graph.captures, _fetch(plan, live, graph.captures), strict=True))
            given.update(zip(graph.inputs, inputs, strict=False))
            return self.run(plan.inner[graph], given, None, expected and expected.inner.get((step.node, graph)))

        def infer() -> Sequence[Abstract]:
            node, scope = step.node, Scope(Graph(), Facts(), Log())
            for name, value in zip(node.reads, _fetch(plan, live, node.reads), strict=True):
                is_small = isinstance(value, np.ndarray) and value.size <= MAX_ELEMENTS
                scope.define(name, None if value is None else describe(value, with_elements=is_small))
            scope.run([node])
            found = [scope.values[name] or AbstractTensor(None, "float32") for name in node.outputs]
            if expected is None:
                return found
            wanted = (map_dims(expected.values[name] or UNKNOWN, Rewriter(self.sizes)) for name in node.outputs)
            return list(map(_as_expected, found, wanted))

        assert isinstance(step.action, Control)
        return tuple(run_control(step.action, operands, run, infer))


def _as_expected(found: Abstract, expected: Abstract) -> Abstract:
    """A body that does not run need not fit its operands. Later nodes were proved on the shape that was expected."""
    if not isinstance(expected, AbstractTensor) or expected.rank is None:
        return found
    if not isinstance(found, AbstractTensor) or found.rank != expected.rank:
        return expected
    pairs = zip(expected.shape, found.shape, strict=True)
    return AbstractTensor([dim if isinstance(dim, int) else other for dim, other in pairs], found.dtype)


def _fetch(plan: Plan, live: Values, names: Sequence[str]) -> list[Any]:
    return [live[name] if name in live else plan.constants[name] for name in names]
