"""The table that maps ONNX operators onto primitives, and the view of a node that its entries get."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import attrs
import numpy as np

from ...abstract import Abstract, DType, dtypes, unknown_dtype
from ...checks import CheckAndConvert, Diagnostic, make_error
from ...graph import Action, Weight

MICROSOFT = "com.microsoft"
ML = "ai.onnx.ml"
NEWEST_OPSETS = {"": 29, ML: 5}  # that the entries were written for

Constraints: TypeAlias = Callable[[CheckAndConvert, Sequence[Abstract | None]], None]


def canonical_domain(name: str) -> str:
    """The default domain has two spellings."""
    return "" if name == "ai.onnx" else name


@attrs.frozen(eq=False)
class OnnxNode:
    """A node without its names. Its attributes have been checked against the schema, if there is one."""

    op_type: str
    version: int  # the opset in which this form of the operator appeared; without a schema, the model's opset
    attributes: Mapping[str, Any]  # ints, floats, str, tuples of them, Weight or Graph; with the schema's defaults
    inputs: tuple[bool, ...]  # whether each is given
    outputs: tuple[bool, ...]
    findings: list[Diagnostic] = attrs.Factory(list)

    def __getitem__(self, name: str) -> Any:
        """An attribute that must be there."""
        if name not in self.attributes:
            raise make_error("attribute-type", f"{self.op_type} needs the attribute `{name}`, which is missing")
        return self.attributes[name]

    def get(self, name: str, default: Any = None) -> Any:
        """An optional attribute, which must have the type of `default`, if that is not None."""
        value = self.attributes.get(name, default)
        if default is not None and type(value) is not type(default):
            raise make_error(
                "attribute-type", f"{self.op_type} needs `{name}` to be {type(default).__name__}, but got {value!r}"
            )
        return value

    def flag(self, name: str, default: bool = False) -> bool:
        """The node is still inferred with another value than 0 or 1, though runtimes read that in different ways."""
        value = self.get(name, int(default))
        if value not in (0, 1):
            message = f"{self.op_type} needs `{name}` to be 0 or 1, but got {value}"
            self.findings.append(Diagnostic("invalid-attribute", message))
        return bool(value)

    def is_nonzero(self, name: str) -> bool:
        """A flag for which the specification allows any integer."""
        return bool(self.get(name, 0))

    def dtype(self, name: str, *, takes_zero: bool = False) -> DType | None:
        """The element type that an optional attribute names. With `takes_zero`, a 0 is the same as none."""
        from .tensors import DTYPES  # it imports onnx, which registering a plugin's operator should not

        code = self.get(name, 0)
        if (code or (name in self.attributes and not takes_zero)) and DTYPES.get(code, unknown_dtype) is unknown_dtype:
            raise make_error(
                "invalid-attribute", f"{self.op_type} needs `{name}` to be an element type, but got {code}"
            )
        return DTYPES[code] if code else None

    def has_input(self, index: int) -> bool:
        return index < len(self.inputs) and self.inputs[index]


@attrs.frozen
class Lowering:
    action: Action
    operands: tuple[int | Weight | None, ...] | None = None
    results: tuple[int, ...] | None = None
    parameters: tuple[str, ...] = ()  # the inputs' names, for an operator without a schema
    constraints: Constraints | None = None  # what it needs of its inputs, beyond its schema and its action's rules


def lower(action: Action, *operands: int | Weight | None, results: tuple[int, ...] | None = None) -> Lowering:
    """`action` on operands that are each the position of an input, a `constant`, or None.

    `results` picks the result for each output of the node, where they are not the first in order.
    """
    return Lowering(action, operands or None, results)


def constant(value: Any, dtype: DType = dtypes.int64) -> Weight | None:
    """An attribute as an operand; None stays None."""
    return None if value is None else Weight.of(np.array(value, dtype.numpy))


Entry: TypeAlias = Callable[[OnnxNode], "Action | Lowering"]
E = TypeVar("E", bound=Entry)

_TABLE: dict[tuple[str, str], Entry] = {}  # by domain and name
_OVERRIDES: dict[tuple[str, str], Entry] = {}


def operator(*names: str, domain: str = "") -> Callable[[E], E]:
    """Register the decorated function, which returns a primitive for the node's inputs, or a `lower(...)`.

    It is called once for each distinct node of a model, and may raise CheckError.
    """

    def register(entry: E) -> E:
        is_own = entry.__module__.startswith(f"{__package__}.operators.")
        (_TABLE if is_own else _OVERRIDES).update(dict.fromkeys(((domain, name) for name in names), entry))
        return entry

    return register


def entry_of(domain: str, name: str) -> Entry | None:
    """Of those registered so far. A user's entry comes before ours."""
    return _OVERRIDES.get((domain, name)) or _TABLE.get((domain, name))


def registered() -> set[tuple[str, str]]:
    return {*_TABLE, *_OVERRIDES}


def is_users(domain: str, name: str) -> bool:
    """Whether the entry for this operator comes from a plugin or a program."""
    return (domain, name) in _OVERRIDES
