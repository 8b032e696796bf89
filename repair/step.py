"""One node of the original, while the rules for it look at it and edit it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

from onnx import NodeProto, helper

from ..abstract import AbstractTensor, Dim, Expr, dim_text
from ..graph import Node
from . import arithmetic
from .choices import Chooser
from .draft import Draft
from .layouts import Layout

T = TypeVar("T", bound=Hashable)


class Edit(NamedTuple):
    """One change to a model. `node` and `op` are None if it is not to a node."""

    text: str
    node: str | None = None
    op: str | None = None


def node_text(node: Node) -> str:
    return f"{node.operation.name} `{node.name or node.value}`"


def listed(dims: Sequence[Dim]) -> str:
    return f"[{', '.join(map(dim_text, dims))}]"


class Step:
    def __init__(self, draft: Draft, chooser: Chooser, index: int, proto: NodeProto, node: Node) -> None:
        self.draft, self.sizes, self._chooser, self._index = draft, draft.sizes, chooser, index
        self.proto, self._node = proto, node
        self.inputs: list[str] = list(node.inputs)
        self.layouts: dict[int, Layout] = {}  # of those axes of the first output that the node makes
        self.edits: list[Edit] = []
        self._is_stale = False

    @property
    def node(self) -> Node:
        if self._is_stale:
            self._node, self._is_stale = self.draft.original.reader.read_node(self.proto), False
        return self._node

    @property
    def choices_made(self) -> int:
        return len(self._chooser.made)

    def has_input(self, position: int) -> bool:
        return position < len(self.inputs) and bool(self.inputs[position])

    def tensor(self, position: int) -> AbstractTensor:
        return self.draft.tensor(self.inputs[position])

    def dims(self, position: int) -> tuple[Dim, ...]:
        return self.draft.dims(self.inputs[position])

    def attribute(self, name: str, default: Any = None) -> Any:
        return next((helper.get_attribute_value(each) for each in self.proto.attribute if each.name == name), default)

    def integers(self, position: int, attribute: str = "") -> list[Dim] | None:
        """An integer operand's elements, if all are known. An older opset has them in `attribute`."""
        if not self.has_input(position):
            given = self.attribute(attribute)
            return None if given is None else list(given)
        elements = self.tensor(position).elements
        known = [each for each in elements or () if isinstance(each, int | Expr)]
        return known if elements is not None and len(known) == len(elements) else None

    def choose(self, subject: str, about: Dim, likely: Sequence[T], unlikely: Sequence[T] = ()) -> T:
        """One of the ways to read a constant that bears on the size `about`."""
        return self._chooser.choose(self._index, subject, likely, unlikely, not self.sizes.varies_otherwise(about))

    def known_sizes(self, value: int) -> list[Dim]:
        """The sizes so far that had this value at the export, the earliest first."""
        return [dim for dim in self.draft.homes if self.sizes.as_exported(dim) == value]

    def set_input(self, position: int, name: str) -> None:
        self.inputs += [""] * (position + 1 - len(self.inputs))
        self.inputs[position] = name
        self._own_proto().input[:] = self.inputs

    def set_attribute(self, name: str, value: object) -> None:
        """None removes it."""
        proto = self._own_proto()
        kept = [each for each in proto.attribute if each.name != name]
        del proto.attribute[:]
        proto.attribute.extend(kept if value is None else [*kept, helper.make_attribute(name, value)])

    def set_integers(self, position: int, what: str, dims: Sequence[Dim], shown: Sequence[Dim] = ()) -> None:
        """Give an integer operand these elements, if it has others. `shown` is a plainer way to say them."""
        old, x = self.integers(position) or [], self.tensor(position)
        if old != list(dims):
            name = arithmetic.reshaped(self.draft, arithmetic.vector(self.draft, dims), x.shape.dims)
            self.set_input(position, arithmetic.cast(self.draft, name, x.dtype))
            self.note(f"{what} {listed(old)} -> {listed(shown or dims)}")

    def follow_whole_axis(self, subject: str, dim: Dim, follows: T, written: T) -> T:
        """For an operand with which the node left an axis as it was. The source may have fixed it there by chance."""
        choice = self.choose(subject, dim, [follows], [written])
        if choice != written and self.sizes.varies_otherwise(dim):
            where = node_text(self._node)
            text = f"that {where} takes the whole of {dim} at every size: the source may have fixed it at {written}"
            self.draft.guesses.setdefault(self.proto.op_type, text)
        return choice

    def note(self, text: str) -> None:
        self.edits.append(Edit(text, self.proto.name or self._node.value, self.proto.op_type))

    def _own_proto(self) -> NodeProto:
        """A copy, since other walks start from the same one."""
        copy = NodeProto()
        copy.CopyFrom(self.proto)
        self.proto, self._is_stale = copy, True
        return copy
