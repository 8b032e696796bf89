"""Finds the axes that are declared dynamic, but at which the model works at one size only, and what holds them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import attrs

from ...abstract import AbstractTensor, Cond, Expr, Symbol, all_of, dims_in, eq, exact_quotient, symbols_of
from ...abstract.symbolic.dims import input_sizes_in
from ...checks import Diagnostic, Facts, Label, Severity
from ...checks.prover.bounds import as_range
from ...checks.prover.search import find_sizes
from ..inference.analysis import Analysis
from ..inference.scope import Finding, Site
from .conditions import SimplifiedCondition
from .folded_batches import batch_symbols, folded_batches
from .learned_sizes import is_layer, is_learned, is_made_by_a_layer
from .origins import MAX_TRACED, OriginFinder, Place, origin_of, source_text
from .placing import placed
from .thawing import Bake, Frozen, bakes_of, dim_at, find_bakes

_ORDINARY_SIZE = 7  # for a size that is free: at 1, shapes that differ would look alike


class _Held(NamedTuple):
    """An input size that has one right value."""

    symbol: Symbol
    size: int
    outcome: str  # "works only where seq == 10"
    severity: Severity
    condition: SimplifiedCondition | None = None


def baked_sizes(
    analysis: Analysis, conditions: Sequence[SimplifiedCondition], main_cases: Sequence[Cond], success: Cond
) -> list[Diagnostic]:
    """One finding for each node that bakes a size. `success` is true of the sizes that work."""
    held = {each.symbol: each for each in _held_by_conditions(conditions, main_cases)}
    for symbol, size in folded_batches(analysis).items():
        outcome = f"mixes the samples unless {eq(symbol.dim, size)}"
        held.setdefault(symbol, _Held(symbol, size, outcome, Severity.NOTE))
    return list(_Search(analysis, list(held.values()), success).findings()) if held else []


def _held_by_conditions(conditions: Sequence[SimplifiedCondition], main_cases: Sequence[Cond]) -> Iterator[_Held]:
    for condition, main_case in zip(conditions, main_cases, strict=True):
        bound = as_range(main_case)
        if bound is None or not input_sizes_in(main_case):
            continue
        (symbol,), (low, high) = symbols_of(main_case), bound[1]
        outcome = f"works only where {main_case}"
        if main_case is not condition.cond:
            outcome += ", or where a size happens to broadcast"
        if low == high or high == 1:
            yield _Held(symbol, int(high), outcome, Severity.WARNING if low == high else Severity.NOTE, condition)


class _Search:
    def __init__(self, analysis: Analysis, held: list[_Held], success: Cond) -> None:
        self._analysis, self._held = analysis, held
        self._finder = OriginFinder()
        self._batches = batch_symbols(analysis)
        self._frozen = Frozen([each.symbol for each in held], _working_sizes(analysis, held, success))

    def findings(self) -> Iterator[Diagnostic]:
        # What the first pass has seen often settles it, and saves the second.
        held = [each for each in self._held if not self._is_trained_for(each, self._first_bakes(each))]
        if not held:
            return
        bakes, facts = find_bakes(self._analysis.setting, self._frozen)
        for each in held:
            tied = {each.symbol, *symbols_of(facts.simplify(each.symbol.dim))}
            own = [(site, bake) for site, bake in bakes if bake.symbol in tied] or self._first_bakes(each)
            if not self._is_trained_for(each, own):
                yield from self._reported(each, own)

    def _first_bakes(self, held: _Held) -> list[tuple[Site, Bake]]:
        if held.condition is None:
            return []
        source = held.condition.sources[0]
        wanted, site = source.requirement, source.sites[0]
        bakes = bakes_of(wanted, site.node.operation, attrs.evolve(self._frozen, symbols=[held.symbol]), Facts())
        return [(site, next(bakes, Bake(held.symbol, wanted.message, wanted.labels)))]

    def _is_trained_for(self, held: _Held, bakes: Sequence[tuple[Site, Bake]]) -> bool:
        """Whether a layer takes this size only, by its weights or its attributes. Mending constants would not help."""
        for site, bake in bakes:
            # A batch that is folded into the features meets a layer's weights too.
            if held.symbol in self._batches and (bake.constant is None or bake.meant != held.symbol.dim):
                continue
            if is_learned(site, Place.of(site, bake.constant)) if bake.constant else is_layer(site.node):
                return True
        return False

    def _reported(self, held: _Held, bakes: Sequence[tuple[Site, Bake]]) -> Iterator[Diagnostic]:
        name = self._analysis.graph.symbols.get(held.symbol.name, held.symbol.name)
        cause = f"`{name}` is declared dynamic, but the model {held.outcome}"
        traced = [(site, bake, self._trail(site, bake)) for site, bake in bakes]
        mendable = [(site, bake, trail) for site, bake, trail in traced if not _is_of_weights(site, trail)]
        # If all else is the weights', a batch must still have been folded somewhere.
        listed = mendable or (traced[:1] if held.symbol in self._batches else [])
        distinct = {(site.node, _culprit(bake, trail)): (site, bake, trail) for site, bake, trail in listed}
        for index, ((_, culprit), (site, bake, trail)) in enumerate(distinct.items()):
            advice = _advice(trail, can_be_rewritten=self._analysis.graph.format == "onnx")
            found = Diagnostic("baked-size", f"{cause}: {culprit}", bake.labels, held.severity, help=advice)
            found = placed(Finding(found, site), None)
            labels = found.labels
            if index < MAX_TRACED:
                labels = tuple(self._with_chain(site, label, bake, trail) for label in labels)
            origins = [step.value for step in reversed(self._finder.chain_along(trail))] if trail else []
            if index == 0:
                origins += self._finder.origins(site, labels)
            origins = list(dict.fromkeys(origins))
            yield attrs.evolve(found, labels=labels, origins=tuple(origins), cause=cause, culprit=culprit)

    def _trail(self, site: Site, bake: Bake) -> list[Place]:
        """Back to the constant. In `10 * batch` that is the 10, though the batch says more of the size."""
        if bake.constant is None:
            return []
        size = self._frozen.sizes[bake.symbol]

        def rank(place: Place) -> int:
            content = place.content
            if not isinstance(content, int | Expr) or content == 0:
                return 2
            if content == size:
                return 0
            return 1 if size and exact_quotient(content, size) is not None else 2

        return self._finder.trail(Place.of(site, bake.constant), rank)

    def _with_chain(self, site: Site, label: Label, bake: Bake, trail: Sequence[Place]) -> Label:
        if bake.constant is not None and (label.input, label.index) == (bake.constant.input, bake.constant.index):
            return attrs.evolve(label, chain=self._finder.chain_along(trail))
        chain = self._finder.chain(site, label)
        # After a node that was taken as mended, the way back of a free size leads to that node's constant.
        is_misled = isinstance(dim_at(label), Expr) and chain and chain[-1].kind != "input"
        return label if is_misled else attrs.evolve(label, chain=chain)


def _working_sizes(analysis: Analysis, held: Sequence[_Held], success: Cond) -> dict[Symbol, int]:
    values = (analysis.scope.values[name] for name in analysis.graph.inputs)
    symbols = {symbol for x in values if x is not None for dim in dims_in(x) for symbol in dim.symbols}
    near = dict(zip(sorted(symbols, key=lambda each: each.name), count(_ORDINARY_SIZE, 2), strict=False))
    fixed = {each.symbol: each.size for each in held}
    found = find_sizes(all_of(success, *(eq(symbol.dim, size) for symbol, size in fixed.items())), near)
    return near | (found or {}) | fixed


def _is_of_weights(site: Site, trail: Sequence[Place]) -> bool:
    return bool(trail) and (is_learned(site, trail[0]) or is_made_by_a_layer(trail))


def _advice(trail: Sequence[Place], *, can_be_rewritten: bool) -> str:
    if trail and (origin := origin_of(trail[-1])).kind == "input":
        return f"declare that axis of `{origin.value}` as dynamic too, or both as fixed"
    otherwise = "free it with `primcheck fix MODEL -o OUT`" if can_be_rewritten else "declare the axis as fixed"
    return f"compute this size from the input's shape before export, or {otherwise}"


def _culprit(bake: Bake, trail: Sequence[Place]) -> str:
    """`entry 0 of [10, 4 * batch, 4], from constant `c`, seems to stand for seq`."""
    if not trail:
        return bake.needs
    end = trail[-1]
    source = source_text(end)
    # A scalar says little without the shape that it is put into.
    shown = next((place for place in reversed(trail) if place.entry), end) if end.aspect == "element" else end
    if shown.aspect == "size" and isinstance(shown.abstract, AbstractTensor):
        part = f"axis {shown.axis} of {shown.abstract}"
    else:
        part = origin_of(shown).text
    if bake.meant is None:
        return f"{part}, from {source}, is fixed"
    if shown.content == trail[0].content:
        return f"{part}, from {source}, seems to stand for {bake.meant}"
    return f"{part}, from {source}, gives {trail[0].content} in place of {bake.meant}"
