"""An assertion on a whole model, for pytest."""

from __future__ import annotations

from typing import Any

from ..api.checking import Subject, check
from ..checks import Severity
from ..graph.verdict.conclusion import Verdict
from ..report import Report


def assert_valid(
    subject: Subject, *args: object, allow_conditions: bool = False, strict: bool = False, **options: Any
) -> Report:
    """Assert that a model or a function works at all sizes, and return the report. It is the message if not.

    The other arguments are those of `primcheck.check`; with `dims` or `assume`, "all sizes" means those.
    `allow_conditions` also lets a model pass that works at only some sizes, and `strict` fails on warnings.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    report = check(subject, *args, **options)
    is_covered = report.contract is not None and report.contract.status == "holds"
    works = report.verdict is Verdict.VALID or (
        report.verdict is Verdict.CONDITIONAL and (allow_conditions or is_covered)
    )
    refused = (Severity.ERROR, Severity.WARNING) if strict else (Severity.ERROR,)
    if not works or any(each.severity in refused for each in report.diagnostics):
        raise AssertionError(str(report))
    return report
