"""Networks that MindSpore exported (see export_networks.py) check cleanly, and compute what MindSpore does."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from closeness import assert_close

import primcheck as pc
from primcheck.ops.operators import OPERATORS

KEPT = Path(__file__).with_name("networks")
FOLDER = Path(os.environ.get("PRIMCHECK_MINDIR_FOLDER", KEPT))


def stored(arrays, prefix):
    return [arrays[key] for key in arrays if key.startswith(prefix)]


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.npz")))
def test_a_network_checks_and_runs(name):
    graph, arrays = pc.load(FOLDER / f"{name}.mindir.gz"), np.load(FOLDER / f"{name}.npz")
    report = pc.check(graph)
    assert not report.diagnostics
    assert all(output.rank is not None for output in report.outputs.values())
    for run in sorted({key.split("_")[0] for key in arrays}):
        results = pc.run(graph, stored(arrays, f"{run}_in"), verify=True)
        for actual, expected in zip(results.values(), stored(arrays, f"{run}_out"), strict=True):
            assert_close(np.asarray(actual), expected, rtol=2e-3, atol=2e-3)


def test_sizes_stay_symbolic_through_loops_and_branches():
    for name in "nested_loops_dynamic", "nested_branches_dynamic", "loop_over_size_dynamic":
        report = pc.check(KEPT / f"{name}.mindir.gz")
        assert report.verdict == "valid"
        assert {output.shape for output in report.outputs.values()} == {pc.Shape(("inputs0_0", 4))}


def test_what_a_layer_raises_for_is_a_condition():
    report = pc.check(KEPT / "shuffles_dynamic.mindir.gz")
    assert report.accepts(inputs0_0=1, inputs0_2=4, inputs0_3=6)
    assert not report.accepts(inputs0_0=1, inputs0_2=4, inputs0_3=5)


@pytest.mark.parametrize("folder", ["mindspore", "stock"])
def test_the_reference_networks_have_their_recorded_shapes(corpus, folder):
    paths = sorted((corpus / folder / "mindir").glob("*.mindir"))
    assert paths
    for path in paths:
        report = pc.check(path)
        assert report.verdict in ("valid", "conditional"), path.name
        for run in json.loads(path.with_suffix(".json").read_text())["runs"]:
            for inferred, output in zip(report.outputs.values(), run["outputs"], strict=True):
                pairs = zip(inferred.shape.to_vector(), output["tensor"]["shape"], strict=True)
                assert all(size in (-1, actual) for size, actual in pairs), path.name


def test_a_fractional_pool_needs_room_for_its_windows():
    report = pc.check(KEPT / "fractional3d_dynamic.mindir.gz")
    assert report.accepts(input_3=4, input_4=6)
    assert not report.accepts(input_3=3, input_4=6) and not report.accepts(input_3=4, input_4=5)


def test_a_ctc_loss_needs_as_many_steps_as_its_lengths_say():
    report = pc.check(KEPT / "ctc_losses_dynamic.mindir.gz")
    assert report.accepts(inputs0_0=3) and not report.accepts(inputs0_0=2)
    assert report.unchecked


def test_a_norm_is_clipped_along_the_given_axis():
    clipped = OPERATORS["ClipByNorm"](pc.Tensor([[3.0, 4.0], [0.3, 0.4]]), pc.Tensor([1.0]), axis=1)
    np.testing.assert_allclose(clipped.numpy(), [[0.6, 0.8], [0.3, 0.4]], rtol=1e-6)
