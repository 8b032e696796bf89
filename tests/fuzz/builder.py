"""Builds a graph move by move. Each move is run at one set of sizes, so the next knows what it has to fit."""

import functools
import itertools

import attrs
import numpy as np
import onnx
from onnx import helper

from .models import VENDOR, data, declared_as, model_of, reads


class Unfit(Exception):  # noqa: N818 - it reports no fault
    """The move does not apply to the values at hand, or to the opset."""


@attrs.define(eq=False)
class Value:
    name: str
    array: object = None  # at the home sizes; a list for a sequence, and None until it has been run

    @property
    def shape(self):
        return self.array.shape

    @property
    def rank(self):
        return self.array.ndim

    @property
    def dtype(self):
        return self.array.dtype


@functools.cache
def signature(op, opset):
    """The names of an operator's inputs and of its attributes, or None if the opset lacks it."""
    if not onnx.defs.has(op, opset) or (schema := onnx.defs.get_schema(op, opset)).deprecated:
        return None
    return [each.name for each in schema.inputs], set(schema.attributes)


@attrs.define
class Builder:
    chance: object
    runtime: object
    opset: int
    values: list = attrs.Factory(list)  # those that have been run
    inputs: list = attrs.Factory(list)  # those of them that are the model's inputs
    constants: dict = attrs.Factory(dict)
    functions: dict = attrs.Factory(dict)
    calls: list = attrs.Factory(list)  # each function's first call, with its arguments
    nodes: list = attrs.Factory(list)
    pending: list = attrs.Factory(list)  # the nodes of the move that is being made
    numbers: object = attrs.Factory(itertools.count)

    def inner(self, *inputs):
        """A builder for a subgraph, which sees the values around it."""
        return attrs.evolve(self, values=[*self.values, *inputs], nodes=[], pending=[])

    # Chance

    def one_of(self, *options):
        return self.chance.choice(options)

    def between(self, low, high):
        return self.chance.randint(low, max(low, high))

    def maybe(self, share=0.5):
        return self.chance.random() < share

    def axis(self, rank):
        return self.spelled(self.between(0, rank - 1), rank)

    def axes(self, rank):
        return [self.spelled(axis, rank) for axis in self.chance.sample(range(rank), self.between(1, rank))]

    def spelled(self, axis, rank):
        return axis - rank if self.opset >= 11 and self.maybe(0.3) else axis

    def pick(self, fits):
        """One of the values that fit, most likely a recent one."""
        fitting = [each for each in self.values if fits(each.array)]
        if not fitting:
            raise Unfit
        return self.chance.choices(fitting, [(index + 1) ** 2 for index in range(len(fitting))])[0]

    def tensor(self, least=0, most=5, dtype=None):
        """A tensor with a rank between `least` and `most`. A lone size is seldom what is meant."""
        smallest = 0 if self.maybe(0.15) else 2

        def fits(x):
            is_tensor = isinstance(x, np.ndarray) and x.size >= smallest
            return is_tensor and least <= x.ndim <= most and (dtype is None or x.dtype == dtype)

        return self.pick(fits)

    def floats(self, least=0, most=5):
        return self.tensor(least, most, "float32")

    # Nodes

    def name(self, prefix="v"):
        return f"{prefix}{next(self.numbers)}"

    def constant(self, value, dtype=None):
        array = np.asarray(value)
        made = Value(self.name("k"), array.astype(dtype or ("float32" if array.dtype == float else array.dtype)))
        self.constants[made.name] = made.array
        return made

    def weight(self, *shape, dtype="float32"):
        return self.constant(data(dtype, shape, self.between(0, 99)), dtype)

    def node(self, op, *inputs, outputs=None, gives=None, **named):
        """Add a node. A named argument becomes an attribute or an input, as the opset has it.

        `gives` is its value at the home sizes, for a move that needs it before it has been run.
        """
        if signature(op, self.opset) is None:
            raise Unfit
        parameters, attribute_names = signature(op, self.opset)
        operands, attributes = dict(enumerate(inputs)), {}
        for key, given in named.items():
            if given is None:
                continue
            if key in attribute_names:
                attributes[key] = given.array.tolist() if isinstance(given, Value) else given
            elif key in parameters:
                operands[parameters.index(key)] = given
            else:
                raise Unfit
        if [] in attributes.values():
            raise Unfit
        in_order = [operands.get(index) for index in range(max(operands, default=-1) + 1)]
        return self.any_node("", op, in_order, attributes, outputs, gives)

    def vendor(self, op, *inputs, outputs=None, **attributes):
        """Add a node of ONNX Runtime's own domain."""
        return self.any_node(VENDOR, op, inputs, attributes, outputs)

    def any_node(self, domain, op, inputs, attributes, outputs=None, gives=None):
        names = [self._operand(each) for each in inputs]
        while names and not names[-1]:
            names.pop()
        results = [Value(self.name(), None if gives is None else np.asarray(gives)) for _ in range(outputs or 1)]
        made = [each.name for each in results]
        self.pending.append(helper.make_node(op, names, made, made[0], domain=domain, **attributes))
        return results if outputs else results[0]

    def _operand(self, given):
        return "" if given is None else (given if isinstance(given, Value) else self.constant(given)).name

    def cast(self, x, dtype):
        return self.node("Cast", x, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def settle(self):
        """Run the pending nodes, and keep them if that works. Returns the runtime's status."""
        wanted = {name for node in self.pending for name in reads(node)}
        feeds = {each.name: each.array for each in self.values if each.name in wanted}
        inputs = [declared_as(name, array) for name, array in feeds.items()]
        model = model_of(self.pending, inputs, self.constants, self.opset, self.functions)
        ((status, result),) = self.runtime.run(model, [feeds])
        if status == "ran":
            self.values += [Value(name, array) for name, array in result.items() if _is_usable(array)]
            self.nodes += self.pending
            self.pending = []
        return status

    def settled(self, value):
        """`value` with its array, for a move that goes on from it."""
        if self.pending and self.settle() != "ran":
            raise Unfit
        return next((each for each in self.values if each.name == value.name), value)

    # Sizes, as vectors of one int64 whose value at the home sizes is known

    def dim(self, x, axis):
        """The size of an axis, read in one of the ways that exporters have."""
        axis, gives = axis % x.rank, [x.shape[axis]]
        if self.opset >= 15 and self.maybe():
            return self.node("Shape", x, start=self.spelled(axis, x.rank), end=axis + 1, gives=gives)
        shape = self.node("Shape", x)
        if self.maybe(0.7):
            return self.node("Gather", shape, [self.spelled(axis, x.rank)], gives=gives)
        if self.maybe():
            return self.node("Slice", shape, starts=[axis], ends=[axis + 1], gives=gives)
        return self.node("Unsqueeze", self.node("Gather", shape, axis), axes=[0], gives=gives)

    def any_size(self):
        def is_size(x):
            return isinstance(x, np.ndarray) and x.shape == (1,) and x.dtype == "int64" and abs(int(x[0])) < 40

        if self.maybe(0.7) and any(is_size(each.array) for each in self.values):
            return self.pick(is_size)
        x = self.tensor(1)
        return self.dim(x, self.axis(x.rank))

    def size(self, wanted):
        """What is `wanted` at the home sizes: a constant, or something that varies."""
        if self.maybe(0.45):
            return self.constant([wanted])
        size = self.any_size()
        gap = wanted - size.array.item()
        return self.node("Add", size, [gap], gives=[wanted]) if gap else size

    def size_like(self, x, axis):
        """Mostly the size of that axis; else something that equals it at the home sizes."""
        return self.dim(x, axis) if self.maybe(0.7) else self.size(x.shape[axis])

    def vector(self, items):
        """Ints and sizes, joined."""
        items = list(items)
        numbers = np.array([each.array.item() if isinstance(each, Value) else each for each in items], np.int64)
        if all(not isinstance(each, Value) or each.name in self.constants for each in items):
            return self.constant(numbers)
        parts = [each if isinstance(each, Value) else [each] for each in items]
        return parts[0] if len(parts) == 1 else self.node("Concat", *parts, axis=0, gives=numbers)

    def scalar(self, size):
        if size.name in self.constants:
            return self.constant(size.array.item())
        return self.node("Squeeze", size, axes=[0], gives=size.array.item())

    def shaped(self, sizes, dtype="float32"):
        """A tensor of these sizes: one at hand, a weight, or one made to measure."""
        shape = tuple(each.array.item() if isinstance(each, Value) else each for each in sizes)
        if min(shape, default=0) < 0 or np.prod(shape) > 2000:
            raise Unfit

        def fits(x):
            return isinstance(x, np.ndarray) and (x.shape, x.dtype) == (shape, dtype)

        if self.maybe(0.6) and any(fits(each.array) for each in self.values):
            return self.pick(fits)
        if self.maybe(0.4) or not shape:
            return self.weight(*shape, dtype=dtype)
        return self.node("Expand", self.weight(dtype=dtype), self.vector(sizes), gives=np.zeros(shape, dtype))


def _is_usable(array):
    return bool(array) if isinstance(array, list) else array is not None
