"""One case as the checks see it: its reports, and what each way of asking says at some sizes."""

import functools
import itertools
import math
import random
from collections import Counter
from typing import NamedTuple

import numpy as np

import primcheck as pc

from .agreement import Sizes, all_hold, holds, is_met
from .data_flow import DataFlow
from .inlining import inlined, original
from .models import RANDOM, called, subgraphs, walk

_MAX_ELEMENTS = 20_000  # in a value of a graph that is run
_FIXED_SIZES = 2


class Fault(NamedTuple):
    aspect: str
    op: str
    detail: str
    value: str | None = None
    sizes: dict | None = None
    check: str | None = None

    @property
    def kind(self):
        """Faults of one kind mostly have one cause."""
        return f"{self.aspect} at {self.op}"


class Answer(NamedTuple):
    """Whether a model works at some sizes."""

    works: bool | None = None  # None if that is not said
    values: tuple = ()  # of the nodes that fail; or, if it works, of those at which it still may
    why: str = ""
    fails_on_some_data: bool = False

    @property
    def on_the_worst_data(self):
        return False if self.fails_on_some_data else self.works

    def is_refuted_by(self, other):
        return self.works is True and other.works is False and set(self.values).isdisjoint(other.values)


def left_to_the_data(report, sizes=None, feeds=None):
    """The nodes that are listed as unchecked, and those of the element conditions that these feeds do not meet."""
    open_ranges = (each for each in report.element_conditions if feeds is None or not is_met(each, feeds, sizes))
    values = [each.value for each in report.unchecked] + [value for each in open_ranges for value in each.values]
    return tuple(map(original, values))


def let_off(report):
    """Expand may have a scalar for its shape if that is a constant, and fixed sizes make constants of more values."""
    return tuple(
        original(each.value) for each in report.diagnostics if (each.code, each.op) == ("nonstandard", "Expand")
    )


def answer_of(report, sizes, feeds=None):
    """What a report's own words say, of these feeds or of any."""
    # At a size of 1, an input may have become a flag, of which `sizes` does not speak.
    if not report.symbols.keys() <= sizes.keys() or not all_hold(report.assumptions, sizes):
        return Answer()
    broken = [each for each in report.conditions if not holds(each.predicate, sizes)]
    nodes = tuple(original(value) for each in broken for value in each.values)
    if report.verdict == "invalid":
        return Answer(
            False, (*(original(each.value or "") for each in report.errors), *nodes), report.errors[0].message
        )
    if needed := [each for each in broken if each.when is None]:
        return Answer(False, nodes, f"it needs {needed[0]}")
    nodes += tuple(original(each.value) for each in report.diagnostics if each.code == "fails-on-some-data")
    is_fragile = bool(nodes or broken)
    if report.verdict == "undecided" or broken:  # where a condition on the worst data is false, any data may fail
        return Answer(fails_on_some_data=is_fragile)
    open_nodes = (*left_to_the_data(report, sizes, feeds), *nodes, *(let_off(report) if feeds is None else ()))
    return Answer(True, open_nodes, fails_on_some_data=is_fragile)


def shown(value):
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    if not isinstance(value, np.ndarray | pc.Tensor):
        return " ".join(str(getattr(value, "message", value)).split())
    array = np.asarray(value)
    return f"{array.dtype}{list(array.shape)} {array.ravel()[:8].tolist()}"


def _once_for_each_size(method):
    @functools.wraps(method)
    def remembering(trial, sizes):
        key = method, *sorted(trial.own(sizes).items())
        if key not in trial.memo:
            trial.memo[key] = method(trial, trial.own(sizes))
        return trial.memo[key]

    return remembering


