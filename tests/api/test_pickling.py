"""What a user holds can go to another process."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import ModuleType

import numpy as np
import onnx
import pytest
from onnx_text import model_of
from small_models import MODELS, parse

import primcheck as pc
from primcheck import mint, nn, ops
from primcheck.abstract import fresh_dim

ROOT = Path(__file__).parents[2]
UNET = ROOT / "examples" / "unet.onnx"


def copied(value):
    return pickle.loads(pickle.dumps(value))


def shown(report):
    return str(report), report.to_json(), report._repr_html_() is not None, {*map(str, report.cases.values())}


@pytest.mark.parametrize("module", [pc, ops, nn, mint, mint.nn, mint.nn.functional], ids=lambda each: each.__name__)
def test_every_public_name_comes_back_as_itself(module):
    values = {name: getattr(module, name) for name in module.__all__}
    assert [name for name, x in values.items() if not isinstance(x, ModuleType) and copied(x) != x] == []


@pytest.mark.parametrize("target", [None, "onnxruntime"])
@pytest.mark.parametrize("name", MODELS)
def test_a_report_says_the_same(name, target):
    report = pc.check(parse(name), target=target)
    assert shown(copied(report)) == shown(report)


def test_a_comparison_a_fix_and_exceptions_say_the_same():
    with pytest.raises(pc.CheckError) as refused:
        ops.add(ops.ones((2,)), ops.ones((3,)))
    for value in pc.diff(UNET, UNET), pc.fix(UNET), refused.value, pc.LoadError("no"), pc.RefusalError("no", "help"):
        assert (type(copied(value)), str(copied(value))) == (type(value), str(value))
    assert copied(refused.value).diagnostics == refused.value.diagnostics


@pytest.mark.parametrize("path", [UNET, ROOT / "tests/formats/mindir/networks/attention_dynamic.mindir.gz"])
def test_a_graph_checks_and_runs_the_same(path):
    graph = pc.load(path)
    inputs = pc.random_inputs(graph, dict.fromkeys(graph.symbols, 4))
    expected, copy = pc.run(graph, inputs), copied(graph)
    assert str(pc.check(copy)) == str(pc.check(graph))
    assert [x.tolist() for x in pc.run(copy, inputs).values()] == [x.tolist() for x in expected.values()]


@pytest.mark.parametrize("is_external", [False, True])
def test_weights_that_are_mapped_go_along(is_external, tmp_path):
    model = model_of("g (int64 i) => (float y) { y = Gather(w, i) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.arange(5 << 20, dtype=np.float32), "w"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=is_external, location="m.data")
    graph = pc.load(tmp_path / "m.onnx")
    assert pc.run(graph, [np.array(7)])["y"].item() == 7
    assert pc.run(copied(graph), [np.array(12345)])["y"].item() == 12345


def test_a_cell_and_the_report_of_traced_source():
    dense = nn.Dense(4, 300)

    def forward(x):
        assert x.shape[0] % 2 == 0
        return dense(x + np.ones(4, np.float32) if x.shape[0] > 3 else x)

    report, x = pc.check(forward, pc.AbstractTensor(["n", 4], "float32")), ops.ones((4, 4))
    copy = copied(report)
    assert shown(copy) == shown(report)
    assert (copy.accepts(n=6), copy.accepts(n=7)) == (True, False)
    assert [y.tolist() for y in pc.run(copy.graph, [x]).values()] == [forward(x).tolist()]
    assert [each.name for each in copied(dense).get_parameters()] == [each.name for each in dense.get_parameters()]
    assert copied(dense)(x).tolist() == dense(x).tolist()


def test_a_report_from_another_process_has_the_same_sizes_and_conditions():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        theirs = pool.submit(pc.check, UNET).result()
    ours = pc.check(UNET)
    assert shown(theirs) == shown(ours) and theirs.outputs == ours.outputs
    assert all(a.predicate is b.predicate for a, b in zip(theirs.conditions, ours.conditions, strict=True))
    assert (theirs.accepts(height=8), theirs.accepts(height=9)) == (True, False)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"}.intersection(multiprocessing.get_all_start_methods())))
def test_an_unknown_size_of_another_process_is_none_of_ours(method):
    earlier = fresh_dim()
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert pool.submit(sum, [earlier]).result() is earlier
        ours = [fresh_dim() for _ in range(50)]
        theirs = [pool.submit(fresh_dim).result() for _ in range(50)]
    assert not {*ours, earlier} & {*theirs}
    assert fresh_dim().atom.serial > max(each.atom.serial for each in theirs)
