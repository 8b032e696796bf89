"""Faults, limits and ways of storing weights, shown by editing exported networks."""

import gzip
from pathlib import Path

import numpy as np
import pytest

import primcheck as pc
from primcheck.formats.io import wire
from primcheck.formats.mindir.schema import MESSAGES

NETWORKS = Path(__file__).with_name("networks")
TOKENS = np.array([[0, 4, 1]], np.int32)


def exported(name="embedding_dynamic"):
    return MESSAGES["Model"].FromString(gzip.decompress((NETWORKS / f"{name}.mindir.gz").read_bytes()))


@pytest.fixture
def save(tmp_path):
    def write(model):
        data = model.SerializeToString()
        (tmp_path / "net_graph.mindir").write_bytes(b"\n\x031.1" + data)  # MindSpore writes the version first
        return tmp_path / "net_graph.mindir"

    return write


def parameter(model, suffix):
    return next(each for each in model.graph.parameter if each.name.endswith(suffix))


def resize(tensor, *dims):
    tensor.dims[:] = dims
    tensor.raw_data = np.arange(np.prod(dims), dtype=np.float32).tobytes()


def test_a_finding_names_the_layer_and_the_weight(save):
    resize(parameter(model := exported(), "1.weight"), 3, 5)
    (finding,) = pc.check(save(model)).diagnostics
    assert (finding.code, finding.op) == ("dim-mismatch", "MatMul")
    assert finding.node.startswith("1-Dense/MatMul")
    assert "1.weight" in finding.origins


def test_a_fault_inside_a_loop_is_found(save):
    resize(parameter(model := exported("loop_over_size_dynamic"), "weight"), 4, 5)
    report = pc.check(save(model))
    assert not report.accepts(inputs0_0=1, inputs0_1=3)


def test_an_unknown_operator_is_one_warning(save):
    model = exported()
    next(each for each in model.primitives if each.op_type == "Gather").op_type = "Novel"
    report = pc.check(save(model))
    assert report.verdict == "undecided"
    assert [(each.code, each.op) for each in report.diagnostics] == [("unknown-operator", "Novel")]


def test_an_undefined_value_and_a_malformed_weight_are_findings(save):
    model = exported()
    parameter(model, "1.bias").raw_data += b"\0"
    parameter(model, "1.weight").name = "renamed"
    assert {each.code for each in pc.check(save(model)).diagnostics} == {"malformed", "undefined-value"}


def test_a_split_model_checks_without_its_weights_and_runs_with_them(save, tmp_path):
    model, data = exported(), bytes(64)
    expected = pc.run(save(model), [TOKENS])["output"]
    for tensor in model.graph.parameter:
        place = tensor.external_data
        place.location, place.offset, place.length = "net_variables/data_0", len(data), len(tensor.raw_data)
        data += tensor.raw_data
        tensor.raw_data = b""
    path = save(model)
    assert pc.check(path).verdict == "valid"
    with pytest.raises(pc.LoadError, match="net_variables/data_0 is missing"):
        pc.run(path, [TOKENS])
    (tmp_path / "net_variables").mkdir()
    (tmp_path / "net_variables" / "data_0").write_bytes(data)
    np.testing.assert_array_equal(pc.run(path, [TOKENS])["output"], expected)


def test_a_large_model_is_skimmed(save, monkeypatch):
    resize(parameter(model := exported(), "embedding_table"), 2000, 4)
    expected = pc.run(save(model), [TOKENS])["output"]
    monkeypatch.setattr(wire, "LARGE_FILE", 0)
    np.testing.assert_array_equal(pc.run(save(model), [TOKENS])["output"], expected)


def test_a_truncated_file_is_refused(save):
    data = (path := save(exported())).read_bytes()
    path.write_bytes(data[: len(data) // 2])
    with pytest.raises(pc.LoadError, match="truncated"):
        pc.load(path)


def calling(callees):
    """A model whose function number i calls each of `callees[i]` in turn, and then negates the result."""
    model = MESSAGES["Model"]()
    model.primitives.add(name="Neg:1", op_type="Neg")
    for index, called in enumerate(callees):
        graph = model.functions.add() if index else model.graph
        graph.name = f"f{index}"
        graph.input.add(name="v0").tensor.add(dims=[2], data_type=1)
        for step, target in enumerate([*(f"f{each}" for each in called), "Neg:1"]):
            graph.node.add(op_type=f"REF::{target}", input=[f"v{step}"], output=[f"v{step + 1}"])
        graph.output.add(name=f"v{len(called) + 1}")
    return model


def test_recursion_that_is_not_a_loop_is_undecided(save):
    report = pc.check(save(calling([[1], [1]])))
    assert (report.verdict, [each.code for each in report.diagnostics]) == ("undecided", ["unknown-operator"])


@pytest.mark.parametrize(("first", "verdict"), [("Neg", "valid"), ("TExtView", "undecided")])
def test_writing_through_a_view_is_not_passed_over(save, first, verdict):
    model = calling([[]])
    model.primitives[0].op_type = first
    model.graph.node.add(op_type="InplaceReLU", input=["v1"], output=["v2"])
    assert pc.check(save(model)).verdict == verdict


def test_calls_nest_up_to_a_limit(save):
    assert pc.check(save(calling([*([index + 1] for index in range(90)), []]))).verdict == "valid"
    with pytest.raises(pc.LoadError, match="100 deep, which is the limit"):
        pc.load(save(calling([*([index + 1] for index in range(200)), []])))


def test_calls_expand_up_to_a_limit(save):
    with pytest.raises(pc.LoadError, match="expand to more than"):
        pc.load(save(calling([*([index + 1] * 2 for index in range(40)), []])))
