"""Changes ONNX's own node tests in one place each, in every opset, which random graphs would seldom reach."""

import warnings
from collections import defaultdict
from contextlib import closing
from itertools import chain

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

from .neighbours import TOLERATED, Call, disagreement, with_empty_axes, with_other_attributes, with_other_operands
from .runtime import Runtime

_OLDEST_OPSET, _TRIED, _MAX_ELEMENTS = 7, 8, 5000
_LEFT_OUT = {"StringNormalizer"}  # it runs only where a locale is installed


def node_tests():
    """By domain and operator, each test of a single node on plain arrays."""
    found = defaultdict(list)
    for case in collect_testcases(None):
        graph, arrays = case.model.graph, case.data_sets[0][0]
        is_plain = all(isinstance(x, np.ndarray | np.generic) and x.dtype.isbuiltin == 1 for x in arrays)
        if len(graph.node) == 1 and is_plain and all(x.size <= _MAX_ELEMENTS for x in arrays):
            operands = {each.name: np.asarray(x) for each, x in zip(graph.input, arrays, strict=True)}
            found[graph.node[0].domain, graph.node[0].op_type].append((graph.node[0], operands))
    return found


def calls_of(tests, versions, runtime):
    """Some tests in each version of the operator, and the neighbours of two that run there."""
    for opset in sorted({max(each.since_version, 1 if each.domain else _OLDEST_OPSET) for each in versions}):
        calls = [Call(node, operands, opset) for node, operands in tests[:: len(tests) // _TRIED + 1]]
        yield from calls
        working = [each for each in calls if runtime.run(each.model, [each.feeds])[0].status == "ran"]
        for call in working[:1] + working[1:][-1:]:
            yield from chain(with_other_attributes(call, versions), with_other_operands(call), with_empty_axes(call))


def sweep(wanted):
    """Prints what it finds at these operators, or at all, and returns how many faults that is."""
    warnings.simplefilter("ignore")  # the tests' expected values overflow on purpose
    schemas, tests = onnx.defs.get_all_schemas_with_history(), node_tests()
    known = {name for _, name in tests} - _LEFT_OUT
    if unknown := set(wanted) - known:
        raise ValueError(f"there is no node test of {min(unknown)} to change")
    count, found = 0, defaultdict(list)
    with closing(Runtime()) as runtime:
        for domain, name in sorted(each for each in tests if each[1] in (wanted or known)):
            versions = [each for each in schemas if (each.domain, each.name) == (domain, name)]
            for call in calls_of(tests[domain, name], versions, runtime):
                count += 1
                if fault := disagreement(call, runtime):
                    found[fault[0], name].append(f"opset {call.opset}, {call.change}: {fault[1].strip()[-120:]}")
    for (kind, name), examples in sorted(found.items()):
        print(f"{kind}: {name} ({len(examples)} nodes)", *examples[:3], sep="\n    ")
    tolerated = sum(len(examples) for (kind, _), examples in found.items() if kind == TOLERATED)
    faults = sum(map(len, found.values())) - tolerated
    print(f"{count:,} nodes: {faults} disagreements, and {tolerated} that are {TOLERATED}")
    return faults
