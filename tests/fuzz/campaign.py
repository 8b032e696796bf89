"""Runs many seeds, and gathers what they find by kind."""

from collections import Counter, defaultdict
from contextlib import closing

import attrs

from .checks import CHECKS
from .generator import generate
from .models import LOCAL, called, walk
from .oracle import judge
from .runtime import Runtime
from .shrinking import shrink


@attrs.define
class Findings:
    tally: Counter = attrs.Factory(Counter)
    operators: set = attrs.Factory(set)
    seeds: dict = attrs.Factory(lambda: defaultdict(list))  # for each check and kind of fault

    @property
    def faulty(self):
        return sorted({seed for seeds in self.seeds.values() for seed in seeds})

    def counts(self, prefix):
        return Counter({what.removeprefix(prefix): n for what, n in self.tally.items() if what.startswith(prefix)})

    def add(self, other):
        self.tally += other.tally
        self.operators |= other.operators
        for kind, seeds in other.seeds.items():
            self.seeds[kind] += seeds


def fuzz(seeds, checks=tuple(CHECKS)):
    findings = Findings()
    with closing(Runtime()) as runtime:
        for seed in seeds:
            case = generate(seed, runtime)
            faults, tally = judge(case, runtime, checks)
            for check_and_kind in {(fault.check, fault.kind) for fault in faults}:
                findings.seeds[check_and_kind].append(seed)
            functions = called(case.nodes, case.functions)
            nodes = list(walk([*case.nodes, *(node for function in functions.values() for node in function.node)]))
            findings.tally.update(tally, graphs=1, nodes=len(nodes), functions=len(functions))
            findings.operators.update((node.domain, node.op_type) for node in nodes if node.domain != LOCAL)
    return findings


def examples(findings, each_kind=1):
    """A description of the first faults of each kind, shrunk. No graph is shown twice."""
    shown = set()
    with closing(Runtime()) as runtime:
        for (check, kind), seeds in sorted(findings.seeds.items()):
            fresh = [seed for seed in seeds if seed not in shown][:each_kind]
            shown.update(fresh)
            if not fresh:
                yield f"{check}: {kind}, also in seeds {seeds}"
            for seed in fresh:
                case = generate(seed, runtime)
                fault = next((each for each in judge(case, runtime, [check])[0] if each.kind == kind), None)
                if fault is None:
                    yield f"{kind}: seed {seed} did not show it again"
                    continue
                case, fault = shrink(case, fault, runtime)
                heading = f"{check}: {kind} ({len(seeds)} graphs), seed {seed} at {fault.sizes}"
                yield f"{heading}\n{fault.detail}\n{case.as_text()}"
