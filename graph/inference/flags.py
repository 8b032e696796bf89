"""Makes symbols of the one-element inputs that decide a branch, so that they are treated as input sizes are."""

from __future__ import annotations

import copy
from collections.abc import Iterable

import attrs

from ...abstract import Abstract, AbstractTensor, Cond, Rewriter, all_of, dtypes, negate, symbols_of
from ...checks import Facts
from ..input_sizes import InputSizes
from ..ir import Branch
from .analysis import Analysis, analyse_in
from .setting import Setting

_MAX_CASES = 6


def can_be_flag(value: Abstract) -> bool:
    """Whether it holds one bool or integer, of which nothing is known."""
    if not isinstance(value, AbstractTensor) or value.rank is None or not value.is_bare:
        return False
    return all(dim == 1 for dim in value.shape) and (value.dtype.is_integer or value.dtype is dtypes.bool_)


def with_flags(setting: Setting) -> Setting:
    """The setting with a symbol for each flag. A trial run tells which inputs are flags."""
    graph = setting.graph
    values = {**graph.inputs, **setting.inputs}
    candidates = [name for name, value in values.items() if can_be_flag(value) and name not in graph.weights]
    actions = (node.operation.action for each in graph.walk() for node in each.nodes)
    if not candidates or not setting.read_values or not any(isinstance(action, Branch) for action in actions):
        return setting
    trial = with_symbols_for(setting, candidates)
    tested = {symbol for test in analyse_in(trial).scope.shared.branch_tests for symbol in test.symbols}
    return with_symbols_for(
        setting, (name for flag, name in trial.flags.items() if flag in tested - set(setting.flags))
    )


def with_symbols_for(setting: Setting, names: Iterable[str]) -> Setting:
    sizes, inputs, flags = InputSizes(setting.graph.symbols), dict(setting.inputs), dict(setting.flags)
    for name in names:
        flag, x = sizes.flag(name), inputs.get(name, setting.graph.inputs[name])
        assert isinstance(x, AbstractTensor)
        inputs[name], flags[flag] = x.holding([flag.dim]), name
    if flags == setting.flags:
        return setting
    graph = copy.copy(setting.graph)
    graph.symbols = sizes.symbols
    return attrs.evolve(setting, graph=graph, inputs=inputs, flags=flags)


def flag_cases(analysis: Analysis) -> dict[str, Setting]:
    """A setting for each way that the tests of flags can go, under its text. Empty if there are too many to read."""
    setting = analysis.setting
    tests = (test for test in analysis.scope.shared.branch_tests if test.symbols <= setting.flags.keys())
    facts = Facts().given(setting.premise)
    cases: list[list[Cond]] = [[]]
    for test in dict.fromkeys(tests):
        cases = [part for case in cases for part in _split(case, test, facts)]
        if len(cases) > _MAX_CASES:
            return {}
    return dict(_case(setting, case) for case in cases) if cases[1:] else {}


def _split(case: list[Cond], test: Cond, facts: Facts) -> list[list[Cond]]:
    return [case] if facts.given(all_of(*case)).decide(test) is not None else [[*case, test], [*case, negate(test)]]


def _case(setting: Setting, outcomes: list[Cond]) -> tuple[str, Setting]:
    facts = Facts().given(all_of(setting.premise, *outcomes))
    tested = [flag for flag in setting.flags if any(flag in symbols_of(each) for each in outcomes)]
    fixed = {flag: value for flag in tested if (value := facts.constant(flag.dim)) is not None}
    rest = Rewriter(fixed)(all_of(*outcomes))
    phrases = [
        f"{flag.name} is {str(bool(value)).lower()}" if setting.limits_of(flag) == (0, 1) else f"{flag.name} == {value}"
        for flag, value in fixed.items()
    ]
    text = " and ".join(phrases if rest is True else [*phrases, str(rest)])
    return text, attrs.evolve(setting, relations=all_of(setting.relations, rest)).at(fixed)
