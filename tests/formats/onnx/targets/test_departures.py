"""Each probe of the table's generator, under every known release, and against the installed runtime."""

import base64
import importlib
import json
import subprocess
import sys
from pathlib import Path

import onnxruntime
import pytest

import primcheck as pc
from primcheck.formats.onnx.targets.departures import DEPARTURES
from primcheck.formats.onnx.targets.runtime import find_runtime, known_runtimes

sys.path.append(str(Path(__file__).parents[4] / "tools" / "targets"))
PROBES = importlib.import_module("probes").read_probes()
survey = importlib.import_module("survey")


def report_of(model, runtime):
    """At the sizes that the probe is run at."""
    names = {dim.dim_param for each in model.graph.input for dim in each.type.tensor_type.shape.dim} - {""}
    return pc.check(
        model, dims={name: int(name[1:]) for name in names}, target=runtime and f"onnxruntime==1.{runtime.minor}"
    )


# The runtime refuses only some models of this kind, and no rule tells which.
OFTEN_REFUSED = {
    "nested-expansions", "folded-operand", "folding-a-branch", "propagated-matrix", "crashes-on-nothing",
    "old-crashes-on-nothing", "greatest-of-nothing", "multiplying-nothing", "scale-that-broadcasts",
    "one-coefficient-for-two",
}  # fmt: skip
# In some releases, the process dies.
CRASHING = {
    "zero-point-dropped", "features-of-no-rows", "fails-on-nothing", "crashes-on-nothing", "old-crashes-on-nothing",
    "one-coefficient-for-two",
}  # fmt: skip


def outcome_apart(model):
    request = json.dumps({"probe": base64.b64encode(model.SerializeToString()).decode()})
    done = subprocess.run([sys.executable, survey.__file__], input=request, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)["outcomes"]["probe"]


def assert_true_of(report, name, outcome):
    if not outcome.startswith("gives"):
        assert report.verdict == ("undecided" if name in OFTEN_REFUSED else "invalid")
        return
    assert not report.errors
    y, actual = report.outputs["y"], json.loads(outcome.removeprefix("gives"))
    if y.rank is None:
        assert report.verdict == "undecided"
    else:
        assert all(dim == size for dim, size in zip(y.shape, actual, strict=True) if isinstance(dim, int))


@pytest.mark.parametrize("name", PROBES)
def test_a_release_that_departs_is_predicted(name):
    model, outcome = PROBES[name]
    departing = [runtime for runtime in known_runtimes() if runtime.departs(name)]
    for runtime in departing[0], departing[-1]:
        assert_true_of(report_of(model, runtime), name, outcome)


@pytest.mark.parametrize("name", PROBES)
def test_the_installed_runtime_is_predicted(name):
    try:
        runtime = find_runtime(f"onnxruntime=={onnxruntime.__version__}")
    except ValueError as unknown:
        pytest.skip(str(unknown))
    model, departing = PROBES[name]
    outcome = outcome_apart(model) if name in CRASHING else survey.outcome(model.SerializeToString())
    assert (outcome == departing) == runtime.departs(name)
    assert_true_of(report_of(model, runtime), name, outcome)


@pytest.mark.parametrize("name", [name for name, probe in PROBES.items() if not probe.outcome.startswith("gives")])
def test_the_specification_allows_what_the_runtime_refuses(name):
    assert not report_of(PROBES[name].model, None).errors


def test_every_departure_has_a_probe_and_a_row_in_the_docs():
    assert {each.departure for listed in DEPARTURES.values() for each in listed} <= PROBES.keys()
    page = (Path(__file__).parents[4] / "docs" / "runtime-differences.md").read_text("utf-8")
    assert [name for name in PROBES if f"`{name}`" not in page] == []
