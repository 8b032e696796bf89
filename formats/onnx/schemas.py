"""Holds a node to the schema that `onnx` has for its operator: attributes, arity and dtypes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import cast

import onnx
from onnx import AttributeProto
from onnx.defs import OpSchema

from ...abstract import Abstract, AbstractOptional, AbstractSequence, AbstractTensor, DType
from ...checks import At, CheckAndConvert, make_error
from .table import ML, NEWEST_OPSETS
from .tensors import dtype_named

_OPTION = OpSchema.FormalParameterOption
# The opset from which an operator takes a container. Other operators' rules refuse one by themselves.
_FIRST_TAKEN: dict[tuple[str, type], int] = {
    ("Identity", AbstractSequence): 14,
    ("Identity", AbstractOptional): 16,
    ("Loop", AbstractSequence): 13,
    ("Loop", AbstractOptional): 16,
}


class Schema:
    def __init__(self, schema: OpSchema) -> None:
        self.raw = schema
        self.name, self.version = schema.name, schema.since_version
        self._inputs = list(schema.inputs)
        self._attributes = schema.attributes
        self._accepted: set[tuple[DType | type, ...]] = set()

    @cached_property
    def defaults(self) -> list[AttributeProto]:
        return [each.default_value for each in self._attributes.values() if each.default_value.name]

    def parameters(self, count: int) -> tuple[str, ...]:
        names = [each.name for each in self._inputs]
        if names and self._inputs[-1].option == _OPTION.Variadic:
            names[-1:] = [f"{names[-1]}[{index}]" for index in range(count - len(names) + 1)]
        return tuple(names)

    def verify(self, attributes: Iterable[tuple[str, int]], inputs: Sequence[bool], outputs: Sequence[bool]) -> None:
        """Raise CheckError unless the attributes, as (name, type), and the inputs and outputs fit."""
        given = dict(attributes)
        where = f"{self.name} (opset {self.version})"
        for name, kind in given.items():
            if name not in self._attributes:
                if not name.startswith("__") and self.name != "LayerNormalization":  # its schema allows any
                    raise make_error("attribute-type", f"{where} has no attribute `{name}`")
            elif kind != (wanted := int(cast(int, self._attributes[name].type))):
                got, needed = (AttributeProto.AttributeType.Name(each).lower() for each in (kind, wanted))
                raise make_error("attribute-type", f"{where} needs `{name}` to be of type {needed}, but got {got}")
        for name, attribute in self._attributes.items():
            if attribute.required and name not in given:
                raise make_error("attribute-type", f"{where} needs the attribute `{name}`, which is missing")
        raw = self.raw
        for what, count, least, most in (
            ("input", len(inputs), raw.min_input, raw.max_input),
            ("output", len(outputs), raw.min_output, raw.max_output),
        ):
            if not least <= count <= most:
                wanted_count = least if least == most else f"at least {least}" if count < least else f"at most {most}"
                plural = "" if (least if count < least else most) == 1 else "s"
                raise make_error("arity", f"{where} needs {wanted_count} {what}{plural}, but got {count}")
        for formal, present in zip(self._inputs, inputs, strict=False):
            if not present and formal.option == _OPTION.Single:
                raise make_error("arity", f"{where} needs the input `{formal.name}`, which is left out")

    @cached_property
    def _types(self) -> list[tuple[str | None, frozenset[DType]]]:
        """For each input, the type variable that ties it to others, and the dtypes it may have as a tensor."""
        return [
            (
                formal.type_str if formal.is_homogeneous else None,
                frozenset(dtype_named(name[7:-1]) for name in formal.types if name.startswith("tensor(")),
            )
            for formal in self._inputs
        ]

    def check_dtypes(self, check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
        given = tuple([value.dtype if isinstance(value, AbstractTensor) else type(value) for value in inputs])
        if given not in self._accepted:
            self._check_dtypes(check, inputs)
            if not check.failed and len(given) <= len(self._inputs) + 4:  # a long variadic list would seldom repeat
                self._accepted.add(given)

    def _check_dtypes(self, check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
        tied: dict[str, list[AbstractTensor]] = {}
        for index, value in enumerate(inputs):
            if isinstance(value, AbstractTensor):
                variable, allowed = self._types[min(index, len(self._types) - 1)]
                if variable in tied:
                    tied[variable].append(value)
                elif (value.dtype in allowed or not allowed or check.dtype(value, allowed) in allowed) and variable:
                    tied[variable] = [value]
            elif value is not None and (first := _FIRST_TAKEN.get((self.name, type(value)), 0)) > self.version:
                needs = "opset {} to take {} as {}", first, value, check.name_of(value)
                check.require(False, "argument-kind", *needs, at=[At(value)])
        for tensors in tied.values():
            if len(tensors) > 1:
                check.same_dtype(tensors)


@lru_cache(maxsize=1024)
def find_schema(domain: str, name: str, opset: int) -> Schema | None:
    try:
        return Schema(onnx.defs.get_schema(name, min(max(opset, 0), 1 << 20), domain))
    except (onnx.defs.SchemaError, TypeError):
        return None


def newest_opset(domain: str) -> int | None:
    """The newest opset of a standard domain that both the tables and the installed `onnx` know."""
    installed = {"": onnx.defs.onnx_opset_version(), ML: onnx.defs.onnx_ml_opset_version()}
    return min(installed[domain], NEWEST_OPSETS[domain]) if domain in installed else None
