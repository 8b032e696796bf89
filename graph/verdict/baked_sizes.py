"""Finds the axes that are declared dynamic, but at which the model works at one size only."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...abstract import Cond, symbols_of
from ...abstract.symbolic.dims import input_sizes_in
from ...checks import Diagnostic
from ...checks.prover.bounds import as_range
from ..inference.analysis import Analysis
from ..inference.scope import Finding
from .conditions import SimplifiedCondition


def baked_sizes(
    analysis: Analysis, conditions: Sequence[SimplifiedCondition], main_cases: Sequence[Cond]
) -> Iterator[Finding]:
    for condition, main_case in zip(conditions, main_cases, strict=True):
        if _fixes_a_size(main_case):
            yield _baked_size(analysis, condition, main_case)


def _fixes_a_size(cond: Cond) -> bool:
    bound = as_range(cond)
    return bound is not None and bound[1][0] == bound[1][1] and bool(input_sizes_in(cond))


def _baked_size(analysis: Analysis, condition: SimplifiedCondition, main_case: Cond) -> Finding:
    (symbol,) = symbols_of(main_case)
    source = condition.sources[0]
    name, site = analysis.graph.symbols.get(symbol.name, symbol.name), source.sites[0]
    message = f"`{name}` is declared dynamic, but {site.node.operation.name} works only where {main_case}"
    if main_case is not condition.cond:
        message += ", or where a size happens to broadcast"
    advice = "compute this size from the input's shape before export, or declare the axis as fixed"
    return Finding(Diagnostic("baked-size", message, source.requirement.labels, help=advice), site)
