"""A short run of the fuzzer, and checks that it would notice a fault."""

import re
from contextlib import closing
from pathlib import Path

import numpy as np
import onnx
import pytest

from fuzz import departures
from fuzz.campaign import examples, fuzz
from fuzz.generator import generate
from fuzz.neighbours import Call, disagreement, with_other_operands
from fuzz.oracle import judge
from fuzz.runtime import Runtime
from primcheck.primitives.array import indexing, layout, slicing

GRAPHS = 60


def test_the_guarantee_holds_on_random_graphs():
    findings = fuzz(range(GRAPHS))
    assert not findings.seeds, "\n\n".join(examples(findings))
    verdicts = [f"reports: verdict {each}" for each in ("valid", "conditional", "invalid")]
    for outcome in (*verdicts, "runs: ran", "runs: failed"):
        assert findings.tally[outcome] >= GRAPHS // 10, f"the graphs seldom reach `{outcome}`"


def _one_longer(cut_axis):
    return lambda *args, **options: (cut := cut_axis(*args, **options))._replace(length=cut.length + 1)


def _too_strict(_):
    return lambda check, x, axis, *rest: check.at_least("the size", x.shape[axis], 9)


@pytest.mark.parametrize(
    ("module", "name", "spoil", "kind"),
    [
        (slicing, "cut_axis", _one_longer, "shape at Slice"),
        (indexing, "require_in_range", _too_strict, "refused alone at Gather"),
        (layout, "_require_same_count", lambda _: lambda *args: 1, "missed failure at Reshape"),
    ],
    ids=["a wrong shape", "a false alarm", "a missed condition"],
)
def test_a_planted_fault_is_found(monkeypatch, module, name, spoil, kind):
    monkeypatch.setattr(module, name, spoil(getattr(module, name)))
    with closing(Runtime()) as runtime:
        faults = (fault for seed in range(5 * GRAPHS) for fault in judge(generate(seed, runtime), runtime, ["runs"])[0])
        assert any(fault.kind == kind for fault in faults)


def test_the_docs_list_every_departure():
    page = (Path(__file__).parents[2] / "docs" / "runtime-differences.md").read_text()
    listed = re.findall(r"^\| `([a-z0-9-]+)` \|", page, re.MULTILINE)
    assert {*departures.AT_NODES, *departures.IN_MESSAGES, *departures.OF_GRAPHS} <= set(listed)


def test_the_sweep_notices_a_missing_requirement(monkeypatch):
    node = onnx.helper.make_node("Reshape", ["x", "shape"], ["y"])
    call = Call(node, {"x": np.ones((2, 3), np.float32), "shape": np.array([3, 2])}, 13)

    def kinds():
        with closing(Runtime()) as runtime:
            return {fault[0] for each in with_other_operands(call) if (fault := disagreement(each, runtime))}

    assert not kinds()
    monkeypatch.setattr(layout, "_require_same_count", lambda *args: 1)
    assert kinds() == {"silent pass"}
