"""The checks. Each takes a Trial and the runtime, counts what it tries, and yields faults. Only `runs` needs both."""

from . import contracts, elements, fillings, forms, reports, runs, sizes

CHECKS = {
    "reports": reports.faults,
    "runs": runs.faults,
    "forms": forms.faults,
    "sizes": sizes.faults,
    "contracts": contracts.faults,
    "elements": elements.faults,
    "fillings": fillings.faults,
}
