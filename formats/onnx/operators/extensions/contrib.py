"""Stands in for the schemas of ONNX Runtime's own operators, which `onnx` does not have."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import wraps
from typing import NamedTuple, TypeVar

import attrs

from .....abstract import Abstract, AbstractTensor, DType, as_dtype, dtypes
from .....checks import CheckAndConvert, Diagnostic, make_error
from .....checks.names import suggestion
from ...table import MICROSOFT, Entry, Lowering, OnnxNode, operator
from ...vendor_attributes import ATTRIBUTES, WITH_ANY_ATTRIBUTES

NARROW_FLOATS = dtypes.FLOATS - {dtypes.float64}
HALVES = frozenset({dtypes.float16, dtypes.bfloat16})
BYTES = frozenset({dtypes.int8, dtypes.uint8})

_ATTRIBUTE_TYPES = {"int": int, "float": float, "string": str}
V = TypeVar("V", int, str)


class _Formal(NamedTuple):
    """The declaration of an input or an attribute."""

    name: str
    type: str  # of an input: a type variable, or the name of a dtype
    optional: bool


def _parse(declarations: str, default_type: str) -> tuple[_Formal, ...]:
    parts = (text.partition(":") for text in declarations.split())
    return tuple(_Formal(name.rstrip("?"), kind or default_type, name.endswith("?")) for name, _, kind in parts)


def _has_type(value: object, kind: str) -> bool:
    if kind.endswith("s"):
        return isinstance(value, tuple) and all(_has_type(item, kind[:-1]) for item in value)
    return isinstance(value, _ATTRIBUTE_TYPES[kind])


def _verify_attributes(node: OnnxNode) -> None:
    formals = {formal.name: formal for formal in _parse(ATTRIBUTES.get(node.op_type, ""), "int")}
    for name, value in node.attributes.items():
        if name in formals and not _has_type(value, formals[name].type):
            message = f"{node.op_type} needs `{name}` to be of type {formals[name].type}, but got {value!r}"
            raise make_error("attribute-type", message)
        if name not in formals and not name.startswith("__") and node.op_type not in WITH_ANY_ATTRIBUTES:
            raise make_error("attribute-type", f"{node.op_type} has no attribute `{name}`", suggestion(name, formals))
    for name, formal in formals.items():
        if not formal.optional and name not in node.attributes:
            raise make_error("attribute-type", f"{node.op_type} needs the attribute `{name}`, which is missing")


@attrs.frozen
class _Schema:
    inputs: tuple[_Formal, ...]
    repeat: int
    outputs: int
    required_outputs: int
    types: Mapping[str, Collection[DType]]

    def formals(self, count: int) -> list[_Formal]:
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
        require_outputs(node, range(self.required_outputs))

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
    outputs: int = 1,
    required_outputs: int = 1,
    repeat: int = 0,
    domain: str = MICROSOFT,
    **types: Collection[DType],
) -> Callable[[Entry], Entry]:
    """Like `operator`, and holds each node to the inputs that are declared here.

    `inputs` reads like "x bias? mask?:int32 weight:W". A `?` marks an optional input. After a colon comes a
    dtype, or a type variable whose dtypes a keyword gives. The default is `T`, a float of up to 32 bits.
    The last `repeat` inputs may come any number of times. Of the `outputs`, a node must have the first
    `required_outputs`. The attributes are declared in `vendor_attributes.py`.
    """
    schema = _Schema(_parse(inputs, "T"), repeat, outputs, required_outputs, {"T": NARROW_FLOATS, **types})

    def register(entry: Entry) -> Entry:
        @operator(*names.split(), domain=domain)
        @wraps(entry)
        def checked(node: OnnxNode) -> Lowering:
            schema.verify(node)
            if domain == MICROSOFT:
                _verify_attributes(node)
            made = entry(node)
            lowering = made if isinstance(made, Lowering) else Lowering(made)
            parameters = tuple(formal.name for formal in schema.formals(len(node.inputs)))
            return attrs.evolve(lowering, parameters=parameters, constraints=schema.check_dtypes)

        return entry

    return register


def has_output(node: OnnxNode, index: int) -> bool:
    return index < len(node.outputs) and node.outputs[index]


def require_outputs(node: OnnxNode, indices: Iterable[int], reason: str = "") -> None:
    """`reason` ends the sentence "the operator needs output 1 ...", as "to go with `past`" does."""
    for index in indices:
        if not has_output(node, index):
            needs = f"{node.op_type} needs output {index} {reason}".rstrip()
            raise make_error("arity", f"{needs}, but it is left out")


def require_input_exactly(node: OnnxNode, index: int, name: str, is_wanted: bool, setting: str) -> None:
    """An optional input that `setting`, such as "the rule delta", calls for or rules out."""
    if node.has_input(index) != is_wanted:
        raise make_error(
            "arity", f"{node.op_type} {'needs the' if is_wanted else 'takes no'} input `{name}` with {setting}"
        )


def require_attribute(node: OnnxNode, holds: bool, needs: str) -> None:
    if not holds:
        raise make_error("invalid-attribute", f"{node.op_type} needs {needs}")


def choice(node: OnnxNode, name: str, default: V, *others: V) -> V:
    """An attribute that must be `default` or one of the `others`."""
    value: V = node.get(name, default)
    allowed = ", ".join(sorted(repr(option) for option in {default, *others}))
    require_attribute(node, value in (default, *others), f"`{name}` to be one of {allowed}, but got {value!r}")
    return value


def is_one(node: OnnxNode, name: str, default: int = 0) -> bool:
    """A switch that the runtime compares with 1, so that any other number turns it off."""
    return bool(node.get(name, default) == 1)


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
