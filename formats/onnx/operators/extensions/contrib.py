"""Stands in for the schemas of ONNX Runtime's own operators, which `onnx` does not have."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import wraps
from typing import NamedTuple

import attrs

from .....abstract import Abstract, AbstractTensor, DType, as_dtype, dtypes
from .....checks import CheckAndConvert, Diagnostic, make_error
from ...table import MICROSOFT, Entry, Lowering, OnnxNode, operator

NARROW_FLOATS = dtypes.FLOATS - {dtypes.float64}
BYTES = frozenset({dtypes.int8, dtypes.uint8})


class _Input(NamedTuple):
    name: str
    type: str  # a type variable, or the name of a dtype
    optional: bool

    @staticmethod
    def parse(text: str) -> _Input:
        name, _, variable = text.partition(":")
        return _Input(name.rstrip("?"), variable or "T", name.endswith("?"))


@attrs.frozen
class _Schema:
    inputs: tuple[_Input, ...]
    repeat: int
    outputs: int
    attributes: tuple[str, ...]  # those that must be there
    types: Mapping[str, Collection[DType]]

    def formals(self, count: int) -> list[_Input]:
        """The declaration of each of a node's `count` inputs."""
        formals = list(self.inputs)
        while self.repeat and len(formals) < count:
            formals += self.inputs[-self.repeat :]
        return formals

    def verify(self, node: OnnxNode) -> None:
        formals = self.formals(len(node.inputs))
        for what, count, most in (("inputs", node.inputs, len(formals)), ("outputs", node.outputs, self.outputs)):
            if len(count) > most:
                raise make_error("arity", f"{node.op_type} has at most {most} {what}, but got {len(count)}")
        for index, formal in enumerate(formals):
            if not (formal.optional or node.has_input(index)):
                raise make_error("arity", f"{node.op_type} needs the input `{formal.name}`, which is left out")
        for name in self.attributes:
            if name not in node.attributes:
                raise make_error("attribute-type", f"{node.op_type} needs the attribute `{name}`, which is missing")

    def check_dtypes(self, check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
        tied: dict[str, list[AbstractTensor]] = {}
        for formal, value in zip(self.formals(len(inputs)), inputs, strict=False):
            if not isinstance(value, AbstractTensor):
                continue
            if formal.type not in self.types:
                check.dtype(value, (as_dtype(formal.type),))
            elif formal.type in tied or check.dtype(value, self.types[formal.type]) is value.dtype:
                tied.setdefault(formal.type, []).append(value)
        for tensors in tied.values():
            check.same_dtype(tensors)


def contrib(
    names: str,
    inputs: str,
    *,
    attributes: str = "",
    outputs: int = 1,
    repeat: int = 0,
    domain: str = MICROSOFT,
    **types: Collection[DType],
) -> Callable[[Entry], Entry]:
    """Like `operator`, and holds each node to the inputs that are declared here.

    `inputs` reads like "x bias? mask?:int32 weight:W". A `?` marks an optional input. After a colon comes a
    dtype, or a type variable whose dtypes a keyword gives. The default is `T`, a float of up to 32 bits.
    The last `repeat` inputs may come any number of times. `attributes` names those that a node must have.
    """
    schema = _Schema(
        tuple(map(_Input.parse, inputs.split())),
        repeat,
        outputs,
        tuple(attributes.split()),
        {"T": NARROW_FLOATS, **types},
    )

    def register(entry: Entry) -> Entry:
        @operator(*names.split(), domain=domain)
        @wraps(entry)
        def checked(node: OnnxNode) -> Lowering:
            schema.verify(node)
            made = entry(node)
            lowering = made if isinstance(made, Lowering) else Lowering(made)
            parameters = tuple(formal.name for formal in schema.formals(len(node.inputs)))
            return attrs.evolve(lowering, parameters=parameters, constraints=schema.check_dtypes)

        return entry

    return register


def require_at_least(node: OnnxNode, name: str, least: float) -> None:
    """Refuse an attribute that is given, and is below `least`."""
    if (value := node.get(name, least)) < least:
        raise make_error("invalid-attribute", f"{node.op_type} needs `{name}` to be at least {least}, but got {value}")


def without_rule(node: OnnxNode, *switches: str, **defaults: int) -> Lowering | None:
    """An unknown operator, if the node turns on one of these `switches` or departs from these `defaults`."""
    for name, default in (dict.fromkeys(switches, 0) | defaults).items():
        if node.get(name, default) != default:
            message = f"there is no rule for {node.op_type} with `{name}` set to {node[name]}"
            node.findings.append(Diagnostic("unknown-operator", message))
            return Lowering(None)
    return None
