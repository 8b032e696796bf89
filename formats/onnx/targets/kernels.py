"""Whether a runtime has a kernel for a node, or can make do without one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ....abstract import Abstract, AbstractTensor, dtypes
from ....checks import AbortRule
from ..schemas import Form, find_schema
from ..source import OnnxOperation
from ..table import OnnxNode
from .expansion import expanded
from .runtime import Operator, Place, Runtime
from .type_names import type_name

_VENDOR_FUNCTIONS = {
    "com.microsoft.FastGelu": "fast-gelu-as-a-function",
    "com.microsoft.QuickGelu": "quick-gelu-as-a-function",
}


class Use(NamedTuple):
    """An operation, and the values that one node gives it and gets from it. One that is left out is None."""

    operation: OnnxOperation
    inputs: Sequence[Abstract | None]
    outputs: Sequence[Abstract | None]

    @property
    def node(self) -> OnnxNode:
        """Its attributes. Only an operation that has a rule has them."""
        assert self.operation.node is not None
        return self.operation.node

    def at(self, place: Place) -> Abstract | None:
        values = self.outputs if place.is_output else self.inputs
        return values[place.position] if place.position < len(values) else None

    def tensor(self, position: int) -> AbstractTensor:
        """An input. The departure ends unless it is a tensor."""
        return _tensor(self.at(Place(False, position)))

    @property
    def result(self) -> AbstractTensor:
        return _tensor(self.at(Place(True, 0)))

    def operator_in(self, runtime: Runtime) -> Operator | None:
        return runtime.operator(self.operation.domain, self.operation.name, self.operation.opset)

    def deciding_places(self, operator: Operator) -> list[Place | None]:
        """For each slot, the input or output that the runtime looks at: the first that is there."""
        return list(map(self._first_given, operator.slots))

    def types_for(self, operator: Operator) -> list[str | None]:
        """The type in each slot. None if there is none, or it is not known."""
        values = [place and self.at(place) for place in self.deciding_places(operator)]
        return [None if value is None else type_name(value) for value in values]

    def _first_given(self, places: Sequence[Place]) -> Place | None:
        for place in places:
            if self.at(place) is not None:
                return place
        return None


def _tensor(value: Abstract | None) -> AbstractTensor:
    if not isinstance(value, AbstractTensor):
        raise AbortRule
    return value


def without_kernel(runtime: Runtime, use: Use) -> Use | None:
    """The node, or a node of the function that the runtime would put in its place, for which there is no kernel."""
    if use.operator_in(runtime) is None:
        return use
    if _is_constant(use.operation) or has_own_kernel(runtime, use):
        return None
    if _is_vendor_function(runtime, use):
        return None
    steps = expanded(use.operation, use.inputs)
    if steps is None:
        return use
    return next(filter(None, (without_kernel(runtime, Use(*step)) for step in steps)), None)


def misfit_in_older_form(runtime: Runtime, operation: OnnxOperation) -> str | None:
    """ONNX has added versions of operators to opsets that were released already. A release may have the one before."""
    operator = runtime.operator(operation.domain, operation.name, operation.opset)
    if operator is None or operation.node is None or operator.since >= operation.node.version:
        return None
    older = find_schema(operation.domain, operation.name, operator.since)
    types = {name: each.type for name, each in operation.attributes.items()}
    misfit = older and older.misfit(Form(types, operation.node.inputs, operation.node.outputs))
    return misfit[1] if misfit else None


def has_own_kernel(runtime: Runtime, use: Use) -> bool:
    if (operator := use.operator_in(runtime)) is None:
        return False
    if has_kernel(operator, types := use.types_for(operator)):
        return True
    # A node with a float16 input may be computed in float32, between casts that the runtime adds.
    is_half = any(getattr(value, "dtype", None) is dtypes.float16 for value in use.inputs)
    return is_half and has_kernel(operator, ["float" if name == "float16" else name for name in types])


def has_kernel(operator: Operator, types: Sequence[str | None]) -> bool:
    return any(all(map(_takes, kernel, types)) for kernel in operator.kernels)


def _takes(taken: frozenset[str] | None, name: str | None) -> bool:
    return name is None or taken is None or name in taken


def _is_vendor_function(runtime: Runtime, use: Use) -> bool:
    """No release shows the bodies of its own operators, so a probe tells where one runs on float64."""
    probe = _VENDOR_FUNCTIONS.get(use.operation.full_name)
    is_double = all(getattr(value, "dtype", None) is dtypes.float64 for value in use.inputs if value is not None)
    return probe is not None and is_double and runtime.departs(probe)


def _is_constant(operation: OnnxOperation) -> bool:
    """Loading turns it into a weight."""
    return operation.name == "Constant" and not operation.domain
