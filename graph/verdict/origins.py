"""Traces a clashing size or dtype back to where it was decided, since the failing node is seldom the guilty one."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from ...abstract import Abstract, AbstractTensor, DType, Expr, Ratio, Span, dim_text
from ...abstract.dtypes import bool_
from ...checks import Aspect, Label, Origin
from ..inference.data_dependence import deciding_inputs, operand_names
from ..inference.scope import Scope, Site
from ..ir import Call, Control, Loop, Node, Weight
from .probing import Part, Probe

MAX_TRACED = 100  # findings; a model with more has one fault in many places
_MAX_VISITS = 600
_MAX_ORIGINS = 12
_MAX_CHAIN = 4
_MAX_SHOWN = 8  # elements
# What a step back costs in the search for origins: those that change nothing are nearly free.
_PASSING, _DECIDING, _ASIDE = 0.02, 1.0, 1.5
_MINOR, _PASS_THROUGH = 3.0, 6.0


class Place(NamedTuple):
    """Part of a named value."""

    scope: Scope
    name: str
    aspect: Aspect
    axis: int | None = None

    @property
    def abstract(self) -> Abstract | None:
        return self.scope.values.get(self.name)

    @property
    def content(self) -> object:
        """The size, element, rank or dtype itself."""
        x = self.abstract
        if not isinstance(x, AbstractTensor) or self.aspect == "whole":
            return x.shape if isinstance(x, AbstractTensor) else x
        if self.aspect in ("rank", "dtype"):
            return x.rank if self.aspect == "rank" else x.dtype
        items = x.elements if self.aspect == "element" else None if x.rank is None else x.shape.dims
        if items is None or self.axis is None:
            return items or x.spans
        return items[self.axis] if self.axis < len(items) else None

    @property
    def node(self) -> Node | None:
        return self.scope.graph.producers.get(self.name)

    @property
    def is_stored(self) -> bool:
        """Whether the value is a weight or a constant."""
        return isinstance(self.node.operation.action, Weight) if self.node else self.name in self.scope.graph.weights

    @property
    def entry(self) -> str | None:
        """`entry 0 of [10, 4, 4]`, if it is one element among several."""
        x = self.abstract
        elements = x.elements if isinstance(x, AbstractTensor) and self.aspect == "element" else None
        if elements is None or len(elements) < 2 or self.axis is None:
            return None
        return f"entry {self.axis} of {_text(elements, at_least=self.axis + 1)}"

    @staticmethod
    def of(site: Site, label: Label) -> Place:
        return resolved(Place(site.scope, site.node.inputs[label.input], label.aspect, label.index))


class _Step(NamedTuple):
    decides: bool  # or else it only hands on what it got
    sources: list[Place]  # the likeliest first
    aside: list[Place]  # what else bore on it


class OriginFinder:
    def __init__(self) -> None:
        self._probes: dict[tuple[object, ...], Probe] = {}
        self._steps: dict[Place, _Step] = {}
        self._ends: dict[Place, Place] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return OriginFinder, ()  # it holds only caches, and one of them goes by addresses

    def origins(self, site: Site, labels: Iterable[Label]) -> tuple[str, ...]:
        """The values where what the labels point at was decided, or passed through, most telling first."""
        serial = count()
        pending = [(0.0, next(serial), place) for label in labels for place in self._places(site, label)]
        seen: set[Place] = set()
        remoteness: dict[str, float] = {}
        while pending and len(seen) < _MAX_VISITS:
            cost, _, place = heapq.heappop(pending)
            if len(remoteness) >= _MAX_ORIGINS and sorted(remoteness.values())[_MAX_ORIGINS - 1] < cost:
                break
            if place not in seen:
                seen.add(place)
                step = self._step(place)
                node = place.scope.graph.producers.get(place.name)
                name, rank = node.value if node else place.name, cost + self._penalty(place, cost)
                remoteness[name] = min(rank, remoteness.get(name, rank))
                for source in step.sources:
                    heapq.heappush(pending, (cost + (_DECIDING if step.decides else _PASSING), next(serial), source))
                for source in step.aside:
                    heapq.heappush(pending, (cost + _ASIDE, next(serial), source))
        return tuple(sorted(remoteness, key=remoteness.__getitem__)[:_MAX_ORIGINS])

    def _penalty(self, place: Place, cost: float) -> float:
        """How far down the list a value goes for telling little, however near it is."""
        step = self._step(place)
        if step.decides:
            # A small constant is as good as part of the node that reads it, which is listed already.
            x = place.abstract
            return _MINOR if cost and not step.sources and isinstance(x, AbstractTensor) and x.elements else 0
        # Where a size is first taken up, the node may have been joined to the wrong value.
        return _ASIDE if not cost or any(self._step(source).decides for source in step.sources) else _PASS_THROUGH

    def chain(self, site: Site, label: Label) -> tuple[Origin, ...]:
        """The steps that decided what `label` points at, back to an input, a weight or a constant."""
        return self.chain_along(self.trail(Place.of(site, label))) if label.input < len(site.node.inputs) else ()

    def chain_along(self, trail: Sequence[Place]) -> tuple[Origin, ...]:
        steps = [place for place in trail if self._step(place).decides]
        if trail[0].aspect == "rank":  # ranks change so often that only the last changes tell anything
            return tuple(map(origin_of, steps[:2]))
        # Of the steps that only moved it, the nearest is enough.
        steps[1:-1] = [step for step, source in pairwise(steps[1:]) if _content_text(step) != _content_text(source)]
        return tuple(map(origin_of, steps if len(steps) <= _MAX_CHAIN else [*steps[: _MAX_CHAIN - 1], steps[-1]]))

    def trail(self, start: Place, rank: Callable[[Place], int] = lambda _: 0) -> list[Place]:
        """Each place on the way back from `start`. Of several sources it takes the one that `rank` puts lowest."""
        trail = {start: None}
        place = start
        while (step := self._step(place)).sources and not (step.decides and place.aspect == "whole"):
            place = min(step.sources, key=rank)
            if place in trail:
                break
            trail[place] = None
        return list(trail)

    def source(self, start: Place) -> Place:
        """The end of the trail. Many trails share their last stretch, which is walked once."""
        passed: dict[Place, None] = {}
        place = start
        while place not in self._ends and place not in passed and (sources := self._step(place).sources):
            passed[place], place = None, sources[0]
        end = self._ends.get(place, place)
        self._ends |= dict.fromkeys(passed, end)
        return end

    def _places(self, site: Site, label: Label) -> Iterator[Place]:
        if label.input < len(site.node.inputs):
            yield from _spread(Place(site.scope, site.node.inputs[label.input], label.aspect, label.index))

    def _step(self, place: Place) -> _Step:
        if place not in self._steps:
            step = self._look_back(place)
            self._steps[place] = _Step(step.decides, *([resolved(each) for each in part] for part in step[1:]))
        return self._steps[place]

    def _look_back(self, place: Place) -> _Step:
        scope, node = place.scope, place.scope.graph.producers.get(place.name)
        if node is None or node.operation.action is None or isinstance(node.operation.action, Weight):
            return _Step(True, [], [])
        position = list(node.outputs).index(place.name)
        if isinstance(node.operation.action, Control):
            position += isinstance(node.operation.action, Loop)
            inner = [
                place._replace(scope=each, name=each.graph.outputs[position]) for each in scope.inner.get(node, ())
            ]
            same = [each for each in inner if each.content == place.content]
            return _Step(len(same) != 1, same, [])
        if place.aspect in ("size", "element"):
            return self._probed(place, node, position)
        inputs = [place._replace(name=name) for name in node.inputs if name]
        same = [each for each in inputs if each.content == place.content]
        if isinstance(dtype := place.content, DType) and all(
            isinstance(each.abstract, AbstractTensor) for each in same
        ):
            givers = self._probe(scope, node).dtype_sources(position, dtype)
            same = [place._replace(name=node.inputs[index]) for index in givers]
        if same:
            return _Step(False, same[:1], same[1:] if place.aspect != "whole" else [])
        # A new rank comes from the old ones, or from the length of an operand such as a shape.
        lengths = [Place(scope, name, "size", 0) for name in deciding_inputs(node) if name]
        return _Step(
            True,
            [] if place.aspect == "dtype" else [*inputs[:1], *lengths],
            inputs[1:] if place.aspect == "rank" else [],
        )

    def _probe(self, scope: Scope, node: Node) -> Probe:
        inputs = scope.inputs_of(node)
        key = (node.operation, *map(id, inputs))
        return self._probes.get(key) or self._probes.setdefault(key, Probe(node.operation, inputs))

    def _probed(self, place: Place, node: Node, position: int) -> _Step:
        scope, inputs = place.scope, place.scope.inputs_of(node)
        parts = self._probe(scope, node).sources(Part(position, place.aspect, place.axis))
        found = [Place(scope, node.inputs[part.position], part.aspect, part.axis) for part in parts]
        aside = [each._replace(aspect="element") for each in found if each.aspect == "whole"]
        found = [each for each in found if each.aspect != "whole"]
        if place.aspect == "element":  # markers cannot stand for the flags that choose an element
            flags = (name for name, x in zip(node.inputs, inputs, strict=True) if getattr(x, "dtype", None) is bool_)
            aside += [Place(scope, name, "element") for name in flags]
        # An empty part is the likeliest reason that a size is short, even where the size equals another part's.
        empty = [each for each in found if each.aspect == "size" and each.content == 0]
        if empty and place.aspect == "size" and place.content != 0:
            return _Step(True, [*empty, *(each for each in found if each not in empty)], aside)
        same = [each for each in found if each.content == place.content]
        same = same or [each for each in found if _is_settled_as(each, place)]
        if place.content == 1:  # a size of 1 gives way in a broadcast, so a shape that asks for 1 has the last word
            same.sort(key=lambda each: each.aspect != "element")
        if not same:
            if not found and place.aspect == "size":  # the length of an operand such as a shape, which bears no marker
                found = [Place(scope, name, "size", place.axis) for name in node.inputs if name]
                same = [each for each in found if each.content == place.content]
                found = [each for each in found if each.content is not None]
            if not same:
                return _Step(True, sorted(found, key=_fixedness), aside)
        return _Step(_is_moved(same[0], place), same[:1], [*same[1:], *aside])


def _fixedness(place: Place) -> tuple[bool, bool]:
    """What varies says more about a size than the constants that it was combined with."""
    return not isinstance(place.content, Expr), place.is_stored


def _is_settled_as(source: Place, place: Place) -> bool:
    """Whether they differ only in that some requirement has fixed the size in between."""
    return isinstance(source.content, Expr) and place.scope.facts.simplify(source.content) == place.content


def _is_moved(source: Place, place: Place) -> bool:
    """Whether a node that kept a size or an element put it somewhere else."""
    before, after = source.abstract, place.abstract
    if source.aspect != place.aspect:
        return place.aspect == "size"
    if not isinstance(before, AbstractTensor) or not isinstance(after, AbstractTensor):
        return True
    return source.axis != place.axis or (place.aspect == "element" and before.shape.size != after.shape.size)


def _spread(place: Place) -> list[Place]:
    """A whole value as its parts."""
    x, place = place.abstract, resolved(place)
    if place.aspect != "whole" or not isinstance(x, AbstractTensor) or x.rank is None:
        return [place]
    if x.elements:
        return [place._replace(aspect="element", axis=i) for i in range(min(len(x.elements), 8))]
    return [*(place._replace(aspect="size", axis=axis) for axis in range(x.rank)), place._replace(aspect="rank")]


def resolved(place: Place) -> Place:
    """The place in the scope that defines its value."""
    scope, name = place.scope, place.name
    while scope.caller is not None and name not in scope.graph.producers and name not in scope.graph.weights:
        node, inputs = scope.caller.node, list(scope.graph.inputs)
        if name in inputs:
            index = inputs.index(name)
            action, operands = node.operation.action, operand_names(scope.caller)
            # Any other node gives its body parts of its operands, which share only their dtype.
            is_passed = index > 1 if isinstance(action, Loop) else isinstance(action, Call) or place.aspect == "dtype"
            if not is_passed or index >= len(operands):
                break
            name = operands[index]
        scope = scope.caller.scope
    return place._replace(scope=scope, name=name)


def origin_of(place: Place) -> Origin:
    text, graph = place.entry or _content_text(place), place.scope.graph
    if (node := graph.producers.get(place.name)) is None:
        return Origin(place.name, "weight" if place.name in graph.weights else "input", text)
    is_constant = isinstance(node.operation.action, Weight)
    return Origin(
        place.name, "constant" if is_constant else "node", text, node.name or None, node.operation.name, node.location
    )


def source_text(place: Place) -> str:
    """What makes the value: "Cast `/norm/Cast`", or "weight `w`"."""
    origin = origin_of(place)
    if origin.kind == "node":
        return f"{origin.op} `{origin.node or origin.value}`"
    return f"{origin.kind} `{origin.value}`"


def _content_text(place: Place) -> str:
    if place.aspect == "rank":
        return f"rank {place.content}"
    return str(place.abstract) if place.aspect == "whole" or place.content is None else _text(place.content)


def _text(content: object, at_least: int = 0) -> str:
    if isinstance(content, Span):
        return f"{dim_text(content.low)}..{dim_text(content.high)}"
    if isinstance(content, Ratio):
        numerator, denominator = content[:2]
        return dim_text(numerator) if denominator == 1 else f"({numerator}) / {denominator}"
    if isinstance(content, tuple):
        items = [_text(item) for item in content[: max(_MAX_SHOWN, at_least)]]
        if len(content) > len(items):
            items.append("...")
        return items[0] if len(items) == 1 else f"[{', '.join(items)}]"
    if isinstance(content, Expr):
        return dim_text(content)
    return "?" if content is None else str(content)
