"""Frees input sizes: searches for the edits, rules out other readings, and verifies the result."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import attrs
from onnx import ModelProto

from ..formats.onnx.reader import read_model
from ..formats.onnx.tensors import ExternalData
from ..graph import Node
from .assembly import assemble, forget_declared_sizes
from .axes import Axis, Export, is_named_batch, relabel, sizes_for
from .choices import ConflictError, RefusalError
from .draft import Draft, Original
from .protos import copy_of
from .search import rivals, search
from .sizes import Sizes
from .step import Edit, node_text
from .verification import CannotRunError, DifferenceError, Verifier
from .walk import Attempt


class Freed(NamedTuple):
    model: ModelProto
    edits: list[Edit]
    draft: Draft


def free(model: ModelProto, external: ExternalData, export: Export, axes: Mapping[Axis, str]) -> Freed:
    """`model` with these axes named, and working at other sizes of them. RefusalError if that cannot be done."""
    relabelled = copy_of(model)
    relabel(relabelled, axes)
    graph = read_model(relabelled, external)
    sizes = sizes_for(export, graph, axes)
    forget_declared_sizes(relabelled)
    try:
        attempt = _solve(Original(relabelled, external, sizes), model)
    except RefusalError as as_a_batch:
        if sizes.batch is None or is_named_batch(sizes.batch):
            raise
        try:  # it only came first, and may be an axis like any other
            attempt = _solve(Original(relabelled, external, attrs.evolve(sizes, batch=None)), model)
        except RefusalError:
            raise as_a_batch from None
    renamed = [name for name in graph.inputs if graph.inputs[name] != export.graph.inputs[name]]
    edits = [Edit(f"input `{name}` {export.graph.inputs[name]} -> {graph.inputs[name]}") for name in renamed]
    return Freed(assemble(attempt.draft), edits + attempt.edits, attempt.draft)


def _solve(original: Original, model: ModelProto) -> Attempt:
    _refuse_single_positions(original.sizes)
    verifier = Verifier(model, original.external, original.sizes)

    def test(attempt: Attempt) -> None:
        try:
            verifier.verify(assemble(attempt.draft), attempt.draft)
        except DifferenceError as difference:
            attempt.refute(
                ConflictError(f"the result did not pass its verification: {difference}", value=difference.value)
            )
        except CannotRunError as error:
            if attempt.edits and original.sizes.batch is not None:
                raise RefusalError(f"only a run can show where the batch is, and none can be made: {error}") from None

    attempt = search(original, test)
    if (conflict := attempt.conflict) is not None:
        raise RefusalError(f"{conflict}{_place(attempt.culprit)}", conflict.help)
    for choice, option, rival in rivals(attempt):
        if not verifier.agree(assemble(attempt.draft), assemble(rival.draft)):
            first, second = choice.options[choice.taken], choice.options[option]
            place = _place(original.graph.nodes[choice.position[0]])
            raise RefusalError(
                f"the export does not show {choice.subject}: both {first} and {second} fit, "
                f"and the results differ{place}",
                "export the model with this axis dynamic",
            )
    return attempt


def _refuse_single_positions(sizes: Sizes) -> None:
    for symbol, size in sizes.exported.items():
        if size <= 1 and symbol is not sizes.batch:
            raise RefusalError(
                f"`{symbol.name}` was {size} at the export, so nothing shows which masks and tables depend on it",
                "export at a larger size; or if it counts independent samples, put `batch` in its name",
            )


def _place(node: Node | None) -> str:
    return f" (at {node_text(node)})" if node else ""
