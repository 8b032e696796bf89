"""The shapes that the HTML page works out as sizes are typed."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from ..abstract import UNKNOWN, Abstract, AbstractTensor, map_dims
from ..graph.inference import Analysis
from ..graph.inference.cases import TwoCases
from ..graph.inference.regions import size_errors
from ..graph.inference.scope import Scope
from ..graph.ir import Branch
from . import wording
from .formulas import Formulas
from .layout import printable
from .markup import Markup, tag
from .stops import Stop, Stops


class Shapes:
    """A shape is a value's type as printed, its type as inferred, the term for its being computed (see `stops.py`),
    and whether it is an input or a weight, and so rests on no assumption.
    """

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.formulas = analysis, Formulas()
        self.stops = Stops(analysis, self.formulas)
        self.positions: dict[tuple[int, int, int, bool], int] = {}
        self._inferred_types: dict[int, int] = {}  # by the identity of an interned value
        self._scopes_by_name: dict[str, list[Scope]] = defaultdict(list)
        self._lacks_requirements = set(filter(_lacks_requirements, analysis.scopes()))
        for scope in analysis.scopes():
            if scope.caller is not None:
                for name in scope.graph.producers:
                    self._scopes_by_name[name].append(scope)

    def of(self, name: str, scope: Scope | None = None, printed: Abstract | None = None) -> int:
        """The position of a value's shape. It is of the main graph unless `scope` is given."""
        scope = scope or self.analysis.scope
        value = scope.values.get(name) or UNKNOWN
        while name in scope.graph.captures and scope.caller is not None:
            scope = scope.caller.scope
            value = scope.values.get(name) or UNKNOWN
        printed_type = self.formulas.type(printed or self.analysis.present(value))
        if scope in self._lacks_requirements and isinstance(value, AbstractTensor):
            inferred_type = self.formulas.type(AbstractTensor(UNKNOWN.shape, value.dtype))
        elif (known := self._inferred_types.get(id(value))) is not None:
            inferred_type = known
        else:
            inferred_type = self._inferred_types[id(value)] = self.formulas.type(self._with_short_names(value))
        is_given = scope.caller is None and name not in scope.graph.producers
        shape = printed_type, inferred_type, self.stops.gate(scope, name), is_given
        return self.positions.setdefault(shape, len(self.positions))

    def matching(self, name: str, value: Abstract | None) -> int | None:
        """The shape of a value that a finding names, unless several graphs have that name or the finding differs."""
        main = self.analysis.scope
        scopes = self._scopes_by_name.get(name, []) + ([main] if main.values.get(name) else [])
        if len(scopes) != 1 or (own := scopes[0].values.get(name)) is None:
            return None
        if value is not None and str(value) not in (str(own), str(self.analysis.present(own))):
            return None
        return self.of(name, scopes[0], value or self._with_short_names(own))

    def _with_short_names(self, value: Abstract) -> Abstract:
        if isinstance(value, TwoCases):
            return value
        plain = AbstractTensor(value.shape, value.dtype) if isinstance(value, AbstractTensor) else value
        return map_dims(plain, self.analysis.with_short_names)

    def markup(self, name: str, printed: Abstract) -> Markup:
        return tag("code", "type", str(printed), data_shape=self.of(name, printed=printed))

    def stop_data(self, stop: Stop) -> dict[str, Any]:
        scope, node = stop.site
        return {
            "term": stop.term,
            "node": printable(node.name or f"{node.operation.name} {node.value}"),
            "message": printable(wording.shortened(stop.message)),
            "source": printable(wording.source_line(node.location)),
            "inputs": [[printable(name), self.of(name, scope)] for name in node.inputs if name],
        }


def _lacks_requirements(scope: Scope) -> bool:
    """Of a path through a Python function that always fails, only the error is kept."""
    action = scope.caller and scope.caller.node.operation.action
    return isinstance(action, Branch) and not action.is_typed and bool(size_errors(scope))
