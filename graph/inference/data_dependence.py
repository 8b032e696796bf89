"""Which values and sizes the data reaches. That tells what cannot be known from what inference has lost.

Data is the elements of inputs, of weights that are too large to follow, and of random operators. Nothing else is,
whatever its size or dtype.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from ...abstract import UNKNOWN, Abstract, AbstractSequence, AbstractTensor, Symbol, SymbolKind, dims_in
from ...primitives import Primitive
from ...primitives.array.sequences import SequenceAt, SequenceErase, SequenceInsert, SequenceOf
from ..ir import Branch, Control, Graph, Loop, Node, Scan, Weight
from .scope import Scope, Shared, Site


class Elements(NamedTuple):
    """Those of a value, in one run of its graph."""

    scope: Scope
    name: str

    @property
    def abstract(self) -> Abstract | None:
        return self.scope.values.get(self.name, UNKNOWN)


Subject: TypeAlias = Elements | Symbol


class DataDependence:
    """Searches backwards for a source of data, in and out of calls, branches, loops and sequences."""

    def __init__(self, shared: Shared) -> None:
        self._causes = shared.causes
        self._answers: dict[Subject, bool] = {}

    def reaches(self, subjects: Iterable[Subject]) -> bool:
        """Whether the data reaches any of them."""
        # Each subject that was met, and the one that led to it.
        readers: dict[Subject, Subject | None] = dict.fromkeys(subjects)
        pending = list(readers)
        for subject in pending:  # grows as it goes
            answer = self._answers.get(subject)
            if answer is False:
                continue
            if answer or self._is_source(subject):
                step: Subject | None = subject
                while step is not None:
                    self._answers[step], step = True, readers[step]
                return True
            for source in sources_of(subject, self._causes):
                if source not in readers:
                    readers[source] = subject
                    pending.append(source)
        self._answers |= dict.fromkeys(readers, False)
        return False

    def _is_source(self, subject: Subject) -> bool:
        if isinstance(subject, Symbol):  # one that no node made is the length of an input sequence
            return subject.kind is SymbolKind.DATA and subject not in self._causes
        if _is_known(subject.abstract):
            return False
        scope, name = subject
        node = scope.graph.producers.get(name)
        if node is None and scope.caller is None and name in scope.graph.inputs:
            return True
        action = scope.graph.weights.get(name) if node is None else node.operation.action
        if isinstance(action, Weight):
            return not action.is_lost
        return node is not None and draws(Site(scope, node))


def sources_of(subject: Subject, causes: Mapping[Symbol, Site | frozenset[Symbol]]) -> Iterator[Subject]:
    """What it follows from, one step back."""
    if isinstance(subject, Symbol):
        cause = causes.get(subject, frozenset()) if subject.kind is SymbolKind.DATA else frozenset()
        yield from _deciders(cause) if isinstance(cause, Site) else cause
        return
    yield from _sizes_in(subject.abstract)
    if _is_known(subject.abstract):
        return
    scope, name = subject
    if (node := scope.graph.producers.get(name)) is not None:
        yield from _sources_of_output(Site(scope, node), name)
    elif scope.caller is not None and name in scope.graph.inputs:
        yield from _sources_of_input(scope, scope.caller, list(scope.graph.inputs).index(name))
    elif scope.caller is not None and name in scope.graph.captures:
        yield Elements(scope.caller.scope, name)


def draws(site: Site) -> bool:
    """Whether the node may draw random numbers. Dropout does so only in training."""
    operation = site.node.operation
    action = operation.action
    if not isinstance(action, Primitive) or not action.is_random:
        return False
    operands = list(operation.abstract_operands(site.scope.inputs_of(site.node)))
    operands += [None] * (len(action.signature) - len(operands))
    return not all(isinstance(each, AbstractTensor | None) for each in operands) or action.draws(*operands)


def _is_known(value: Abstract | None) -> bool:
    return value is None or (isinstance(value, AbstractTensor) and value.is_known)


def _sizes_in(value: Abstract | None) -> Iterator[Symbol]:
    for dim in () if value is None else dims_in(value):
        yield from dim.symbols


def read_inputs(node: Node) -> list[str]:
    """The values whose elements a node reads."""
    if isinstance(node.operation.action, Control):
        return list(node.reads)
    return [name for name, parameter in node.operation.parameters_of(node.inputs) if not parameter.shape_only]


def operand_names(site: Site) -> list[str]:
    """The name of each operand; the empty name for a constant, or for one that is left out."""
    return [each if isinstance(each, str) else "" for each in site.node.operation.operands_from(site.node.inputs)]


def _deciders(site: Site) -> Iterator[Subject]:
    """What decides the sizes that a node has put down to the data."""
    scope, node = site
    action = node.operation.action
    if isinstance(action, Control):
        deciding = 2 if isinstance(action, Loop) else 1 if isinstance(action, Branch) else 0
        yield from (Elements(scope, name) for name in operand_names(site)[:deciding])
        for body in scope.inner.get(node, ()) if isinstance(action, Loop) else ():
            yield Elements(body, body.graph.outputs[0])
        return
    names = [name for name in deciding_inputs(node) if not _is_known(scope.values[name])]
    if not names:  # as for NonZero, whose operand is no shape
        parameters = node.operation.parameters_of(node.inputs)
        names = [name for name, parameter in parameters if not (parameter.moved or parameter.shape_only)]
    yield from (Elements(scope, name) for name in names or node.inputs)


def _sources_of_output(site: Site, name: str) -> Iterator[Subject]:
    scope, node = site
    action = node.operation.action
    if isinstance(action, Control) and node in scope.inner:
        yield from _deciders(site)
        position = list(node.outputs).index(name)
        for body in scope.inner[node]:
            yield Elements(body, body.graph.outputs[position + isinstance(action, Loop)])
        if (carried := _carried_operand(site, position)) is not None:  # the result if there is no iteration
            yield Elements(scope, carried)
    elif isinstance(action, SequenceAt) and (item := _item_picked(site)) is not None:
        yield Elements(scope, item)
    else:
        yield from (Elements(scope, read) for read in read_inputs(node))
        yield from (size for read in node.inputs for size in _sizes_in(_bare(scope.values[read])))


def _bare(value: Abstract | None) -> Abstract | None:
    return value.bare() if isinstance(value, AbstractTensor) else value


def _carried_operand(site: Site, position: int) -> str | None:
    """The first value of the result at `position`, if that is carried from one iteration to the next."""
    action, operands = site.node.operation.action, operand_names(site)
    if isinstance(action, Loop):
        carried = operands[2:]
    else:
        carried = operands[: -len(action.input_axes)] if isinstance(action, Scan) else []
    return carried[position] if position < len(carried) else None


def _sources_of_input(body: Scope, caller: Site, position: int) -> Iterator[Subject]:
    """A body's input is an operand of its node. One that is carried is also its own result of the iteration before."""
    operands, is_loop = operand_names(caller), isinstance(caller.node.operation.action, Loop)
    if position < len(operands):
        yield Elements(caller.scope, operands[position])
    result = position - 2 if is_loop else position
    if result >= 0 and _carried_operand(caller, result) is not None:
        yield Elements(body, body.graph.outputs[result + is_loop])


