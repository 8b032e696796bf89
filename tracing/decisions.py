"""The way that one run of a function goes at each test that could go either way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from ..abstract import AbstractTensor, Cond, Expr, Predicate, ne, negate, on_inputs_only, symbols_of
from ..checks import CheckAndConvert, CheckError, Diagnostic, Location, error_from
from ..graph.inference.scope import apply
from ..graph.ir import Operation
from ..primitives import Primitive
from .source import TracedNode
from .stopping import undecided

if TYPE_CHECKING:
    from .recorder import Recorder
    from .tensor import TracedTensor

MAX_DECISIONS = 256  # in one run
MAX_REPEATS = 12  # of one test on sizes that have no bound, which ends a loop that never settles
_BOUND_THE_LOOP = "fix the size that a loop goes by, or give it a small range"
_TEST = Operation("If", None)


class Decision(NamedTuple):
    test: TracedNode  # no part of the graph: it has the line, and reads the bool tensor if there is one
    outcome: bool
    # What the run had made before it.
    node_count: int
    weight_count: int
    error_count: int
    # Whether the test is that a call in a `try` block succeeds. If no tensor holds it, it is false or not known.
    is_attempt: bool = False
    surely_fails: bool = False
    is_on_sizes: bool = False


class Decisions:
    """The first tests go as `script` says, and later ones are true."""

    def __init__(self, recorder: Recorder, script: Sequence[bool]) -> None:
        self._recorder, self._script = recorder, script
        self.taken: list[Decision] = []
        self.has_compared_sizes = False  # even where the facts gave the answer
        self._is_attempting = False
        self._repeats: Counter[Location | None] = Counter()
        self._on_data: dict[int, bool] = {}  # by value number
        self._value_numbers: dict[Hashable, int] = {}  # of names, and of what nodes compute
        self._numbered = 0  # nodes

    def on_sizes(self, cond: Cond, make_test: Callable[[], TracedTensor]) -> bool:
        """Whether `cond` holds in this run. If that is open, `make_test` computes it, and the outcome is a fact."""
        self.has_compared_sizes = True
        scope = self._recorder.scope
        answer = cond if isinstance(cond, bool) else scope.facts.decide(cond)
        if answer is None:
            if any(scope.facts.bounds(symbol.dim)[1] == inf for symbol in symbols_of(cond)):
                self._count_repeat()
            answer = self._take(make_test())
            self.taken[-1] = self.taken[-1]._replace(is_on_sizes=on_inputs_only(cond))
            scope.facts = scope.facts.given(cond if answer else negate(cond))
        return answer

    def on_tensor(self, test: TracedTensor) -> bool:
        """The one element of a bool tensor. A test of the same data goes as it did before."""
        x = test.abstract
        element = x.elements[0] if isinstance(x, AbstractTensor) and x.elements else None
        if isinstance(element, int | Expr):
            return self.on_sizes(ne(element, 0), lambda: test)
        number = self._value_number(test.name)
        if number not in self._on_data:
            self._on_data[number] = self._take(test)
        return self._on_data[number]

    def attempt(self, operation: Operation, inputs: Sequence[str]) -> None:
        """For a call that an `except` block may answer. In a run in which it fails, this raises its error."""
        if self._is_attempting:  # the nodes of a test are no calls of the function's
            return
        self._is_attempting = True
        try:
            self._attempt(operation, inputs)
        finally:
            self._is_attempting = False

    def _attempt(self, operation: Operation, inputs: Sequence[str]) -> None:
        scope = self._recorder.scope
        check = CheckAndConvert(scope.facts, operation.name)
        check.follows_fault = scope.follows_fault
        apply(operation, check, [scope.values[name] for name in inputs])
        if check.failed:
            if not self._take(None, is_attempt=True, surely_fails=True):
                raise error_from(check.diagnostics)
            return
        for wanted in check.requirements:
            test = self._test_of(wanted.cond)
            if not self._take(test, is_attempt=True):
                scope.facts = scope.facts.given(negate(wanted.cond))
                raise error_from([Diagnostic(wanted.code, wanted.message)])
        if check.skipped and not self._take(None, is_attempt=True):
            raise error_from([Diagnostic("index-out-of-range", f"{operation.name} needs {check.skipped[0].needs}")])

    def _count_repeat(self) -> None:
        line = TracedNode(_TEST, (), (), "").location
        self._repeats[line] += 1
        if self._repeats[line] > MAX_REPEATS:
            raise undecided(f"this test could still go either way after {MAX_REPEATS} rounds", _BOUND_THE_LOOP)

    def _test_of(self, cond: Predicate) -> TracedTensor | None:
        try:
            return self._recorder.numbers.test(cond)
        except CheckError:  # it is about a size that no tensor has
            return None

    def _take(self, test: TracedTensor | None, *, is_attempt: bool = False, surely_fails: bool = False) -> bool:
        recorder, count = self._recorder, len(self.taken)
        if count >= MAX_DECISIONS:
            raise undecided(f"one run meets more than {MAX_DECISIONS} tests that could go either way", _BOUND_THE_LOOP)
        outcome = self._script[count] if count < len(self._script) else True
        node = TracedNode(_TEST, () if test is None else (test.name,), (), recorder.node_name)
        made = len(recorder.nodes), len(recorder.graph.weights), recorder.error_count
        self.taken.append(Decision(node, outcome, *made, is_attempt, surely_fails))
        return outcome

    def _value_number(self, name: str) -> int:
        """The same for two values that the same operations compute from the same inputs and weights."""
        numbers, nodes = self._value_numbers, self._recorder.nodes

        def number_of(key: Hashable) -> int:
            return numbers.setdefault(key, len(numbers))

        for node in nodes[self._numbered :]:
            action = node.operation.action
            if isinstance(action, Primitive) and not action.is_random:
                operands = tuple(map(number_of, node.inputs))
                for index, output in enumerate(node.outputs):
                    numbers[output] = number_of((node.operation, operands, index))
        self._numbered = len(nodes)
        return number_of(name)
