"""Holds a node to the schema that `onnx` has for its operator: attributes, arity and dtypes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from enum import Enum
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, NamedTuple, cast

import attrs
import onnx
from onnx import AttributeProto
from onnx.defs import OpSchema

from ...abstract import Abstract, AbstractOptional, AbstractSequence, AbstractTensor, DType, unknown_dtype
from ...abstract.lattice import dtype_in
from ...checks import At, CheckAndConvert, make_error
from .tensors import dtype_named
from .versions import newest_opset

_OPTION = OpSchema.FormalParameterOption
# The opset from which an operator takes a container. Other operators' rules refuse one by themselves.
_FIRST_TAKEN: dict[tuple[str, type], int] = {
    ("Identity", AbstractSequence): 14,
    ("Identity", AbstractOptional): 16,
    ("Loop", AbstractSequence): 13,
    ("Loop", AbstractOptional): 16,
}
_DEPRECATED_BUT_KEPT = frozenset({"GroupNormalization"})  # opset 18's was marked so only years later


class Form(NamedTuple):
    """What a schema sees of a node."""

    attributes: Mapping[str, int]  # their types
    inputs: Sequence[bool]  # whether each is given
    outputs: Sequence[bool]


class _Formal(NamedTuple):
    variable: str | None  # the type variable that ties it to other inputs
    dtypes: Mapping[str, Set[DType]]  # for each kind of value, such as "tensor" or "optional seq tensor"


class Schema:
    def __init__(self, schema: OpSchema) -> None:
        self.raw = schema
        self.domain, self.name, self.version = schema.domain, schema.name, schema.since_version
        self._inputs, self._outputs = list(schema.inputs), list(schema.outputs)
        self._attributes = schema.attributes
        self._accepted: set[tuple[DType | tuple[str, DType], ...]] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return find_schema, (self.domain, self.name, self.version)

    @cached_property
    def defaults(self) -> dict[str, AttributeProto]:
        values = (each.default_value for each in self._attributes.values() if not each.required)
        return {value.name: value for value in values if value.name}

    def parameters(self, count: int) -> tuple[str, ...]:
        names = [each.name for each in self._inputs]
        if names and self._inputs[-1].option == _OPTION.Variadic:
            names[-1:] = [f"{names[-1]}[{index}]" for index in range(count - len(names) + 1)]
        return tuple(names)

    def verify(self, form: Form) -> None:
        """Raise CheckError unless the node fits."""
        if (misfit := self.misfit(form)) is None:
            return
        code, message = misfit
        advice = None
        if fitting := self._opsets_where(lambda other: other.misfit(form) is None):
            advice = f"the node fits {fitting}; if the model's opset was set by hand, convert the model instead"
        raise make_error(code, f"{self.name} (opset {self.version}) {message}", advice)

    def misfit(self, form: Form) -> tuple[str, str] | None:
        """The code and the message of the first way in which the node does not fit."""
        if self.raw.deprecated and self.name not in _DEPRECATED_BUT_KEPT:
            return "malformed", "has been removed from the standard"
        for name, kind in form.attributes.items():
            if name not in self._attributes:
                if not name.startswith("__") and self.name != "LayerNormalization":  # its schema allows any
                    return "attribute-type", f"has no attribute `{name}`"
            elif kind != (wanted := cast(Enum, self._attributes[name].type).value):
                got, needed = (AttributeProto.AttributeType.Name(each).lower() for each in (kind, wanted))
                return "attribute-type", f"needs `{name}` to be of type {needed}, but got {got}"
        for name, attribute in self._attributes.items():
            if attribute.required and name not in form.attributes:
                return "attribute-type", f"needs the attribute `{name}`, which is missing"
        raw = self.raw
        for what, given, formals, least, most in (
            ("input", form.inputs, self._inputs, raw.min_input, raw.max_input),
            ("output", form.outputs, self._outputs, raw.min_output, raw.max_output),
        ):
            if not least <= (count := len(given)) <= most:
                wanted_count = least if least == most else f"at least {least}" if count < least else f"at most {most}"
                plural = "" if (least if count < least else most) == 1 else "s"
                return "arity", f"needs {wanted_count} {what}{plural}, but got {count}"
            for formal, present in zip(formals, given, strict=False):
                if not present and formal.option == _OPTION.Single:
                    return "arity", f"needs the {what} `{formal.name}`, which is left out"
        return None

    def _opsets_where(self, holds: Callable[[Schema], bool]) -> str | None:
        """Such as `opsets 1 to 12`: the nearest stretch of the operator's other versions for which this holds."""
        versions = versions_of(self.domain, self.name)
        stretches = [list(group) for fits, group in groupby(versions, holds) if fits]
        if not stretches:
            return None
        nearest = min(stretches, key=lambda stretch: min(abs(each.version - self.version) for each in stretch))
        first, later = nearest[0].version, versions[versions.index(nearest[-1]) + 1 :]
        if not later:
            return f"opset {first} and later ones"
        last = later[0].version - 1
        return f"opset {first}" if first == last else f"opsets {first} to {last}"

    @cached_property
    def _types(self) -> list[_Formal]:
        # `formal.types` has the same, but cannot be read in onnx 1.20.
        allowed = {each.type_param_str: each.allowed_type_strs for each in self.raw.type_constraints}
        return [_read_formal(formal, allowed) for formal in self._inputs]

    def _formal(self, index: int) -> _Formal:
        return self._types[index if index < len(self._inputs) else -1]

    def check_dtypes(self, check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
        given = tuple([value.dtype if isinstance(value, AbstractTensor) else _container(value) for value in inputs])
        if given not in self._accepted:
            strict = CheckAndConvert(check.facts)  # the given check may be one that takes everything on trust
            self._check_dtypes(strict, inputs)
            if strict.failed:
                self._check_dtypes(check, inputs)
            elif len(given) <= len(self._inputs) + 4:  # a long variadic list would seldom repeat
                self._accepted.add(given)

    def _check_dtypes(self, check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
        tied: dict[str, list[AbstractTensor]] = {}
        for index, value in enumerate(inputs):
            formal = self._formal(index)
            if not isinstance(value, AbstractTensor):
                self._check_container(check, value, formal)
            elif formal.variable in tied:
                tied[formal.variable].append(value)
            elif self._check_dtype(check, value, index) and formal.variable:
                tied[formal.variable] = [value]
        for tensors in tied.values():
            if len(tensors) > 1:
                check.same_dtype(tensors)

    def _check_dtype(self, check: CheckAndConvert, x: AbstractTensor, index: int) -> bool:
        allowed = self._formal(index).dtypes["tensor"]
        if x.dtype in allowed or not allowed:
            return True
        known = len(check.diagnostics)
        check.dtype(x, allowed)
        if len(check.diagnostics) > known and (fitting := self._opsets_where(lambda other: other._takes(index, x))):
            check.diagnostics[-1] = attrs.evolve(check.diagnostics[-1], help=f"it takes {x.dtype} in {fitting}")
        return False

    def _takes(self, index: int, x: AbstractTensor) -> bool:
        return bool(self._inputs) and x.dtype in self._formal(index).dtypes["tensor"]

    def _check_container(self, check: CheckAndConvert, value: Abstract | None, formal: _Formal) -> None:
        if value is None:
            return
        kind, dtype = _container(value)
        if (first := _FIRST_TAKEN.get((self.name, type(value)), 0)) > self.version:
            needs = "opset {} to take {} as {}", first, value, check.name_of(value)
            check.require(False, "argument-kind", *needs, at=[At(value)])
        elif (allowed := formal.dtypes[kind]) and dtype not in allowed and dtype is not unknown_dtype:
            message = f"{self.name} (opset {self.version}) cannot take {value} as {check.name_of(value)}"
            check.report("unsupported-dtype", message, [At(value, None, "dtype")])


def _read_formal(formal: OpSchema.FormalParameter, allowed: Mapping[str, Sequence[str]]) -> _Formal:
    variable = formal.type_str
    return _Formal(variable if formal.is_homogeneous else None, _dtypes_by_kind(*allowed.get(variable, [variable])))


@lru_cache(maxsize=256)  # most operators share a few lists of types
def _dtypes_by_kind(*spellings: str) -> Mapping[str, Set[DType]]:
    dtypes: defaultdict[str, set[DType]] = defaultdict(set)
    for kind, dtype in map(_kind_and_dtype, spellings):
        dtypes[kind].add(dtype)
    return dtypes


@lru_cache(maxsize=512)
def _kind_and_dtype(spelling: str) -> tuple[str, DType]:
    *kinds, name = spelling.rstrip(")").split("(")
    return " ".join(kinds), dtype_named(name)


def _container(value: Abstract | None) -> tuple[str, DType]:
    """Its kind, as in `_Formal.dtypes`, and the dtype of the tensors in it."""
    if isinstance(value, AbstractOptional):
        return f"optional {_container(value.content)[0]}", dtype_in(value)
    kinds = {AbstractTensor: "tensor", AbstractSequence: "seq tensor"}
    return kinds.get(type(value), type(value).__name__), dtype_in(value)


def versions_of(domain: str, name: str) -> list[Schema]:
    """Each version of an operator, the oldest first."""
    found: list[Schema] = []
    opset = newest_opset(domain) or 1
    while opset > 0 and (schema := find_schema(domain, name, opset)):
        found.insert(0, schema)
        opset = schema.version - 1
    return found


@lru_cache(maxsize=1024)
def find_schema(domain: str, name: str, opset: int) -> Schema | None:
    try:
        return Schema(onnx.defs.get_schema(name, min(max(opset, 0), 1 << 20), domain))
    except (onnx.defs.SchemaError, TypeError):
        return None
