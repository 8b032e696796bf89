"""A graph together with all that a check takes as given about its inputs."""

from __future__ import annotations

from collections.abc import Mapping

import attrs
import numpy as np

from ...abstract import (
    Abstract,
    AbstractTensor,
    Cond,
    Predicate,
    Rewriter,
    Symbol,
    all_of,
    map_dims,
    negate,
    symbols_of,
)
from ...abstract.lattice import dtype_in
from ...checks import Facts
from ...primitives.propagation.ranges import is_small
from ..inputs import stated_part
from ..ir import Graph
from .data_dependence import deciding_defaults


@attrs.frozen(eq=False)
class Setting:
    graph: Graph
    inputs: Mapping[str, Abstract] = attrs.Factory(dict)  # those given in place of the declared ones
    relations: Cond = True  # between input sizes, besides the graph's own premise
    read_values: bool = True  # whether the elements of inputs, and of their defaults, are looked at
    fixed: Mapping[Symbol, int] = attrs.Factory(dict)
    may_assume: bool = True  # that inputs are not empty; if not, the values hold for empty ones too
    flags: Mapping[Symbol, str] = attrs.Factory(dict)  # each with the input whose one element it stands for

    def at(self, sizes: Mapping[Symbol, int]) -> Setting:
        """With these sizes fixed too, and those that then follow from the premise."""
        if not sizes:
            return self
        setting = attrs.evolve(self, fixed={**self.fixed, **sizes})
        premise = setting.premise
        facts = Facts().given(premise)
        solved = {each: size for each in symbols_of(premise) if (size := facts.constant(each.dim)) is not None}
        return attrs.evolve(setting, fixed={**solved, **setting.fixed})

    def without_defaults(self) -> Setting:
        """With any values in place of the defaults that decide shapes."""
        return attrs.evolve(self, inputs={**{name: self.graph.inputs[name] for name in self.defaults}, **self.inputs})

    @property
    def premise(self) -> Cond:
        """All that is taken as a fact about the sizes that are not fixed."""
        fitting = (flag.dim <= high for flag in self.flags if (high := self.limits_of(flag)[1]) < 1 << 32)
        return Rewriter(self.fixed)(all_of(self.graph.premise, self.relations, *fitting))

    def limits_of(self, flag: Symbol) -> tuple[int, int]:
        """What the flag's dtype can hold."""
        return dtype_in(self.inputs[self.flags[flag]]).limits

    @property
    def is_ruled_out(self) -> bool:
        """Whether the fixed sizes contradict the premise."""
        return Facts().proves(negate(self.premise))

    @property
    def stated(self) -> list[Predicate]:
        """What the graph itself was made to assume of those sizes."""
        premise = Rewriter(self.fixed)(self.graph.premise)
        return stated_part(premise, self._declared().values()) if isinstance(premise, Predicate) else []

    @property
    def defaults(self) -> list[str]:
        """The inputs whose default values are read."""
        return [name for name in deciding_defaults(self.graph) if name not in self.inputs] if self.read_values else []

    def input_values(self) -> dict[str, Abstract]:
        values = self._declared() | {name: self.graph.weights[name].abstract for name in self.defaults}
        if self.read_values:
            return values
        return {name: x.bare() if isinstance(x, AbstractTensor) else x for name, x in values.items()}

    def _declared(self) -> dict[str, Abstract]:
        values, fix = {**self.graph.inputs, **self.inputs}, Rewriter(self.fixed)
        return {name: _spelled_out(map_dims(value, fix)) for name, value in values.items()} if self.fixed else values


def _spelled_out(x: Abstract) -> Abstract:
    """A tensor of one repeated number holds its elements, once fixed sizes have made it small."""
    if isinstance(x, AbstractTensor) and len(spans := x.spans or ()) == 1 and is_small(x):
        low, high = spans[0][:2]
        if isinstance(low, int) and low == high:
            return AbstractTensor.of(np.full(x.shape.static or (), low, x.dtype.numpy))
    return x
