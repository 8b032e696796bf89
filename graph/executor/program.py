"""A graph made ready to run, and the checks that come before any work."""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import attrs
import numpy as np

from ...abstract import UNKNOWN, AbstractTensor, Cond, Symbol, symbols_of, unknown_dtype
from ...abstract.conformance import Conformance
from ...abstract.symbolic.evaluation import Point
from ...checks import CheckError, Diagnostic, Requirement, error_from, make_error
from ...kernels import current_device, find_kernel
from ...kernels.registry import GENERIC, kernels_of, on_registration
from ...primitives import Primitive
from ..inference.analysis import Analysis, analyse_in
from ..inference.setting import Setting
from ..ir import Graph, Node, Weight
from ..verdict.conclusion import conclude
from ..verdict.sorting import Sorted, sort_requirements
from .faults import fault_at, placed, require_conformance
from .feeding import convert_input, name_inputs, solve_sizes
from .machine import Expected, Machine, Values
from .plan import Plan, Step, operand_keys
from .runtime_values import owned

Progress: TypeAlias = Callable[[int, int], object]

_MAX_PROGRAMS = 4  # of one graph: one for each backend and set of overridden defaults
_PROGRAMS: weakref.WeakKeyDictionary[Graph, dict[Any, Program]] = weakref.WeakKeyDictionary()


def _forget_kernels() -> None:
    for programs in list(_PROGRAMS.values()):
        for program in list(programs.values()):
            program.plan.forget_kernels()


on_registration(_forget_kernels)


def execute(graph: Graph, given: Any, *, verify: bool, progress: Progress | None) -> dict[str, Any]:
    """The outputs by name. They share no memory with the inputs or the weights."""
    named = name_inputs(graph, given)
    inputs = {name: convert_input(name, graph.inputs[name], value) for name, value in named.items()}
    overridden = frozenset(name for name in inputs if name in graph.weights)
    backend = current_device().backend
    try:
        program = prepare(graph, backend, overridden)
    except CheckError as error:
        # The error may rest on an assumption that these sizes do not meet, such as that no input is empty.
        try:
            sizes = solve_sizes(graph.inputs, inputs)
            program = Program(_setting(graph, overridden).at(sizes), backend)
        except CheckError as at_these_sizes:
            raise (at_these_sizes if at_these_sizes.diagnostics[0].code == "no-kernel" else error) from None
    return program.run(inputs, verify, progress)


def prepare(graph: Graph, backend: str, overridden: frozenset[str] = frozenset()) -> Program:
    """The program for `graph`, which is kept for as long as the graph lives."""
    programs, key = _PROGRAMS.setdefault(graph, {}), (backend, overridden)
    program = programs.get(key)
    if program is None:
        program = Program(_setting(graph, overridden), backend)
        if len(programs) >= _MAX_PROGRAMS:
            programs.clear()
        programs[key] = program
    return program


def _setting(graph: Graph, overridden: frozenset[str]) -> Setting:
    """What is inferred from a default's value does not hold for another value, so those that are given go."""
    weights = {name: weight for name, weight in graph.weights.items() if name not in overridden}
    return Setting(attrs.evolve(graph, weights=weights) if overridden else graph)


class Program:
    """It holds no reference to its graph, which would keep the graph and its weights alive for ever."""

    def __init__(self, setting: Setting, backend: str) -> None:
        graph, analysis = setting.graph, analyse_in(setting)
        _refuse_errors(analysis)
        _refuse_missing_kernels(analysis, backend)
        ends = sort_requirements(analysis)
        self._backend, self._declared, self._expected = backend, dict(graph.inputs), Expected.of(analysis.scope)
        self._premise, self._assumptions = graph.premise, [*ends.assumptions, *ends.limits]
        self._conditions = [(each.requirement, each.sites[0].node) for each in ends.conditions]
        self.plan = Plan(graph, set(graph.nodes).difference(_unproved_nodes(analysis, ends)))

    def run(self, inputs: Mapping[str, Any], verify: bool, progress: Progress | None) -> dict[str, Any]:
        sizes = solve_sizes(self._declared, inputs)
        is_covered = self._check_conditions(inputs, sizes)
        conformance = Conformance(sizes) if verify and is_covered else None
        done, total = 0, len(self.plan.steps)

        def after(step: Step, live: Values) -> None:
            nonlocal done
            done += 1
            if conformance is not None:
                self._verify(conformance, step, live)
            if progress is not None:
                progress(done, total)

        machine = Machine(self._backend, trusts_proofs=is_covered and not verify, verifies=verify, sizes=sizes)
        with np.errstate(all="ignore"):
            outputs = machine.run(
                self.plan, inputs, after if conformance or progress else None, self._expected if is_covered else None
            )
        return dict(zip(self.plan.outputs, map(owned, outputs), strict=True))

    def _verify(self, conformance: Conformance, step: Step, live: Values) -> None:
        try:
            for _, name in step.results:
                require_conformance(conformance, name, self._expected.values[name] or UNKNOWN, live[name])
        except CheckError as error:
            raise fault_at(step.node, error) from None

    def _check_conditions(self, inputs: Mapping[str, Any], sizes: Mapping[Symbol, int]) -> bool:
        """Refuse sizes that break a condition, and tell whether the analysis covers these inputs.

        It does not where an assumption fails, as for an empty batch, or where the shapes leave a size open.
        """
        point = Point(sizes.__getitem__)

        def decide(cond: Cond) -> bool | None:
            return bool(point(cond)) if symbols_of(cond) <= sizes.keys() else None

        if decide(self._premise) is False:
            message = f"the graph was made for sizes with `{self._premise}`, but {_listed(self._premise, sizes)}"
            raise make_error("contract-violated", message, "trace it again without that assumption")
        if not all(map(decide, self._assumptions)) or not all(_is_as_declared(self._declared, inputs)):
            return False
        outcomes = [decide(requirement.cond) for requirement, _ in self._conditions]
        if False in outcomes:
            raise _violation(*self._conditions[outcomes.index(False)], sizes)
        return all(outcomes)


