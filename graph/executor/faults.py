"""Makes a fault that shows at run time name its node."""

from __future__ import annotations

import attrs

from ...abstract import Abstract
from ...abstract.conformance import Conformance
from ...checks import CheckError, Diagnostic, Severity, error_from
from ..ir import Node
from .runtime_values import describe


def placed(diagnostic: Diagnostic, node: Node) -> Diagnostic:
    """`diagnostic` as a finding about `node`, unless it names a node inside that one already."""
    if diagnostic.value is not None:
        return diagnostic
    labels = tuple(
        attrs.evolve(label, name=node.inputs[label.input]) if label.input < len(node.inputs) else label
        for label in diagnostic.labels
    )
    where = {"node": node.name or None, "op": node.operation.name, "value": node.value}
    return attrs.evolve(diagnostic, labels=labels, location=node.location, **where)  # type: ignore[arg-type]


def fault_at(node: Node, error: Exception) -> CheckError:
    if isinstance(error, CheckError):
        return error_from(placed(diagnostic, node) for diagnostic in error.diagnostics)
    message = f"the kernel for {node.operation.name} failed: {type(error).__name__}: {error}"
    return error_from([placed(Diagnostic("internal-error", message, severity=Severity.ERROR), node)])


def require_conformance(conformance: Conformance, name: str, inferred: Abstract, value: object) -> None:
    """Refuse a value that the run made if it is not what was inferred."""
    if not conformance.fits(inferred, value):
        message = f"`{name}` was inferred to be {inferred}, but the run made {describe(value)}"
        raise error_from([Diagnostic("internal-error", message, severity=Severity.ERROR)])
