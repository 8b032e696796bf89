"""Traces a clashing size or dtype back to where it was decided, since the failing node is seldom the guilty one."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from typing import NamedTuple

from ...abstract import Abstract, AbstractTensor, Expr, Ratio, Span, dim_text
from ...abstract.dtypes import bool_
from ...checks import Aspect, Label, Origin
from ..inference.data_dependence import deciding_inputs
from ..inference.scope import Scope, Site
from ..ir import Call, Control, Loop, Node, Weight
from .probing import Part, Probe

_MAX_VISITS = 600
_MAX_ORIGINS = 12
_MAX_CHAIN = 4
# What a step back costs in the search for origins: those that change nothing are nearly free.
_PASSING, _DECIDING, _ASIDE = 0.02, 1.0, 1.5
_MINOR, _PASS_THROUGH = 3.0, 6.0


class _Place(NamedTuple):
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


class _Step(NamedTuple):
    decides: bool  # or else it only hands on what it got
    sources: list[_Place]  # the likeliest first
    aside: list[_Place]  # what else bore on it


class OriginFinder:
    def __init__(self) -> None:
        self._probes: dict[tuple[object, ...], Probe] = {}
        self._steps: dict[_Place, _Step] = {}

    def origins(self, site: Site, labels: Iterable[Label]) -> tuple[str, ...]:
        """The values where what the labels point at was decided, or passed through, most telling first."""
        serial = count()
        pending = [(0.0, next(serial), place) for label in labels for place in self._places(site, label)]
        seen: set[_Place] = set()
        remoteness: dict[str, float] = {}
        while pending and len(seen) < _MAX_VISITS:
            cost, _, place = heapq.heappop(pending)
            if sum(each < cost for each in remoteness.values()) >= _MAX_ORIGINS:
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

    def _penalty(self, place: _Place, cost: float) -> float:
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
        if label.input >= len(site.node.inputs):
            return ()
        place: _Place | None = _resolved(_Place(site.scope, site.node.inputs[label.input], label.aspect, label.index))
        steps: dict[_Place, Origin | None] = {}
        while place is not None and place not in steps:
            step = self._step(place)
            steps[place] = _origin(place) if step.decides else None
            place = step.sources[0] if step.sources and not (step.decides and place.aspect == "whole") else None
        chain = list(filter(None, steps.values()))
        if label.aspect == "rank":  # ranks change so often that only the last changes tell anything
            return tuple(chain[:2])
        # Of the steps that only moved it, the nearest is enough.
        chain[1:-1] = [step for step, source in pairwise(chain[1:]) if step.text != source.text]
        return tuple(chain if len(chain) <= _MAX_CHAIN else [*chain[: _MAX_CHAIN - 1], chain[-1]])

    def _places(self, site: Site, label: Label) -> Iterator[_Place]:
        if label.input < len(site.node.inputs):
            yield from _spread(_Place(site.scope, site.node.inputs[label.input], label.aspect, label.index))

    def _step(self, place: _Place) -> _Step:
        if place not in self._steps:
            step = self._look_back(place)
            self._steps[place] = _Step(step.decides, *([_resolved(each) for each in part] for part in step[1:]))
        return self._steps[place]

    def _look_back(self, place: _Place) -> _Step:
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
        if same := [each for each in inputs if each.content == place.content]:
            return _Step(False, same[:1], same[1:] if place.aspect != "whole" else [])
        # A new rank comes from the old ones, or from the length of an operand such as a shape.
        lengths = [_Place(scope, name, "size", 0) for name in deciding_inputs(node) if name]
        return _Step(
            True,
            [] if place.aspect == "dtype" else [*inputs[:1], *lengths],
            inputs[1:] if place.aspect == "rank" else [],
        )

    def _probed(self, place: _Place, node: Node, position: int) -> _Step:
        scope, inputs = place.scope, place.scope.inputs_of(node)
        key = (node.operation, *map(id, inputs))
        probe = self._probes.get(key) or self._probes.setdefault(key, Probe(node.operation, inputs))
        parts = probe.sources(Part(position, place.aspect, place.axis))
        found = [_Place(scope, node.inputs[part.position], part.aspect, part.axis) for part in parts]
        aside = [each._replace(aspect="element") for each in found if each.aspect == "whole"]
        found = [each for each in found if each.aspect != "whole"]
        if place.aspect == "element":  # markers cannot stand for the flags that choose an element
            flags = (name for name, x in zip(node.inputs, inputs, strict=True) if getattr(x, "dtype", None) is bool_)
            aside += [_Place(scope, name, "element") for name in flags]
        same = [each for each in found if each.content == place.content]
        if not same:
            if not found and place.aspect == "size":  # the length of a small tensor, whose sizes bear no markers
                found = [_Place(scope, name, "size", place.axis) for name in node.inputs if name]
                same = [each for each in found if each.content == place.content]
                found = [each for each in found if each.content is not None]
            if not same:
                return _Step(True, sorted(found, key=_fixedness), aside)
        return _Step(_is_moved(same[0], place), same[:1], [*same[1:], *aside])


def _fixedness(place: _Place) -> tuple[bool, bool]:
    """What varies says more about a size than the constants that it was combined with."""
    node = place.scope.graph.producers.get(place.name)
    is_constant = isinstance(node.operation.action, Weight) if node else place.name in place.scope.graph.weights
    return not isinstance(place.content, Expr), is_constant


def _is_moved(source: _Place, place: _Place) -> bool:
    """Whether a node that kept a size or an element put it somewhere else."""
    before, after = source.abstract, place.abstract
    if source.aspect != place.aspect:
        return place.aspect == "size"
    if not isinstance(before, AbstractTensor) or not isinstance(after, AbstractTensor):
        return True
    return source.axis != place.axis or (place.aspect == "element" and before.shape.size != after.shape.size)


def _spread(place: _Place) -> list[_Place]:
    """A whole value as its parts."""
    x, place = place.abstract, _resolved(place)
    if place.aspect != "whole" or not isinstance(x, AbstractTensor) or x.rank is None:
        return [place]
    if x.elements:
        return [place._replace(aspect="element", axis=i) for i in range(min(len(x.elements), 8))]
    return [*(place._replace(aspect="size", axis=axis) for axis in range(x.rank)), place._replace(aspect="rank")]


def _resolved(place: _Place) -> _Place:
    """The place in the scope that defines its value."""
    scope, name = place.scope, place.name
    while scope.caller is not None and name not in scope.graph.producers and name not in scope.graph.weights:
        node, inputs = scope.caller.node, list(scope.graph.inputs)
        if name in inputs:
            index = inputs.index(name)
            is_passed = isinstance(node.operation.action, Call) or (
                isinstance(node.operation.action, Loop) and index > 1
            )
            if not is_passed or index >= len(node.inputs):
                break
            name = node.inputs[index]
        scope = scope.caller.scope
    return place._replace(scope=scope, name=name)


def _origin(place: _Place) -> Origin:
    content, graph = place.content, place.scope.graph
    if place.aspect == "rank":
        text = f"rank {content}"
    elif place.aspect == "whole" or content is None:
        text = str(place.abstract)
    else:
        text = _text(content)
    if (node := graph.producers.get(place.name)) is None:
        return Origin(place.name, "weight" if place.name in graph.weights else "input", text)
    is_constant = isinstance(node.operation.action, Weight)
    return Origin(
        place.name, "constant" if is_constant else "node", text, node.name or None, node.operation.name, node.location
    )


def _text(content: object) -> str:
    if isinstance(content, Span):
        return f"{dim_text(content.low)}..{dim_text(content.high)}"
    if isinstance(content, Ratio):
        numerator, denominator = content[:2]
        return dim_text(numerator) if denominator == 1 else f"({numerator}) / {denominator}"
    if isinstance(content, tuple):
        items = [_text(item) for item in content[:8]]
        if len(content) > 8:
            items.append("...")
        return items[0] if len(items) == 1 else f"[{', '.join(items)}]"
    if isinstance(content, Expr):
        return dim_text(content)
    return "?" if content is None else str(content)
