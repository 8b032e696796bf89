"""One pass over the original with the freed sizes as symbols, which mends each node as the choices say."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import attrs

from ..abstract import dims_in
from ..graph import Node
from . import counts, indices, reshapes, slices
from .batches import keep_samples_apart, look_at_the_outputs
from .choices import Choice, Chooser, ConflictError, Picks
from .draft import Draft, Original
from .hazards import look_at_the_whole, look_for_hazards
from .operands import mend_operands, tie
from .step import Edit, Step

_RULES: dict[str, Callable[[Step], None]] = {
    **dict.fromkeys(("GRU", "LSTM", "RNN", "ReverseSequence"), counts.mend_lengths),
    "AffineGrid": counts.mend_affine_grid,
    "Concat": counts.concat,
    "ConstantOfShape": counts.mend_constant_of_shape,
    "Expand": counts.mend_expand,
    "Flatten": reshapes.flatten,
    "Gather": indices.mend_gather,
    "GatherElements": indices.mend_element_indices,
    "GatherND": indices.mend_coordinates,
    "Range": counts.mend_range,
    "Reshape": reshapes.mend_reshape,
    "Resize": counts.mend_resize,
    "ScatterElements": indices.mend_element_indices,
    "ScatterND": indices.mend_coordinates,
    "Slice": slices.mend_slice,
    "Split": slices.mend_split,
    "Tile": counts.mend_tile,
    "TopK": counts.mend_top_k,
}


@attrs.define
class Attempt:
    draft: Draft
    choices: list[Choice]
    edits: list[Edit] = attrs.Factory(list)
    conflict: ConflictError | None = None
    culprit: Node | None = None  # where the conflict shows
    reached: int = 0  # the number of nodes that were walked without one

    def refute(self, conflict: ConflictError) -> None:
        self.conflict, graph = conflict, self.draft.original.graph
        self.culprit = graph.producers.get(conflict.value or "") or next(iter(graph.nodes[self.reached :]), None)

    def suspects(self) -> Iterator[Choice]:
        """The choices on the way to the conflict, the nearest first."""
        graph = self.draft.original.graph
        made: dict[object, list[Choice]] = {}
        for choice in self.choices:
            made.setdefault(graph.nodes[choice.position[0]], []).append(choice)
        nodes = [self.culprit] if self.culprit else []
        seen = set(nodes)
        for node in nodes:  # grows as it goes
            yield from made.get(node, ())
            for source in filter(None, map(graph.producers.get, node.reads)):
                if source not in seen:
                    seen.add(source)
                    nodes.append(source)


def walk(original: Original, picks: Picks) -> Attempt:
    draft, chooser = Draft(original), Chooser(picks)
    attempt = Attempt(draft, chooser.made)
    tried: set[tuple[object, ...]] = set()
    try:
        for index, (proto, node) in enumerate(zip(original.model.graph.node, original.graph.nodes, strict=True)):
            step = Step(draft, chooser, index, proto, node)
            _mend(step, tried)
            attempt.edits += step.edits
            attempt.reached += 1
        look_at_the_whole(draft)
        look_at_the_outputs(draft)
    except ConflictError as conflict:
        attempt.refute(conflict)
    return attempt


def _mend(step: Step, tried: set[tuple[object, ...]]) -> None:
    """`tried` has the applications that are known to need no mending, so that a repeated layer costs little."""
    draft, log = step.draft, step.draft.scope.log
    if step.proto.domain in ("", "ai.onnx") and (rule := _RULES.get(step.proto.op_type)):
        rule(step)
    values = draft.scope.inputs_of(step.node)
    key = (step.node.operation, *map(id, values))
    if key not in tried and any(step.sizes.varies(dim) for x in filter(None, values) for dim in dims_in(x)):
        before = list(step.inputs), step.choices_made
        mend_operands(step)
        if before == (step.inputs, step.choices_made):
            tried.add(key)
    look_for_hazards(step)
    known_findings, known_conditions = len(log.findings), len(log.conditions)
    draft.append(step.proto, step.node, step.layouts)
    for finding in log.findings[known_findings:]:
        if finding.diagnostic.is_error:
            raise ConflictError(finding.diagnostic.message)
    for recorded in log.conditions[known_conditions:]:
        if held := step.sizes.held_by(recorded.requirement.cond):
            if recorded.sites[0].node is step.node:
                raise tie(step, recorded.requirement, held)
            raise ConflictError(
                f"`{held.name}` is tied inside its graph, which is not rewritten: {recorded.requirement.message}"
            )
    keep_samples_apart(draft, step.node)
