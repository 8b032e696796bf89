"""Runs many seeds, and gathers what they find by kind."""

from collections import Counter, defaultdict
from contextlib import closing

import attrs

from .generator import generate
from .models import walk
from .oracle import Oracle
from .runtime import Runtime
from .shrinking import as_text, shrink


@attrs.define
class Findings:
    tally: Counter = attrs.Factory(Counter)
    operators: set = attrs.Factory(set)
    seeds: dict = attrs.Factory(lambda: defaultdict(list))  # for each kind of fault

    def add(self, other):
        self.tally += other.tally
        self.operators |= other.operators
        for kind, seeds in other.seeds.items():
            self.seeds[kind] += seeds


def fuzz(seeds):
    findings = Findings()
    with closing(Runtime()) as runtime:
        for seed in seeds:
            case = generate(seed, runtime)
            oracle = Oracle(case, runtime)
            for kind in {fault.kind for fault in oracle.faults()}:
                findings.seeds[kind].append(seed)
            nodes = list(walk(case.nodes))
            findings.tally.update(oracle.tally, graphs=1, nodes=len(nodes))
            findings.operators.update(node.op_type for node in nodes)
    return findings


def examples(findings, each_kind=1):
    """A description of the first faults of each kind, shrunk."""
    with closing(Runtime()) as runtime:
        for kind, seeds in sorted(findings.seeds.items()):
            for seed in seeds[:each_kind]:
                case = generate(seed, runtime)
                fault = next((each for each in Oracle(case, runtime).faults() if each.kind == kind), None)
                if fault is None:
                    yield f"{kind}: seed {seed} did not show it again"
                    continue
                case, fault = shrink(case, fault, runtime)
                heading = f"{kind} ({len(seeds)} graphs), seed {seed} at {fault.sizes}"
                yield f"{heading}\n{fault.detail}\n{as_text(case)}"