class Trial:
    def __init__(self, case, target=None):
        self.case, self.model, self.target = case, case.model(), target
        self.graph = pc.load(self.model)
        self.report = pc.check(self.graph, target=target)
        self.tally, self.memo = Counter(), {}
        bodies = (node for function in called(case.nodes, case.functions).values() for node in function.node)
        self.nodes = {name: node for node in walk([*case.nodes, *bodies]) for name in node.output}
        self.is_random = any(node.op_type in RANDOM for node in self.nodes.values())

    @functools.cached_property
    def inner_values(self):
        """Those of branches and loop bodies."""
        graphs = (graph for node in self.nodes.values() for graph in subgraphs(node))
        return {
            original(name)
            for graph in graphs
            for node in walk(inlined(graph.node, self.case.functions))
            for name in node.output
        }

    @functools.cached_property
    def flow(self):
        return DataFlow(self.case)

    @functools.cached_property
    def sizes(self):
        """The case's sizes, without repeats and without the names that no input has."""
        distinct = {tuple(self.own(sizes).items()) for sizes in self.case.sizes}
        return sorted(map(dict, distinct), key=list(map(self.own, self.case.sizes)).index)

    @functools.cached_property
    def fixed_sizes(self):
        """The few of them that get a check of their own: first one that the symbolic report does not speak of."""
        shuffled = self.chance("fixed sizes").sample(self.sizes, len(self.sizes))
        unspoken = [each for each in shuffled if not all_hold(self.report.assumptions, each)][:1]
        return [*unspoken, *(each for each in shuffled if each not in unspoken)][:_FIXED_SIZES]

    def own(self, sizes):
        return {name: size for name, size in sizes.items() if name in self.report.symbols}

    def grid(self, names, sizes):
        """Each combination of `sizes` for these names. A flag is 0 or 1."""
        choices = ((0, 1) if name in self.case.inputs else sizes for name in names)
        return [dict(zip(names, each, strict=True)) for each in itertools.product(*choices)]

    def chance(self, purpose):
        """The same choices for a case however far it has been shrunk."""
        return random.Random(f"{self.case.seed} {purpose}")

    def fault(self, aspect, value, detail, sizes=None):
        node = self.nodes.get(original(value or ""))
        op = "the model" if node is None else "a call" if node.op_type in self.case.functions else node.op_type
        return Fault(aspect, op, detail, value, sizes and self.case.sizes[0] | sizes)

    @_once_for_each_size
    def with_dims(self, sizes):
        return pc.check(self.graph, dims=sizes, target=self.target)

    @_once_for_each_size
    def with_shapes(self, sizes):
        """The report on inputs of these very shapes, in which no contract has a part."""
        inputs = self.case.inputs.items()
        given = {name: pc.AbstractTensor(self.case.shape_of(name, sizes), dtype) for name, (dtype, _) in inputs}
        flags = {name: self.case.feed(name, sizes) for name in self.case.inputs if name in sizes}
        return pc.check(self.graph, inputs=given | flags)

    @_once_for_each_size
    def own_run(self, sizes):
        """The outputs of `pc.run` on the usual data, its diagnostic, or None if it cannot be tried."""
        return self.run_on(self.case.feeds(sizes)) if self.is_small_at(sizes) else None

    def run_on(self, feeds):
        try:
            return pc.run(self.graph, feeds, verify=True)
        except MemoryError:
            return None
        except pc.CheckError as error:
            first = error.diagnostics[0]
            is_too_large = "MemoryError" in first.message or "array is too big" in first.message
            return None if first.code == "no-kernel" or is_too_large else first

    def is_small_at(self, sizes):
        if max(sizes.values(), default=0) > _MAX_ELEMENTS:
            return False
        known = Sizes(sizes)
        shapes = (x.shape for x in self.report.values.values() if isinstance(x, pc.AbstractTensor) and x.rank)
        try:
            return all(math.prod(known.of(dim) or 1 for dim in shape) <= _MAX_ELEMENTS for shape in shapes)
        except ZeroDivisionError:  # the run fails before it makes that value
            return True


def answer_of_run(outcome, open_nodes=()):
    if outcome is None:
        return Answer()
    if isinstance(outcome, dict):
        return Answer(True, open_nodes)
    return Answer(False, (original(outcome.value or ""),), outcome.message)
