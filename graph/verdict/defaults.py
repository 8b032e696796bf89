"""Keeps a model usable when the default value of an input does not fit. A caller can give another."""

from __future__ import annotations

import copy

import attrs

from ...checks import Diagnostic
from .conclusion import Verdict
from .contract import Contract
from .contract_check import Checked, ContractCheck


def check_contract(contract: Contract) -> Checked:
    """The check with the inputs' defaults, unless it is they that make the model fail at every size."""
    with_defaults = ContractCheck(contract)
    checked = with_defaults.run()
    names = contract.setting.defaults if checked.conclusion.verdict is Verdict.INVALID else []
    if not names or with_defaults.symbolic.conclusion.verdict is not Verdict.INVALID:
        return checked
    relaxed = copy.copy(contract)
    relaxed.setting = contract.setting.without_defaults()
    without = ContractCheck(relaxed)
    if without.symbolic.conclusion.verdict is Verdict.INVALID:
        return checked
    errors = [each for each in with_defaults.symbolic.conclusion.diagnostics if each.is_error]
    warnings = [_as_warning(error) for error in errors]
    checked = without.run()
    diagnostics = (*checked.conclusion.diagnostics, *warnings)
    return checked._replace(conclusion=attrs.evolve(checked.conclusion, diagnostics=diagnostics))


def _as_warning(error: Diagnostic) -> Diagnostic:
    message = f"the model fails with the default values of its inputs: {error.message}"
    warning = Diagnostic("default-fails", message)
    return attrs.evolve(error, code=warning.code, message=message, severity=warning.severity, help=None)
