"""No rule crashes, and a report lists as unchecked only what the data reaches."""


def faults(trial, runtime):
    trial.tally[f"verdict {trial.report.verdict}"] += 1
    yield from faults_in(trial, trial.report, trial.flow)
    for sizes in trial.fixed_sizes:
        yield from faults_in(trial, trial.with_dims(sizes), trial.flow, sizes)


def faults_in(trial, report, flow, sizes=None):
    for diagnostic in report.diagnostics:
        if diagnostic.code == "internal-error":
            yield trial.fault("crashed rule", diagnostic.value, diagnostic.message, sizes)
    for condition in report.element_conditions:
        if not all(map(flow.can_break, condition.values)):
            yield trial.fault("element condition without data", condition.values[0], str(condition), sizes)
    for entry in report.unchecked:
        trial.tally["unchecked entries traced to the data"] += 1
        if not flow.can_break(entry.value):
            yield trial.fault("unchecked without data", entry.value, str(entry), sizes)
