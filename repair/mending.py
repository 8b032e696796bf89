"""All the repairs of one model, in order, and the verification of their result."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

import attrs
from onnx import ModelProto, inliner

from ..abstract import Symbol
from ..formats.onnx.reader import read_model
from ..formats.onnx.targets.runtime import Runtime
from ..formats.onnx.tensors import ExternalData
from ..graph.inference.analysis import analyse
from ..graph.verdict.conclusion import conclude
from . import interface, mends
from .axes import Axis, Export, axes_of, dim_of, named_sizes, parse_axes, with_namesakes
from .choices import RefusalError
from .doubts import doubts
from .freeing import Freed, free
from .protos import copy_of
from .sizes import Sizes
from .step import Edit
from .verification import CannotRunError, DifferenceError, Verifier

_DECLARATIONS = frozenset({"declared-shape", "declared-dim-name", "declared-dtype"})


@attrs.define
class Mended:
    model: ModelProto
    edits: list[Edit] = attrs.Factory(list)
    verified: list[str] = attrs.Factory(list)
    unverified: list[str] = attrs.Factory(list)
    notices: list[str] = attrs.Factory(list)


def mend(
    source: ModelProto, external: ExternalData, dynamic: Mapping[str, str], dims: Mapping[str, int], runtime: Runtime
) -> Mended:
    """A mended copy of `source`. RefusalError if there is none that is known to be right."""
    mended = Mended(copy_of(source))
    mended.edits += [*mends.sort_nodes(mended.model), *mends.rename_nodes(mended.model)]
    graph = read_model(mended.model, external)
    axes, given = with_namesakes(graph, parse_axes(graph, dynamic)), named_sizes(graph, dims)
    analysis = analyse(graph)
    conclusion = conclude(analysis)
    stale = [each for each in conclusion.diagnostics if each.code in _DECLARATIONS]
    for finding in conclusion.diagnostics:
        # An output of another dtype than it declares may as well lack a Cast.
        if finding.is_error and (finding not in stale or finding.value in graph.outputs):
            raise RefusalError(
                f"the model has a fault with no certain remedy: {finding.message}", "`primcheck check` shows it"
            )
    export, original = Export(analysis, conclusion, given), copy_of(mended.model)
    freed = _free_named(mended, external, export, axes) if axes else _free_declared(mended, external, export)
    if freed is not None:
        mended.model = freed.model
        mended.edits += freed.edits
    else:
        mended.edits += [Edit(f"declaration rewritten: {each.message}") for each in stale]
    if freed is not None or stale:
        mends.redeclare(mended.model, external)
        mended.notices += interface.keep_output_names(original, mended.model, {each.value for each in stale})
        mended.notices += interface.idle_inputs(original, mended.model)
    mended.edits += mends.spell_out_padding(mended.model, external, runtime)
    mended.edits += mends.lower_ir_version(mended.model, runtime)
    if mended.edits:
        _verify(
            mended, Verifier(original, external, freed.draft.sizes if freed else Sizes({}, export.values, None)), freed
        )
    return mended


def _free_named(mended: Mended, external: ExternalData, export: Export, axes: Mapping[Axis, str]) -> Freed:
    if not mended.model.functions:
        return free(mended.model, external, export, axes)
    freed = free(inliner.inline_local_functions(mended.model), external, export, axes)
    return freed._replace(
        edits=[Edit("the model's functions are inlined, since each call may need other edits"), *freed.edits]
    )


def _free_declared(mended: Mended, external: ExternalData, export: Export) -> Freed | None:
    """As many as can be freed of the sizes that are declared dynamic, and work at one value only."""
    graph, held = export.graph, export.held()

    def attempt(symbols: list[Symbol]) -> Freed:
        axes = [axis for axis in axes_of(graph) if dim_of(graph, axis) in [each.dim for each in symbols]]
        return _free_named(mended, external, export, dict.fromkeys(axes, ""))

    if len(held) > 1:
        with suppress(RefusalError):  # sizes that are tied to each other can be freed only together
            return attempt(held)
    refusals: dict[Symbol, RefusalError] = {}
    freed: list[Symbol] = []
    best = None
    for symbol in held:
        try:
            best = attempt([*freed, symbol])
            freed.append(symbol)
        except RefusalError as refusal:
            refusals[symbol] = refusal
    if refusals and best is None:
        raise next(iter(refusals.values()))
    mended.notices += [f"`{graph.symbols[symbol.name]}` stays as it is: {why}" for symbol, why in refusals.items()]
    return best


def _verify(mended: Mended, verifier: Verifier, freed: Freed | None) -> None:
    try:
        mended.verified += verifier.verify(mended.model, freed and freed.draft)
    except DifferenceError as difference:
        raise RefusalError(f"the result did not pass its verification: {difference}") from None
    except CannotRunError as error:
        mended.unverified.append(f"its results, since it cannot be run: {error}")
    mended.unverified += verifier.blind_spots
    if mended.verified and (count := len(verifier.stand_ins.used)):
        mended.unverified.append(f"its results with the real weights: {count:,} are absent, and random ones stood in")
    if freed is not None:
        sizes = freed.draft.sizes
        if names := [f"`{each.name}`" for each in sizes.exported if each is not sizes.batch]:
            mended.unverified.append(
                f"that it equals the source model at other values of {' and '.join(names)}: the file holds only one"
            )
        mended.unverified += doubts(freed.draft)
