"""States a finding in the graph's own names: its node, its inputs, and where their sizes came from."""

from __future__ import annotations

import attrs

from ...checks import Diagnostic
from ..inference.scope import Finding, Site
from ..ir import Call
from .origins import OriginFinder


def node_name(site: Site) -> str | None:
    """Its own name, after those of the function calls that lead to it."""
    name, caller = site.node.name, site.scope.caller
    while caller is not None:
        if isinstance(caller.node.operation.action, Call):
            name = f"{caller.node.name or caller.node.operation.name} > {name or site.node.value}"
        caller = caller.scope.caller
    return name or None


def title(site: Site) -> str:
    return f"{site.node.operation.name} `{node_name(site) or site.node.value}`"


def placed(finding: Finding, finder: OriginFinder | None) -> Diagnostic:
    """The diagnostic in the graph's own names, with its origins if there is a finder."""
    diagnostic, site = finding.diagnostic, finding.site
    if site is None:
        return diagnostic
    node = site.node
    labels = tuple(
        attrs.evolve(label, name=node.inputs[label.input], chain=finder.chain(site, label) if finder else ())
        for label in diagnostic.labels
        if label.input < len(node.inputs)
    )
    return attrs.evolve(
        diagnostic,
        labels=labels,
        node=node_name(site),
        op=node.operation.name,
        value=diagnostic.value or node.value,
        origins=tuple(dict.fromkeys(diagnostic.origins + (finder.origins(site, labels) if finder else ()))),
        location=diagnostic.location or node.location,
    )
