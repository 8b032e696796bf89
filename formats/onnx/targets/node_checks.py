"""All that a runtime asks of one node beyond the specification: a kernel, and none of the forms that it refuses."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import attrs

from ....abstract import UNKNOWN, Abstract
from ....checks import CheckAndConvert, Severity
from ..source import OnnxOperation
from ..table import is_users
from . import forms  # noqa: F401 - it fills the registry
from .departures import REFUSALS, Refusal
from .kernels import Use, without_kernel
from .missing_kernels import report_missing_kernel
from .runtime import Runtime
from .type_names import type_name

# After these, the types at a node are not ones that a kernel could be looked for with.
_FAULTS_OF_TYPE = frozenset({"dtype-mismatch", "unsupported-dtype", "argument-kind", "arity"})


@attrs.define(eq=False)
class NodeChecks:
    """The `runtime_checks` of one operation."""

    runtime: Runtime
    operation: OnnxOperation
    may_be_removed: bool = False  # by the runtime's optimiser, before it looks for kernels
    _lacking: dict[tuple[str | None, ...], Use | None] = attrs.field(factory=dict, init=False)

    def __call__(self, check: CheckAndConvert, inputs: Sequence[Abstract | None], outputs: Sequence[Abstract]) -> None:
        names = self.operation.proto.output
        padded = [*outputs, *[UNKNOWN] * len(names)]
        use = Use(self.operation, inputs, [value if name else None for name, value in zip(names, padded, strict=False)])
        if not any(each.is_error and each.code in _FAULTS_OF_TYPE for each in check.diagnostics):
            self._check_kernel(check, use)
        for each in REFUSALS.get(self.operation.full_name, ()) if self.operation.node else ():
            if not check.failed and self.runtime.departs(each.departure):
                self._check_form(check, use, each)

    def _check_kernel(self, check: CheckAndConvert, use: Use) -> None:
        operation = self.operation
        if is_users(operation.domain, operation.name) and use.operator_in(self.runtime) is None:
            return  # whoever wrote its rule has a library of custom operators to run it
        types = tuple(None if value is None else type_name(value) or "" for value in (*use.inputs, *use.outputs))
        if types not in self._lacking:
            self._lacking[types] = without_kernel(self.runtime, use)
        if (lacking := self._lacking[types]) is None:
            return
        report_missing_kernel(check, self.runtime, use, use if lacking.operation is operation else lacking)
        if self.may_be_removed:
            check.diagnostics[-1] = attrs.evolve(check.diagnostics[-1], severity=Severity.WARNING)
            check.cannot_check("it has no kernel, but the runtime may find that it can do without the node")

    def _check_form(self, check: CheckAndConvert, use: Use, refusal: Refusal) -> None:
        subject, known = check.subject, len(check.diagnostics)
        check.subject = f"{subject} in {self.runtime}"
        with check.on_the_side():
            refusal.state(check, use)
        check.subject = subject
        for index, found in enumerate(check.diagnostics[known:], start=known):
            release = self.runtime.other_releases(partial(_lacks, refusal.departure), "accepts it")
            advice = "; ".join(filter(None, [found.help or refusal.advice, release]))
            check.diagnostics[index] = attrs.evolve(found, help=advice or None)


def _lacks(departure: str, runtime: Runtime) -> bool:
    return not runtime.departs(departure)
