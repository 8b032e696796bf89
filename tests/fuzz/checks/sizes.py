"""The symbolic report, `dims=`, `accepts` and `pc.run` agree at each size, and the sizes that are offered work."""

import itertools

import primcheck as pc

from ..agreement import all_hold
from ..inlining import original
from ..trial import Answer, answer_of, answer_of_run, left_to_the_data, let_off

_STATUS = {True: "holds", False: "violated", None: "undecided"}
_OTHER_SIZES = range(9)  # tried for those that are left out


def faults(trial, runtime):
    for sizes in trial.fixed_sizes:
        trial.tally["with an empty size" if 0 in sizes.values() else "with no empty size"] += 1
        yield from _disagreements(trial, sizes)
        yield from _contract_faults(trial, sizes)
    if len(trial.report.symbols) > 1:
        chance = trial.chance("left out")
        sizes = chance.choice(trial.sizes)
        kept = chance.sample(sorted(sizes), chance.randint(1, len(sizes) - 1))
        yield from _partial_faults(trial, {name: sizes[name] for name in kept}, sizes)


def _accepts(report, sizes):
    try:
        return report.accepts(**sizes)
    except ValueError as error:
        assert "undecided" in str(error), error
        return None


def _misdeclared(report):
    """A run reads no declarations but those of the model's inputs."""
    return tuple(original(each.value or "") for each in report.errors if each.code == "declared-dtype")


def _disagreements(trial, sizes):
    fixed = trial.with_dims(sizes)
    answers = {
        "the symbolic report": answer_of(trial.report, sizes),
        "dims": answer_of(fixed, sizes),
        "pc.run": answer_of_run(trial.own_run(sizes), let_off(fixed) + _misdeclared(fixed)),
    }
    # `accepts` speaks for the symbolic report, or for a check at these sizes where that is silent.
    said = (answers[way].on_the_worst_data for way in ("the symbolic report", "dims"))
    accepted, expected = _accepts(trial.report, sizes), next((each for each in said if each is not None), None)
    if accepted != expected:
        yield trial.fault("accepts differs", None, f"it gives {accepted}, against {answers}", sizes)
    for (one, claim), (other, refusal) in itertools.permutations(answers.items(), 2):
        if claim.is_refuted_by(refusal):
            yield trial.fault(f"{one} passes and {other} fails", refusal.values[0], refusal.why, sizes)
            return


def _contract_faults(trial, sizes):
    fixed = trial.with_dims(sizes)
    if fixed.contract is None:
        return
    if fixed.contract.status != _STATUS[answer_of(fixed, sizes).on_the_worst_data] or fixed.conditions:
        yield trial.fault("status differs", None, f"{fixed.verdict}, but {fixed.contract.status}", sizes)
    yield from nearest_faults(trial, fixed.contract, sizes)


def nearest_faults(trial, contract, asked=None, assume=(), ranges=None):
    """A size that is offered leaves the others in their `ranges`."""
    for sizes in contract.nearest:
        trial.tally["nearest sizes tried"] += 1
        report = pc.check(trial.graph, dims={**ranges, **sizes}, assume=assume) if assume else trial.with_dims(sizes)
        claim = Answer(True, left_to_the_data(report) + let_off(report))
        if report.verdict not in ("valid", "conditional"):
            yield trial.fault(
                "nearest size fails", None, f"{dict(sizes)} is {report.verdict} for {contract.terms}", asked
            )
        elif sizes.keys() == trial.report.symbols.keys():
            for refusal in (answer_of(trial.report, sizes), answer_of_run(trial.own_run(sizes))):
                if claim.is_refuted_by(refusal):
                    yield trial.fault("nearest size fails", refusal.values[0], f"{dict(sizes)}: {refusal.why}", asked)


def _partial_faults(trial, given, sizes):
    """`accepts` asks whether some choice of the other sizes works, within the assumptions."""
    trial.tally["with some sizes left out"] += 1
    report, accepted = trial.report, _accepts(trial.report, given)
    others = [name for name in report.symbols if name not in given]
    choices = [given | each for each in trial.grid(others, _OTHER_SIZES)]
    working = next((choice for choice in choices if answer_of(report, choice).on_the_worst_data), None)
    if accepted is not True and working is not None:
        yield trial.fault("accepts refuses a part", None, f"{given} gives {accepted}, but {working} works", sizes)
    partial = trial.with_dims(given)
    # Sizes that are tried in vain prove nothing, so a yes is held against the report for the given sizes.
    within = (each for each in choices if all_hold(report.assumptions, each) and all_hold(partial.assumptions, each))
    if accepted and working is None and partial.verdict == "invalid" and not left_to_the_data(report) and any(within):
        yield trial.fault(
            "accepts passes a part", partial.errors[0].value, f"{given}: {partial.errors[0].message}", sizes
        )
    for choice in choices:
        whole, part = answer_of(report, choice), answer_of(partial, choice)
        for claim, refusal in ((whole, part), (part, whole)):
            if claim.is_refuted_by(refusal):
                detail = f"with {given} fixed, at {choice}: {refusal.why}"
                yield trial.fault("fixing a part changes the answer", refusal.values[0], detail, sizes)
                return
    yield from nearest_faults(trial, partial.contract, sizes)
