"""Gives the errors of a bad change of precision one cause, and names what it left behind or should have left."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs

from ...abstract import AbstractTensor, DType
from ...abstract.lattice import dtype_in
from ..inference.analysis import Analysis
from ..inference.scope import Finding, Scope, Site
from ..ir import Branch, Loop, Scan, Weight
from .origins import OriginFinder, Place, resolved, source_text


class _Side(NamedTuple):
    """A dtype that a finding is about."""

    dtype: DType
    place: Place | None = None  # the value that has it, unless it is only declared


def with_precision_causes(findings: Sequence[Finding], analysis: Analysis, finder: OriginFinder) -> list[Finding]:
    clashes = [next(filter(_are_floats, _sides(finding)), ()) for finding in findings]
    if not any(clashes):
        return list(findings)
    elements = _stored_elements(analysis)
    explained = []
    for finding, sides in zip(findings, clashes, strict=True):
        if sides:
            stray, *usual = sorted(sides, key=lambda side: (elements[side.dtype], -side.dtype.bits, side.dtype.name))
            if usual:
                cause = f"the model mixes {stray.dtype} with {usual[0].dtype}"
            else:
                cause = f"the model has {stray.dtype} where operators do not take it"
            source = source_text(finder.source(stray.place)) if stray.place else "a declaration"
            diagnostic = attrs.evolve(finding.diagnostic, cause=cause, culprit=f"{stray.dtype}, from {source}")
            finding = attrs.evolve(finding, diagnostic=diagnostic)
        explained.append(finding)
    return explained


def _are_floats(sides: Sequence[_Side]) -> bool:
    """Whether they are two different floats, or one of less than single precision."""
    dtypes = [side.dtype for side in sides]
    if not all(dtype.is_float for dtype in dtypes):
        return False
    return dtypes[0].bits < 32 if len(dtypes) == 1 else len(dtypes) == len(set(dtypes)) == 2


def _sides(finding: Finding) -> Iterator[Sequence[_Side]]:
    """What it may be about: two dtypes that should be one, or one that an operator refuses."""
    diagnostic, site, scope = finding.diagnostic, finding.site, finding.scope
    if diagnostic.code in ("dtype-mismatch", "unsupported-dtype") and site is not None:
        inputs = site.node.inputs
        yield [_side(site.scope, inputs[label.input]) for label in diagnostic.labels if label.input < len(inputs)]
        if diagnostic.code == "dtype-mismatch":
            yield from _joined_sides(site)
    elif diagnostic.code == "declared-dtype" and scope is not None and (name := diagnostic.value) is not None:
        if name in scope.graph.inputs:
            yield _side(scope, name), _Side(dtype_in(scope.graph.inputs[name]))
        if (declared := scope.graph.declared.get(name)) and declared.dtype:
            yield _side(scope, name), _Side(declared.dtype)


def _joined_sides(site: Site) -> Iterator[Sequence[_Side]]:
    """The results of two branches, or what a loop carries before and after an iteration."""
    action, bodies = site.node.operation.action, site.scope.inner.get(site.node, [])
    if isinstance(action, Branch):
        results = [[_side(body, name) for name in body.graph.outputs] for body in bodies]
        if len(results) == 2:
            yield from zip(*results, strict=True)
    elif isinstance(action, Loop | Scan):
        for body in bodies:
            before, after = list(body.graph.inputs), body.graph.outputs
            if isinstance(action, Loop):
                before, after = before[2:], after[1:]
            else:
                before = before[: -len(action.input_axes)]
            yield from ((_side(body, old), _side(body, new)) for old, new in zip(before, after, strict=False))


def _side(scope: Scope, name: str) -> _Side:
    return _Side(dtype_in(scope.values[name]), resolved(Place(scope, name, "dtype")))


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
