"""Runs inference over a whole graph, and presents its values under the final facts."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

from ...abstract import (
    UNKNOWN,
    Abstract,
    Cond,
    Dim,
    Expr,
    Rewriter,
    Symbol,
    SymbolKind,
    dim_text,
    dims_in,
    eq,
    fresh_dim,
    map_dims,
    symbols_of,
)
from ...abstract.symbolic.dims import named_symbol
from ...checks import Diagnostic, Facts
from ...checks.shortening import Shortener
from ..collector import collector_paused
from ..ir import Graph
from .cases import TwoCases, resolved
from .data_dependence import DataDependence
from .scope import Finding, Log, Scope
from .setting import Setting

A = TypeVar("A", bound=Abstract)

_MAX_SHORT_PART = 30  # by complexity


class Analysis:
    """The raw outcome of inference on a graph."""

    def __init__(self, scope: Scope, setting: Setting) -> None:
        self.scope, self.setting, self.premise = scope, setting, setting.premise
        self.graph, self.log = scope.graph, scope.log
        self.data = DataDependence(scope.shared)
        self._presented: dict[int, tuple[Abstract, Abstract]] = {}
        self._dims: dict[Expr, Dim] = {}
        self._shorten = Shortener(scope.facts)
        self._renamed: dict[Symbol, Dim] = {}
        self._named = 0  # of the names n0, n1 and so on, how many are taken

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_presented": {}}  # its keys are addresses

    def present(self, value: A) -> A:
        """`value` in its simplest form, with short names for the sizes that the data decides."""
        found = self._presented.get(id(value))
        if found is None:
            case = resolved(value, self.scope.facts)
            plain = case.bare() if isinstance(case, TwoCases) else case
            found = self._presented[id(value)] = value, map_dims(plain, self.present_dim)
        return found[1]  # type: ignore[return-value]

    def present_dim(self, dim: Expr) -> Dim:
        if dim not in self._dims:
            facts = self.scope.facts
            simple = facts.simplify(dim)
            simple = simple if self._stays_unknown(simple) else self._shorten(simple)
            if isinstance(simple, Expr) and simple.depth and len(simple.symbols) == 1:
                (only,) = simple.symbols  # `2 * (h // 2)` is `h`, once `h` is known to be even
                simple = only.dim if facts.stride(only) > 1 and facts.proves(eq(simple, only.dim)) else simple
            self._dims[dim] = self.with_short_names(simple)
        return self._dims[dim]

    def _stays_unknown(self, dim: Dim) -> bool:
        """A dim on a lost size is shown as `?`, unless shortening removes that size. From a long part it seldom can."""
        parts = [atom for atom in dim.atoms() if atom.complexity > _MAX_SHORT_PART] if isinstance(dim, Expr) else []
        return any(not each.is_input and not self.data.reaches([each]) for part in parts for each in part.symbols)

    def with_short_names(self, dim: Dim) -> Dim:
        from_data = sorted((each for each in symbols_of(dim) if each.kind is SymbolKind.DATA), key=lambda s: s.name)
        return Rewriter({each: self._rename(each) for each in from_data})(dim) if from_data else dim

    def _rename(self, symbol: Symbol) -> Dim:
        """A short name if the data decides it. One that no data reaches was lost, and so is unknown."""
        if symbol not in self._renamed:
            is_data = self.data.reaches([symbol])
            self._renamed[symbol] = named_symbol(self._new_name(), SymbolKind.DATA).dim if is_data else fresh_dim()
        return self._renamed[symbol]

    def _new_name(self) -> str:
        number = next(n for n in itertools.count(self._named) if f"n{n}" not in self.graph.symbols)
        self._named = number + 1
        return f"n{number}"

    def present_text(self, text: str) -> str:
        """A message with the names that `present` gives, in place of the serial numbers that fresh sizes print as."""

        def name(match: re.Match[str]) -> str:
            symbol = self._by_serial.get(int(match[1]))
            return dim_text(self._rename(symbol)) if symbol is not None and symbol.kind is SymbolKind.DATA else "?"

        return re.sub(r"\?(\d+)", name, text)

    @cached_property
    def _by_serial(self) -> dict[int, Symbol]:
        inputs = (symbol for value in self.graph.inputs.values() for dim in dims_in(value) for symbol in dim.symbols)
        return {symbol.serial: symbol for symbol in (*inputs, *self.scope.shared.causes)}

    def value(self, name: str) -> Abstract:
        return self.present(self.scope.values.get(name) or UNKNOWN)

    @cached_property
    def outputs(self) -> dict[str, Abstract]:
        return {name: self.value(name) for name in self.graph.outputs}

    def scopes(self) -> Iterator[Scope]:
        """The main graph's run, and one of each inner graph's that may take place."""
        return iter(self.log.scopes)


def analyse(
    graph: Graph, inputs: Mapping[str, Abstract] | None = None, premise: Cond = True, *, read_values: bool = True
) -> Analysis:
    """Infer every value of `graph`.

    `inputs` replaces declared inputs, and `premise` is taken as a fact. Without `read_values`, the
    elements of inputs and of their defaults are not looked at.
    """
    return analyse_in(Setting(graph, inputs or {}, premise, read_values))


def analyse_in(setting: Setting, new_scope: Callable[[Graph, Facts, Log], Scope] = Scope) -> Analysis:
    graph = setting.graph
    scope = new_scope(graph, Facts().given(setting.premise), Log())
    scope.shared.may_assume = setting.may_assume
    for name, weight in graph.weights.items():
        scope.define(name, weight.abstract)
    for name, value in setting.input_values().items():
        scope.define(name, value)
    for name in setting.defaults:
        message = f"shapes rest on the default value of the input `{name}`"
        scope.log.findings.append(Finding(Diagnostic("default-used", message, value=name), None))
    with collector_paused():
        scope.run(graph.nodes)
    return Analysis(scope, setting)
