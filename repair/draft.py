"""The new graph, as far as a walk has come. Each node is inferred as it is added."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from onnx import ModelProto, NodeProto, helper

from ..abstract import UNKNOWN, AbstractTensor, Dim, Expr, all_of
from ..checks import CheckError, Facts, LoadError
from ..formats.onnx.reader import ModelReader
from ..formats.onnx.tensors import ExternalData
from ..graph import Graph, Node, Weight
from ..graph.executor import execute
from ..graph.inference.scope import Log, Scope
from ..graph.inference.setting import Setting
from ..primitives import Primitive
from .choices import ConflictError
from .layouts import Layout, merged
from .protos import graphs_in
from .sizes import Sizes

SHAPE_READERS = frozenset({"Shape", "Size"})


@attrs.frozen(eq=False, slots=False)
class Original:
    """The model with its inputs relabelled and its nodes in order, which every walk starts from."""

    model: ModelProto
    external: ExternalData
    sizes: Sizes

    @cached_property
    def reader(self) -> ModelReader:
        return ModelReader(self.model, self.external)

    @cached_property
    def graph(self) -> Graph:
        return self.reader.read()

    @cached_property
    def opset(self) -> int:
        return next((each.version for each in self.model.opset_import if each.domain in ("", "ai.onnx")), 0)

    @cached_property
    def prefix(self) -> str:
        """Of the names that are added. No name in the model starts with it."""
        nodes = [node for graph in graphs_in(self.model.graph) for node in graph.node]
        names = [
            *self.graph.inputs,
            *self.graph.weights,
            *(name for node in nodes for name in (node.name, *node.output)),
        ]
        prefix = "dynamic/"
        while any(name.startswith(prefix) for name in names):
            prefix = f"_{prefix}"
        return prefix


class Draft:
    def __init__(self, original: Original) -> None:
        self.original, self.sizes = original, original.sizes
        self.protos: list[NodeProto] = []
        self.arrays: dict[str, np.ndarray] = {}  # the new initializers
        self.homes: dict[Dim, tuple[str, int]] = {}  # for each symbolic size, the first value and axis that have it
        self.graph = graph = Graph(inputs=original.graph.inputs, weights=dict(original.graph.weights))
        self.from_data = set(graph.inputs) - set(graph.weights)  # the values that the inputs' elements reach
        self.guesses: dict[str, str] = {}  # by operator: an edit whose constant may have been meant as it was
        self._constants = set(graph.weights)
        self._producers: dict[str, Node] = {}
        self._added: dict[object, str] = {}
        self._layouts: dict[str, Sequence[Layout]] = {}
        self._layouts_by_size: dict[Dim, set[Layout]] = {}
        premise = all_of(original.graph.premise, *(symbol.dim >= 1 for symbol in self.sizes.exported))
        self.scope = Scope(graph, Facts().given(premise), Log())
        for name, value in Setting(original.graph).input_values().items():
            self.scope.define(name, value)
            self._note_sizes(name, ())
        for name, weight in graph.weights.items():
            self.scope.define(name, weight.abstract)

    def tensor(self, name: str) -> AbstractTensor:
        value = self.scope.values[name]
        return value if isinstance(value, AbstractTensor) else UNKNOWN

    def dims(self, name: str) -> tuple[Dim, ...]:
        """Empty for a value of unknown rank, too."""
        x = self.tensor(name)
        return () if x.rank is None else x.shape.dims

    def layout(self, name: str, axis: int) -> Layout:
        layouts = self._layouts.get(name)
        return layouts[axis] if layouts else merged([self.dims(name)[axis]])

    def layout_of_size(self, dim: Dim) -> Layout:
        """The layout that every axis of this size has had. If they differ, the axis counts as a whole."""
        known = self._layouts_by_size.get(dim, ())
        return next(iter(known)) if len(known) == 1 else merged([dim])

    def copy_layouts(self, source: str, name: str) -> None:
        self._layouts[name] = self._layouts[source]

    def producer(self, name: str) -> Node | None:
        return self._producers.get(name)

    def is_constant(self, name: str) -> bool:
        return name in self._constants

    def array(self, name: str) -> np.ndarray:
        """The elements of a constant."""
        if (known := self.tensor(name).value) is not None:
            return known
        try:
            if name in self.graph.weights:
                return self.graph.weights[name].load()
            node = self._producers[name]
            operands = {each: Weight.of(self.array(each)) for each in node.inputs if each}
            result: np.ndarray = execute(
                Graph(nodes=[node], weights=operands, outputs=[name]), (), verify=False, progress=None
            )[name]
        except (LoadError, CheckError) as error:
            reason = error.diagnostics[0].message if isinstance(error, CheckError) else str(error)
            raise ConflictError(f"the elements of `{name}` are needed, but {reason}") from None
        return result

    def append(self, proto: NodeProto, node: Node, layouts: Mapping[int, Layout] = {}) -> None:
        """Add a node as it is. `layouts` are for those axes of its first output that it makes."""
        self.protos.append(proto)
        self.graph.nodes.append(node)
        self.scope.run([node])
        action, reads = node.operation.action, [name for name in node.reads if name]
        is_pure = isinstance(action, Weight) or (isinstance(action, Primitive) and not action.is_random)
        is_constant = is_pure and self._constants.issuperset(reads)
        is_data = proto.op_type not in SHAPE_READERS and not self.from_data.isdisjoint(reads)
        for name in filter(None, node.outputs):
            self._producers[name] = node
            if is_constant or self.tensor(name).value is not None:
                self._constants.add(name)
            elif is_data:
                self.from_data.add(name)
            self._note_sizes(name, reads, layouts if name == node.outputs[0] else {})

    def add(self, op_type: str, *inputs: str, since: int = 1, **attributes: Any) -> str:
        """The output of a new node, or of an equal one that was added before. `since` is the opset that it needs."""
        key = op_type, inputs, repr(attributes)
        if key not in self._added:
            if self.original.opset < since:
                advice = f"convert the model to opset {since} or a newer one first"
                raise ConflictError(
                    f"the edit needs {op_type} of opset {since}, and the model has an older one", advice
                )
            name = self._added[key] = self._new_name(op_type)
            proto = helper.make_node(op_type, inputs, [name], name, **attributes)
            self.append(proto, self.original.reader.read_node(proto))
        return self._added[key]

    def constant(self, elements: np.ndarray | Sequence[int] | int) -> str:
        """A new initializer. Python integers are int64."""
        array = elements if isinstance(elements, np.ndarray) else np.array(elements, np.int64)
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._added:
            name = self._added[key] = self._new_name("constant")
            self.arrays[name], self.graph.weights[name] = array, Weight.of(array)
            self.scope.define(name, self.graph.weights[name].abstract)
            self._constants.add(name)
        return self._added[key]

    def _new_name(self, kind: str) -> str:
        return f"{self.original.prefix}{kind}_{len(self._added)}"

    def _note_sizes(self, name: str, sources: Sequence[str], made: Mapping[int, Layout] = {}) -> None:
        dims = self.dims(name)
        if not any(isinstance(dim, Expr) for dim in dims):
            return
        layouts = [made.get(axis) or self._inherited(dim, axis - len(dims), sources) for axis, dim in enumerate(dims)]
        self._layouts[name] = layouts
        for axis, (dim, layout) in enumerate(zip(dims, layouts, strict=True)):
            if isinstance(dim, Expr):
                self.homes.setdefault(dim, (name, axis))
                if layout != (dim,):
                    self._layouts_by_size.setdefault(dim, set()).add(layout)

    def _inherited(self, dim: Dim, from_end: int, sources: Iterable[str]) -> Layout:
        """The layout of the operands' axes that have this size; if they differ, of one in the same place."""
        if isinstance(dim, int):
            return merged([dim])
        found: dict[Layout, bool] = {}
        for name in sources:
            dims = self.dims(name)
            for axis in (axis for axis, other in enumerate(dims) if other == dim):
                layout = self.layout(name, axis)
                found[layout] = found.get(layout, False) or axis - len(dims) == from_end
        if found:
            return max(found, key=lambda layout: (layout != (dim,), found[layout]))
        return (dim,) if dim.atom else self.layout_of_size(dim)