def _constant_position(scope: Scope, name: str, default: int) -> int | None:
    x = scope.values[name]
    if x is None:
        return default
    only = x.elements[0] if isinstance(x, AbstractTensor) and x.elements else None
    return only if isinstance(only, int) else None


def _item_picked(site: Site) -> str | None:
    """The value that SequenceAt gives, if constant positions lead back to where it was put in."""
    scope = site.scope
    sequence, position = [*operand_names(site), ""][:2]
    index = _constant_position(scope, position, -1)
    while index is not None and (node := scope.graph.producers.get(sequence)) is not None:
        value, action, operands = (
            scope.values[sequence],
            node.operation.action,
            [*operand_names(Site(scope, node)), "", ""],
        )
        if not isinstance(value, AbstractSequence) or not isinstance(value.length, int) or not value.length:
            return None
        index %= value.length
        if isinstance(action, SequenceOf):
            return operands[index]
        is_insertion = isinstance(action, SequenceInsert)
        if not (is_insertion or isinstance(action, SequenceErase)):
            return None
        before = value.length - 1 if is_insertion else value.length + 1
        changed = _constant_position(scope, operands[1 + is_insertion], before if is_insertion else -1)
        if changed is None:
            return None
        changed += before if changed < 0 else 0
        if is_insertion and index == changed:
            return operands[1]
        if index >= changed:
            index += -1 if is_insertion else 1
        sequence = operands[0]
    return None


def deciding_inputs(node: Node) -> list[str]:
    """The inputs whose elements, and not just shapes, bear on the node's shapes."""
    if isinstance(node.operation.action, Control):
        return list(node.reads)
    return [name for name, parameter in node.operation.parameters_of(node.inputs) if parameter.decides_shape]


def deciding_defaults(graph: Graph) -> list[str]:
    """The inputs with a small default whose value reaches an operand that decides a shape."""
    defaults = [name for name in graph.inputs if name in graph.weights and graph.weights[name].abstract.elements]
    wanted: set[str] = set()
    for node in reversed(graph.nodes) if defaults else ():
        wanted.update(deciding_inputs(node))
        if not wanted.isdisjoint(node.outputs):
            wanted.update(read_inputs(node))
    return [name for name in defaults if name in wanted]
