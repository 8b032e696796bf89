"""Finds every node at which a constant stands for an input size.

In the first pass, the first such node makes the size a fact, and its result has the constant in the size's place, so
the later ones are proved. This pass infers each such node as if its constant had been mended. The size stays free and
flows on, and so meets the others as it would after each real repair. Nothing here bears on the verdict.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import attrs

from ...abstract import Abstract, AbstractTensor, Dim, Expr, Symbol, all_of, dims_in, negate
from ...abstract.symbolic.evaluation import Point
from ...checks import CheckAndConvert, Facts, Label, Requirement
from ...primitives.array.layout import Reshape
from ..inference.analysis import analyse_in
from ..inference.cases import TwoCases
from ..inference.scope import Log, Scope, Site, apply
from ..inference.setting import Setting
from ..ir import Control, Graph, Node, Operation
from .reshape_targets import baked_entry

_MAX_MENDS = 16  # of one node

Inputs = Sequence[Abstract | None]


class Bake(NamedTuple):
    """What holds `symbol` at one size in one node."""

    symbol: Symbol
    needs: str  # "Concat needs equal sizes on axis 0"
    labels: tuple[Label, ...]
    constant: Label | None = None  # the one among them that does not follow the size
    meant: Dim | None = None  # what it would be if it did


@attrs.frozen
class Frozen:
    """The input sizes that are held at one value, and sizes that work."""

    symbols: Sequence[Symbol]
    sizes: Mapping[Symbol, int]

    def at(self, changes: Mapping[Symbol, int] | None = None) -> Point:
        sizes = {**self.sizes, **(changes or {})}
        return Point(lambda symbol: sizes.get(symbol, 1))


def find_bakes(setting: Setting, frozen: Frozen) -> tuple[list[tuple[Site, Bake]], Facts]:
    """The nodes that bake the sizes, and what is known of the sizes without them."""
    bakes: dict[tuple[object, ...], list[Bake]] = {}
    analysis = analyse_in(setting, partial(_ThawingScope, frozen=frozen, bakes=bakes))
    sites = (Site(scope, node) for scope in analysis.scopes() for node in scope.graph.nodes)
    # By the memo's key, since a node that repeats an earlier one is not inferred.
    found = [(site, bake) for site in sites for bake in bakes.get(site.scope.key_of(site.node), ())]
    return found, analysis.scope.facts


class _ThawingScope(Scope):
    def __init__(
        self,
        graph: Graph,
        facts: Facts,
        log: Log,
        caller: Site | None = None,
        *,
        frozen: Frozen,
        bakes: dict[tuple[object, ...], list[Bake]],
    ) -> None:
        super().__init__(graph, facts, log, caller)
        self._frozen, self._bakes = frozen, bakes

    def region(self, graph: Graph, facts: Facts, log: Log, caller: Site) -> Scope:
        return _ThawingScope(graph, facts, log, caller, frozen=self._frozen, bakes=self._bakes)

    def results_of(self, node: Node, check: CheckAndConvert) -> Sequence[Abstract]:
        operation = node.operation
        inputs = given = self.inputs_of(node)
        present = {symbol for x in inputs if x is not None for dim in dims_in(x) for symbol in dim.symbols}
        if (
            present.isdisjoint(self._frozen.symbols)
            or isinstance(operation.action, Control)
            or TwoCases in map(type, inputs)
        ):
            return super().results_of(node, check)
        found = self._bakes[self.key_of(node)] = []
        for _ in range(_MAX_MENDS):
            trial = check.supposing(True)
            results = apply(operation, trial, inputs)
            bakes = [*self._in_target(operation, inputs, results)] or [
                bake for each in trial.requirements[:] for bake in bakes_of(each, operation, self._frozen, self.facts)
            ]
            if not bakes:
                return apply(operation, check, inputs)
            bake = next((each for each in bakes if each.meant is not None), None)
            if bake is None:
                found += [_as_given(each, given) for each in bakes]
                break
            found.append(_as_given(bake, given))
            inputs = _mended(inputs, bake)
        return results  # the trial's, so that what it needs of the size does not become a fact

    def _in_target(self, operation: Operation, inputs: Inputs, results: Sequence[Abstract]) -> Iterator[Bake]:
        """A Reshape is searched whatever it requires, since a -1 lets it run with the size on the wrong axis."""
        operands = reshape_operands(operation, inputs)
        result = results[0] if results else None
        if operands is None or not isinstance(result, AbstractTensor) or result.rank is None:
            return
        x, shape = operands
        for symbol in self._frozen.symbols:
            if entry := baked_entry(x.shape, result.shape, shape.elements or (), symbol, self._frozen.at()):
                position, meant = entry
                axis = next(axis for axis, dim in enumerate(x.shape) if isinstance(dim, Expr) and symbol in dim.symbols)
                labels = (Label(0, "size", axis, x), Label(1, "element", position, shape))[: len(inputs)]
                yield Bake(symbol, f"{operation.name} has a fixed shape", labels, labels[1], meant)


def reshape_operands(operation: Operation, inputs: Inputs) -> tuple[AbstractTensor, AbstractTensor] | None:
    """The tensor and the target, if this is a Reshape of one input to another, and both are known well enough."""
    if not isinstance(operation.action, Reshape) or len(inputs) != 2 or operation.operands not in (None, (0, 1)):
        return None
    x, shape = inputs
    if not isinstance(x, AbstractTensor) or not isinstance(shape, AbstractTensor):
        return None
    return (x, shape) if x.rank is not None and shape.elements and shape.is_known else None


def bakes_of(requirement: Requirement, operation: Operation, frozen: Frozen, facts: Facts) -> Iterator[Bake]:
    """One for each frozen size that `requirement` holds where it is."""
    for symbol in frozen.symbols:
        if symbol in requirement.cond.symbols and _holds_in_place(requirement, symbol, frozen, facts):
            yield _bake(requirement, operation, symbol, frozen)


def _holds_in_place(requirement: Requirement, symbol: Symbol, frozen: Frozen, facts: Facts) -> bool:
    """Neither a tie to another size does, nor a limit that leaves room. A stride may leave a little on both sides."""
    cond, size = requirement.cond, frozen.sizes[symbol]
    others = (each.dim >= frozen.sizes.get(each, 0) for each in cond.symbols)
    allows_less = frozen.at({symbol: size // 2})(cond)
    larger = facts.given(all_of(*others, symbol.dim > (size if allows_less else max(2 * size - 1, size))))
    return not larger.is_contradictory and larger.proves(negate(cond))


def _bake(requirement: Requirement, operation: Operation, symbol: Symbol, frozen: Frozen) -> Bake:
    bake = Bake(symbol, requirement.message, requirement.labels)
    here, beyond = frozen.at(), frozen.at({symbol: 1024 * (frozen.sizes[symbol] + 1)})
    dims = [(label, dim) for label in requirement.labels if (dim := dim_at(label)) is not None]
    fixed = [(label, dim) for label, dim in dims if here(dim) == beyond(dim)]
    varying = [dim for _, dim in dims if here(dim) != beyond(dim)]
    if fixed:
        label, dim = fixed[0]
        return bake._replace(constant=label, meant=next((each for each in varying if here(each) == here(dim)), None))
    parameters = dict(operation.parameters_of(range(max((each.input for each in requirement.labels), default=0) + 1)))
    for label in requirement.labels:  # a whole operand, such as the sizes of a Split
        x, parameter = label.abstract, parameters.get(label.input)
        if parameter and parameter.decides_shape and isinstance(x, AbstractTensor) and x.value is not None:
            constant = attrs.evolve(label, aspect="element", index=None)
            labels = tuple(constant if each is label else each for each in requirement.labels)
            return bake._replace(labels=labels, constant=constant)
    return bake


def dim_at(label: Label) -> Dim | None:
    """The size or the integer element that it points at."""
    x = label.abstract
    if not isinstance(x, AbstractTensor) or x.rank is None or label.index is None:
        return None
    items = x.shape.dims if label.aspect == "size" else x.elements if label.aspect == "element" else None
    item = items[label.index] if items and -len(items) <= label.index < len(items) else None
    return item if isinstance(item, int | Expr) else None


def _as_given(bake: Bake, inputs: Inputs) -> Bake:
    """With the node's own inputs in its labels, in place of those that are partly mended."""
    return bake._replace(labels=tuple(attrs.evolve(each, abstract=inputs[each.input]) for each in bake.labels))


def _mended(inputs: Inputs, bake: Bake) -> list[Abstract | None]:
    label = bake.constant
    assert label is not None and label.index is not None and bake.meant is not None
    x = inputs[label.input]
    assert isinstance(x, AbstractTensor)
    if label.aspect == "size":
        dims = list(x.shape)
        dims[label.index] = bake.meant
        x = AbstractTensor(dims, x.dtype)
    else:
        elements = list(x.elements or ())
        elements[label.index] = bake.meant
        x = x.holding(elements)
    return [*inputs[: label.input], x, *inputs[label.input + 1 :]]