def _is_as_declared(declared: Mapping[str, Any], inputs: Mapping[str, Any]) -> Iterator[bool]:
    """For each input of which the graph declares more than a type, whether the given value is surely that."""
    for name, value in inputs.items():
        if isinstance(x := declared[name], AbstractTensor) and not x.is_bare:
            yield x == AbstractTensor.of(value)


def _listed(cond: Cond, sizes: Mapping[Symbol, int]) -> str:
    return "the inputs have " + ", ".join(sorted(f"{each.name} = {sizes[each]}" for each in symbols_of(cond)))


def _violation(requirement: Requirement, node: Node, sizes: Mapping[Symbol, int]) -> CheckError:
    message = f"{requirement.message}, so `{requirement.cond}` must hold, but {_listed(requirement.cond, sizes)}"
    advice = "`primcheck check` lists the sizes that the model accepts"
    return error_from([placed(Diagnostic(requirement.code, message, requirement.labels, help=advice), node)])


def _unproved_nodes(analysis: Analysis, ends: Sorted) -> Iterator[Node]:
    """The nodes whose requirements rest on more than the input sizes."""
    values = analysis.scope.values
    yield from (site.node for site, _ in ends.undecided)
    yield from (entry.site.node for entry in ends.unchecked)
    yield from (site.node for site in ends.data_sites)
    for node in analysis.graph.nodes:
        if any(getattr(values.get(name), "dtype", None) is unknown_dtype for name in node.inputs):
            yield node


def _refuse_errors(analysis: Analysis) -> None:
    found = [each.diagnostic for each in analysis.log.findings]
    found += [each for graph in analysis.graph.walk() for each in graph.findings]
    if any(each.is_error for each in found):
        concluded = conclude(analysis).diagnostics
        raise error_from(concluded if any(each.is_error for each in concluded) else found)


def _refuse_missing_kernels(analysis: Analysis, backend: str) -> None:
    missing = Counter(filter(None, _missing_kernels(analysis, backend)))
    if missing:
        listed = ", ".join(name if count == 1 else f"{name} ({count} nodes)" for name, count in sorted(missing.items()))
        advice = "register a kernel with `primcheck.kernel`, or load one with `--plugin`; checking needs none"
        unknown = (each.diagnostic for each in analysis.log.findings if each.diagnostic.code == "unknown-operator")
        too_new = (each for each in analysis.graph.findings if each.code == "newer-opset" and each.help)
        # A misspelling, or an opset that is too old or too new, needs another remedy than a kernel.
        if first := next(too_new, None) or next(unknown, None):
            advice = f"{first.message}; {first.help}"
        raise make_error("no-kernel", f"the backend {backend!r} has no kernel for {listed}", advice)


def _missing_kernels(analysis: Analysis, backend: str) -> Iterator[str | None]:
    """For each node, how to name it if it cannot run."""
    answers: dict[tuple[Any, ...], str | None] = {}
    for graph in analysis.graph.walk():
        values = analysis.scope.values if graph is analysis.graph else {}
        for node in graph.nodes:
            first = next(iter(operand_keys(node)), "")
            value = first.abstract if isinstance(first, Weight) else values.get(str(first))
            key = node.operation, value.dtype if isinstance(value, AbstractTensor) else unknown_dtype
            if key not in answers:
                answers[key] = _lack(node, key[1], backend)
            yield answers[key]


def _lack(node: Node, dtype: Any, backend: str) -> str | None:
    action, name = node.operation.action, node.operation.name
    if not isinstance(action, Primitive):
        return name if action is None else None
    if not any(each.backend in (backend, GENERIC) for each in kernels_of(type(action))):
        return name
    try:
        if dtype is not unknown_dtype:
            find_kernel(action, dtype, backend)
    except CheckError:
        return f"{name} on {dtype}"
    return None
