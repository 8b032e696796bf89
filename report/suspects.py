"""Guesses which of a finding's origins is the one to mend. Where nothing stands out, it names none."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..abstract import AbstractTensor, Dim
from ..checks import Diagnostic
from ..graph.inference import Analysis


class Suspect(NamedTuple):
    value: str
    reason: str  # "changes axis 2 from 28 to 26"
    decided: str = ""  # the size that it makes, if it is a node that changes one


def suspect_of(finding: Diagnostic, analysis: Analysis) -> Suspect | None:
    """`analysis` is the one in which the finding was made."""
    if all(label.aspect == "rank" for label in finding.labels):  # a rank's origin is seldom where the mistake is
        return None
    chains = [label.chain for label in finding.labels if label.chain]
    if any(label.aspect == "dtype" for label in finding.labels):
        casts = (step for chain in chains for step in chain if step.op in ("Cast", "CastLike"))
        if cast := next(casts, None):
            return Suspect(cast.value, f"makes it {cast.text}")
    changes = list(_size_changes(finding, analysis))
    for name, axis, before, after in changes:
        if _is_offset(before, after):
            return Suspect(name, f"changes axis {axis} from {before} to {after}", str(after))
    for name, axis, before, after in changes:
        if isinstance(before, int) and isinstance(after, int) and 0 < after < before and before % after:
            return Suspect(name, f"rounds as it takes axis {axis} from {before} to {after}", str(after))
    stored = [chain for chain in chains if chain[-1].kind in ("weight", "constant") and chain[-1].text]
    # Of several, the one on the side of the most telling origin.
    ends = (chain[-1] for name in finding.origins for chain in stored if any(step.value == name for step in chain))
    end = next(ends, None)
    return Suspect(end.value, f"brings in {end.text}") if end else None


def _size_changes(finding: Diagnostic, analysis: Analysis) -> Iterator[tuple[str, int, Dim, Dim]]:
    """Each origin that changes the size of a clashing axis, with that axis and its sizes before and after."""
    values = analysis.scope.values
    axes = {
        label.abstract.rank: label.index
        for label in finding.labels
        if label.aspect == "size" and isinstance(label.abstract, AbstractTensor)
    }
    for name in finding.origins:
        node = analysis.graph.producers.get(name)
        before, after = values.get(node.inputs[0]) if node and node.inputs else None, values.get(name)
        if node is None or not (isinstance(before, AbstractTensor) and isinstance(after, AbstractTensor)):
            continue
        axis = axes.get(after.rank) if after.rank and after.rank == before.rank else None
        if axis is None or before.shape[axis] == after.shape[axis]:
            continue
        # A size that another operand has, as a MatMul's weight does, is taken from there and not worked out.
        others = (each for each in map(values.get, node.inputs[1:]) if isinstance(each, AbstractTensor) and each.rank)
        if not any(after.shape[axis] in other.shape.dims[:2] for other in others):
            yield name, axis, before.shape[axis], after.shape[axis]


def _is_offset(before: Dim, after: Dim) -> bool:
    """Whether a size is trimmed or padded, as by a convolution that lacks its padding, rather than scaled."""
    if isinstance(before, int) and isinstance(after, int):
        smaller, larger = sorted((before, after))
        return 2 * smaller > larger + 1
    return isinstance(after - before, int)
