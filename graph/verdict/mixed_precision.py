"""Gives the errors of a half-finished change of precision one cause, and names what it left behind."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import attrs

from ...abstract import AbstractTensor, DType
from ..inference.analysis import Analysis
from ..inference.scope import Finding
from ..ir import Weight
from .origins import OriginFinder, Place, source_text


def with_precision_causes(findings: Sequence[Finding], analysis: Analysis, finder: OriginFinder) -> list[Finding]:
    clashes = [_clashing_floats(finding, analysis) for finding in findings]
    if not any(clashes):
        return list(findings)
    elements = _stored_elements(analysis)
    explained = []
    for finding, places in zip(findings, clashes, strict=True):
        if places:
            stray, usual = sorted(places, key=lambda dtype: (elements[dtype], -dtype.bits, dtype.name))
            place = places[stray]
            source = source_text(finder.source(place)) if place else "a declaration"
            cause = f"the model mixes {stray} with {usual}"
            diagnostic = attrs.evolve(finding.diagnostic, cause=cause, culprit=f"{stray}, from {source}")
            finding = attrs.evolve(finding, diagnostic=diagnostic)
        explained.append(finding)
    return explained


def _clashing_floats(finding: Finding, analysis: Analysis) -> dict[DType, Place | None]:
    """The two float dtypes that it is about, each with the value that has it, or None if it is only declared."""
    diagnostic, site = finding.diagnostic, finding.site
    sides: list[tuple[object, Place | None]] = []
    if diagnostic.code == "dtype-mismatch" and site is not None:
        places = [Place.of(site, label) for label in diagnostic.labels if label.input < len(site.node.inputs)]
        sides = [(place.content, place) for place in places]
    elif diagnostic.code == "declared-dtype" and diagnostic.value is not None:
        place = Place(site.scope if site else analysis.scope, diagnostic.value, "dtype")
        if declared := place.scope.graph.declared.get(place.name):
            sides = [(place.content, place), (declared.dtype, None)]
    floats = {dtype: place for dtype, place in sides if isinstance(dtype, DType) and dtype.is_float}
    return floats if len(floats) == 2 else {}


def _stored_elements(analysis: Analysis) -> Counter[DType]:
    """How many elements are stored of each dtype. The commonest is the one that the model is meant to have."""
    elements: Counter[DType] = Counter()
    for graph in analysis.graph.walk():
        constants = [node.operation.action for node in graph.nodes if isinstance(node.operation.action, Weight)]
        for weight in (*graph.weights.values(), *constants):
            x = weight.abstract
            if isinstance(x, AbstractTensor) and x.rank is not None and isinstance(size := x.shape.size, int):
                elements[x.dtype] += size
    return elements
