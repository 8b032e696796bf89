"""Reads a MindIR file into a graph."""

from __future__ import annotations

from typing import Any

from ...abstract import AbstractTensor, RankLimitError, unknown_dtype
from ...checks import CheckError, LoadError
from ...graph import Graph, arrange
from ...graph.input_sizes import InputSizes
from ...primitives import interpreting
from ...primitives.array.assertion import Assert
from ..io.files import PathLike
from ..io.recognition import Contents
from ..io.wire import parse
from .builder import Builder
from .constants import STORED_DTYPES, Kind, Store
from .evaluator import Evaluator, unreadable
from .schema import LAYOUT, MESSAGES
from .staging import MONAD, NEVER, Closure, Raised, Role, Unreadable, Value, leaves


def read_mindir(contents: Contents, path: PathLike) -> Graph:
    data, name = contents.data, contents.name
    assert isinstance(data, memoryview)
    model = parse(MESSAGES["Model"], data, name, LAYOUT)
    if not model.graph.output or _lacks_its_tail(model):
        raise LoadError(f"{name} is a truncated or damaged MindIR file; download or export it again")
    graph = Graph(model.graph.name)
    builder, sizes = Builder(graph), InputSizes()
    try:
        with interpreting(builder):
            args = [_input(builder, sizes, each) for each in model.graph.input]
            evaluator = Evaluator(model, Store(path, data), builder)
            _add_outputs(builder, _result(builder, evaluator, args))
    except RankLimitError as error:
        raise LoadError(f"an input of {name} cannot be read: {error}") from None
    except RecursionError:
        raise LoadError(f"{name} nests calls or tuples too deep to be read; flatten the model") from None
    graph.symbols = sizes.symbols
    _drop_unused_constants(graph, {each.name.rpartition(":")[2] for each in model.graph.parameter})
    arrange(graph)
    return graph


def _lacks_its_tail(model: Any) -> bool:
    """Whether nodes refer to primitives or functions, which follow the graph, and there are none."""
    return not model.primitives and any(node.op_type.startswith("REF::") for node in model.graph.node)


def _input(builder: Builder, sizes: InputSizes, info: Any) -> Any:
    def tensor(name: str, stored: Any, role: Role) -> Value:
        dims = [] if role is Role.NUMBER else stored.dims[:]
        shape = None if dims == [-2] else [sizes.unnamed(name, i) if dim < 0 else dim for i, dim in enumerate(dims)]
        abstract = AbstractTensor(shape, STORED_DTYPES.get(stored.data_type, unknown_dtype))
        value = builder.value(name, abstract, role)
        builder.graph.inputs[value.name] = abstract
        return value

    def described(name: str, kind: Any) -> Any:
        if kind.type in (Kind.TUPLE, Kind.LIST):
            return tuple(described(f"{name}.{index}", item) for index, item in enumerate(kind.values))
        if kind.tensors:
            return tensor(name, kind.tensors[0], Role.NUMBER if kind.type == Kind.SCALAR else Role.TENSOR)
        return MONAD if kind.type in (Kind.UMONAD, Kind.IOMONAD) else None

    name = info.name.rpartition(":")[2] or "input"
    return tensor(name, info.tensor[0], Role.TENSOR) if info.tensor else described(name, info.attr_info)


def _result(builder: Builder, evaluator: Evaluator, args: list[Any]) -> Any:
    try:
        result = evaluator.call(Closure(evaluator.main.name), args)
        if result is NEVER:
            raise Unreadable("a loop never ends")
    except (Unreadable, CheckError) as error:
        return builder.unknown(tuple(args), unreadable("control flow", error))
    if isinstance(result, Raised):
        Assert(result.message)(builder.tensor(False))
        return builder.unknown(())
    return result


def _add_outputs(builder: Builder, result: Any) -> None:
    """MindIR does not name its outputs, so they are `output`, or `output_0` and so on."""
    parts = [each for each in leaves(result) if isinstance(each, Value | int | float)]
    for index, part in enumerate(parts):
        builder.output("output" if len(parts) == 1 else f"output_{index}", builder.tensor(part), "Return")


def _drop_unused_constants(graph: Graph, parameters: set[str]) -> None:
    used = parameters.union(*(node.reads for node in graph.nodes))
    graph.weights = {name: weight for name, weight in graph.weights.items() if name in used}
