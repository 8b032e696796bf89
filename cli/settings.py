"""What to hold one model to, and which of its findings to report."""

from __future__ import annotations

import argparse
from typing import NamedTuple

from ..api.specs import Spec
from ..checks import Severity
from ..graph.verdict.conclusion import Verdict
from ..report import Report
from .console import Status
from .options import InputSpec, UsageError, read_codes, read_dims, read_inputs, read_specs, read_target
from .silencing import NodeIgnore
from .values import Value, read_values


class Settings(NamedTuple):
    dims: tuple[tuple[str, int | range], ...] = ()  # of two that name one size, the later wins
    assume: tuple[str, ...] = ()
    inputs: tuple[tuple[str, InputSpec], ...] = ()
    select: frozenset[str] | None = None  # None selects every code
    ignore: frozenset[str] = frozenset()
    strict: bool | None = None
    values: tuple[tuple[str, Value], ...] = ()
    target: str | None = None
    general_target: str | None = None  # the configuration's, which leaves models of other formats alone
    expect: tuple[tuple[str, Spec], ...] = ()
    node_ignores: tuple[NodeIgnore, ...] = ()

    @staticmethod
    def of_sizes(options: argparse.Namespace) -> Settings:
        """From `--dim`, `--assume`, `--input` and `--value`."""
        dims, inputs = read_dims(options.dim), read_inputs(options.input)
        values = tuple(read_values(options.value).items())
        return Settings(tuple(dims.items()), tuple(options.assume), tuple(inputs.items()), values=values)

    @staticmethod
    def of(options: argparse.Namespace) -> Settings:
        """From the options of `check`."""
        select = read_codes(options.select)
        if options.select and not select:
            raise UsageError("--select names no code, and would hide every finding")
        return Settings.of_sizes(options)._replace(
            expect=tuple(read_specs("--expect", options.expect, "logits=float32[batch,1000]").items()),
            select=select or None,
            ignore=read_codes(options.ignore),
            strict=options.strict or None,
            target=None if options.target is None else read_target(options.target),
        )

    def then(self, later: Settings) -> Settings:
        """These settings with more specific ones laid over them."""
        return Settings(
            self.dims + later.dims,
            self.assume + later.assume,
            self.inputs + later.inputs,
            self.select if later.select is None else later.select,
            (self.ignore - (later.select or frozenset())) | later.ignore,
            self.strict if later.strict is None else later.strict,
            self.values + later.values,
            later.target or self.target,
            self.general_target,
            self.expect + later.expect,
            self.node_ignores + later.node_ignores,
        )

    def shows(self, code: str) -> bool:
        return code == "unreadable" or (code not in self.ignore and (self.select is None or code in self.select))

    def status_of(self, report: Report) -> Status:
        """By the findings that the report still holds. A strict check also needs proof that the model works."""
        failing = (Severity.ERROR, Severity.WARNING) if self.strict else (Severity.ERROR,)
        is_kept = report.contract is None or report.contract.status == "holds"
        is_proved = is_kept and report.verdict in (Verdict.VALID, Verdict.CONDITIONAL)
        failed = any(each.severity in failing for each in report.diagnostics) or (self.strict and not is_proved)
        return Status.FAULTS if failed else Status.OK
