"""The checks. Each takes a Trial and the runtime, counts what it tries, and yields faults."""

from . import contracts, elements, fillings, forms, reports, runs, sizes, target

CHECKS = {
    "reports": reports.faults,
    "runs": runs.faults,
    "target": target.faults,
    "forms": forms.faults,
    "sizes": sizes.faults,
    "contracts": contracts.faults,
    "elements": elements.faults,
    "fillings": fillings.faults,
}
