"""The rule that a runtime follows for one node: the specified one, with its departures and its kernels."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, repeat

import attrs

from ....abstract import UNKNOWN, Abstract, AbstractTensor, Cond, Predicate, SymbolKind, any_of, negate, on_inputs_only
from ....abstract.shape import UnknownRankError
from ....abstract.symbolic.predicates import disjuncts
from ....checks import AbortRule, CheckAndConvert, Severity
from ....graph.ir import Rule
from ..source import OnnxOperation
from ..table import is_users
from . import forms
from .departures import Gap, Guard, Leniency, Reading, Refusal, Suspicion, departures_of
from .kernels import Use, has_own_kernel, misfit_in_older_form, without_kernel
from .missing_kernels import report_missing_kernel
from .runtime import Runtime
from .vendor_schemas import check_vendor_schema

# After these, the types at a node are not ones that a kernel could be looked for with.
_FAULTS_OF_TYPE = frozenset({"dtype-mismatch", "unsupported-dtype", "argument-kind", "arity"})


class RuntimeRule:
    """The `in_runtime` of one operation."""

    def __init__(self, runtime: Runtime, operation: OnnxOperation, may_be_removed: bool = False) -> None:
        self.runtime, self.operation = runtime, operation
        self.may_be_removed = may_be_removed  # by the runtime's optimiser, before it looks for kernels
        self._refusals = departures_of(Refusal, operation, runtime)
        self._misfit = misfit_in_older_form(runtime, operation)
        self._lacking: dict[tuple[object, ...], Use | None] = {}  # by the types of the inputs and outputs

    def __call__(
        self, check: CheckAndConvert, inputs: Sequence[Abstract | None], specified: Rule
    ) -> Sequence[Abstract]:
        inputs = as_read(self.runtime, Use(self.operation, inputs, ())) or inputs
        if self._skips(check, inputs, specified):
            return ()
        results = specified(check, inputs)
        labelled = [value for _, value in check.operands] or inputs
        use = self._use_of(labelled, self.operation.outputs_from(results, len(results)))
        self.check_demands(check, use)
        return results if check.failed else self._past_the_gaps(check, use, results)

    def _use_of(self, inputs: Sequence[Abstract | None], outputs: Sequence[Abstract]) -> Use:
        pairs = zip(self.operation.proto.output[:], chain(outputs, repeat(UNKNOWN)), strict=False)
        return Use(self.operation, inputs, [value if name else None for name, value in pairs])

    def may_refuse(self, use: Use) -> bool:
        """Whether `check_demands` has anything to look into. For most nodes it has not."""
        may_have_vendor_schema = bool(self.operation.domain)
        return may_have_vendor_schema or bool(self._refusals or self._misfit or self._without_kernel(use))

    def check_demands(self, check: CheckAndConvert, use: Use) -> None:
        """A kernel, and none of the forms that the runtime refuses."""
        if not any(each.is_error and each.code in _FAULTS_OF_TYPE for each in check.diagnostics):
            self._check_kernel(check, use)
        if not check.failed:
            check_vendor_schema(check, self.runtime, use)
        for each in self._refusals:
            if not check.failed and (not each.of_kernel or has_own_kernel(self.runtime, use)):
                self._check_form(check, use, each)

    def _check_kernel(self, check: CheckAndConvert, use: Use) -> None:
        operation = self.operation
        if is_users(operation.domain, operation.name) and use.operator_in(self.runtime) is None:
            return  # whoever wrote its rule has a library of custom operators to run it
        if operation.action is None and check.failed:
            return  # no opset has it, which has been said
        if misfit := self._misfit:
            check.report("target-load", f"{operation.name} in {self.runtime} {misfit}", help="use a later release")
            return
        if (lacking := self._without_kernel(use)) is None:
            return
        report_missing_kernel(check, self.runtime, use, use if lacking.operation is operation else lacking)
        if self.may_be_removed:
            check.diagnostics[-1] = attrs.evolve(check.diagnostics[-1], severity=Severity.WARNING)
            check.cannot_check("it has no kernel, but the runtime may find that it can do without the node")

    def _without_kernel(self, use: Use) -> Use | None:
        types = tuple([x.dtype if isinstance(x, AbstractTensor) else x for x in (*use.inputs, *use.outputs)])
        if types not in self._lacking:
            self._lacking[types] = without_kernel(self.runtime, use)
        return self._lacking[types]

    def _check_form(self, check: CheckAndConvert, use: Use, refusal: Refusal) -> None:
        subject, known = check.subject, len(check.diagnostics)
        check.subject = f"{subject} in {self.runtime}"
        with check.on_the_side():
            refusal.state(check, use)
        check.subject = subject
        for index, found in enumerate(check.diagnostics[known:], start=known):
            release = self.runtime.other_releases(partial(_accepts, refusal.departure, use), "accepts it")
            advice = "; ".join(filter(None, [found.help or refusal.advice, release]))
            check.diagnostics[index] = attrs.evolve(found, help=advice or None)

    def _skips(self, check: CheckAndConvert, inputs: Sequence[Abstract | None], specified: Rule) -> bool:
        """Whether the node may break the specification in a way that the runtime does not look at."""
        guards = self._lenient_cases(check, inputs)
        if not guards:
            return False
        trial = check.supposing(True)
        specified(trial, inputs)
        errors = [each for each in trial.diagnostics if each.is_error]
        if any(each.code not in guards or _is_ruled_out(check, guards[each.code]) for each in errors):
            return False
        stated = (each for each in trial.requirements if each.code in guards)
        doubtful = [each for each in stated if not errors and not _is_ruled_out(check, guards[each.code])]
        is_on_inputs = any(on_inputs_only(each.cond) and on_inputs_only(guards[each.code]) for each in doubtful)
        # A rule that could not state its requirements may still have taken a shape from an operand that is skipped.
        is_unstated = trial.undecided and not all(_is_ruled_out(check, guard) for guard in guards.values())
        if not errors and not is_on_inputs and not is_unstated:
            # The data or a loop's counter has a say, so these become skips, and the rest of the rule stands.
            check.unenforced = {each.code: guards[each.code] for each in doubtful}
            return False
        advice = f"{self.runtime} may skip this check, and compute something that is not specified"
        check.operands = trial.operands
        check.diagnostics += [attrs.evolve(each, severity=Severity.WARNING, help=advice) for each in errors]
        check.cannot_check(trial.undecided or f"{self.runtime} skips some of its checks here")
        return True

    def _lenient_cases(self, check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> dict[str, Cond]:
        """By code, when the runtime may skip the checks that have it."""
        guards: dict[str, Cond] = {}
        for each in departures_of(Leniency, self.operation, self.runtime):
            guard = _guarded(each.guard, Use(self.operation, inputs, ()))
            if not check.proves(negate(guard)):
                guards |= {code: any_of(guard, guards.get(code, False)) for code in each.codes}
        return guards

    def _past_the_gaps(self, check: CheckAndConvert, use: Use, results: Sequence[Abstract]) -> Sequence[Abstract]:
        """What is still known of the results, given the cases in which the runtime follows no rule."""
        for each in departures_of(Gap, self.operation, self.runtime):
            guard = _guarded(each.guard, use)
            if _is_ruled_out(check, guard):
                continue
            if isinstance(guard, Predicate) and any(each.kind is SymbolKind.DATA for each in guard.symbols):
                check.skip("{} in {}", each.needs, self.runtime, on=[symbol.dim for symbol in guard.symbols])
                results = results if each.blur is None else each.blur(check, use, results)
                continue
            check.cannot_check(f"{self.runtime} follows the specification only with {each.needs}")
            return ()
        return results


def as_read(runtime: Runtime, use: Use) -> Sequence[Abstract | None] | None:
    """The inputs that the runtime takes these for, if they differ."""
    for each in departures_of(Reading, use.operation, runtime):
        with suppress(AbortRule, UnknownRankError):
            if (inputs := each.read(use)) is not None:
                return inputs
    return None


def may_give_other_shapes(runtime: Runtime, operation: OnnxOperation) -> bool:
    """Whether `gives_other_shapes` can hold for any inputs."""
    return bool(departures_of(Reading, operation, runtime) or _gaps_of_shapes(runtime, operation))


def gives_other_shapes(runtime: Runtime, use: Use) -> bool:
    """Whether the runtime may compute results of other shapes than the specified ones."""
    gaps = _gaps_of_shapes(runtime, use.operation)
    return as_read(runtime, use) is not None or any(_guarded(each.guard, use) is not False for each in gaps)


def _gaps_of_shapes(runtime: Runtime, operation: OnnxOperation) -> list[Gap]:
    return [each for each in departures_of(Gap, operation, runtime) if each.departure in forms.OF_SHAPES]


def is_suspect(runtime: Runtime, use: Use) -> bool:
    """Whether what the runtime infers of the node on loading may differ from what its kernel does."""
    return any(_guarded(each.guard, use) is not False for each in departures_of(Suspicion, use.operation, runtime))


def _is_ruled_out(check: CheckAndConvert, guard: Cond) -> bool:
    """If need be, by assuming that the inputs are not empty."""
    return all(check.prove_or_assume(negate(case)) for case in disjuncts(guard))


def _guarded(guard: Guard, use: Use) -> Cond:
    """Where an operand is not known, the specified rule has said that it could not check the node."""
    try:
        return guard(use)
    except (AbortRule, UnknownRankError):
        return False


def _accepts(departure: str, use: Use, runtime: Runtime) -> bool:
    return not runtime.departs(departure) and without_kernel(runtime, use) is None
