import json

import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, Tensor, ops

TABLE = np.arange(12, dtype="float32").reshape(3, 4)


def array_of(record):
    return np.array(record["data"], record["dtype"]).reshape(record["shape"])


@pytest.mark.filterwarnings("ignore:note.attribute-ignored")
def test_results_agree_with_aidge(corpus):
    cases = map(json.loads, (corpus / "aidge" / "cases.jsonl").read_text().splitlines())
    cases = [case for case in cases if case["op"] == "Gather"]
    assert len(cases) == 30
    for case in cases:
        primitive, inputs = ops.Gather(**case["attrs"]), [Tensor(array_of(each)) for each in case["inputs"]]
        expected = array_of(case["output"])
        np.testing.assert_array_equal(primitive(*inputs).numpy(), expected, strict=True)
        assert primitive.infer(*inputs).shape == expected.shape


def test_a_negative_axis_and_negative_indices_count_from_the_end():
    assert ops.gather(TABLE, Tensor([-1, 0]), -1).tolist() == [[3, 0], [7, 4], [11, 8]]


@pytest.mark.parametrize(("gathered_shape", "shape"), [((), (3,)), ((1,), (3, 1)), ((1, 1), (3, 1, 1))])
def test_an_empty_gathered_shape_drops_the_axis(gathered_shape, shape):
    assert ops.Gather(axis=1, indices=[2], gathered_shape=gathered_shape)(TABLE).shape == shape


def test_the_input_wins_over_the_attribute_with_a_notice():
    gather = ops.Gather(axis=0, indices=[0], gathered_shape=[1])
    for _ in range(2):
        with pytest.warns(UserWarning, match="attribute-ignored") as caught:
            assert gather(TABLE, Tensor([2])).tolist() == [[8, 9, 10, 11]]
        assert caught[0].filename == __file__
    report = pc.check(gather, AbstractTensor((3, 4), "float32"), AbstractTensor((5,), "int64"))
    assert [diagnostic.code for diagnostic in report.diagnostics] == ["attribute-ignored"]


@pytest.mark.parametrize("index", [3, -4])
def test_indices_are_bounds_checked_on_every_call(index):
    table = Tensor(TABLE)
    for _ in range(3):
        ops.gather(table, Tensor([0]), 0)
    for call in (ops.gather, ops.Gather().infer):
        with pytest.raises(IndexError) as raised:
            call(table, Tensor([index]), 0)
        assert raised.value.diagnostics[0].code == "index-out-of-range"
    with pytest.raises(IndexError):
        ops.Gather(indices=index)(table)


@pytest.mark.parametrize(
    ("primitive", "args", "code"),
    [
        (ops.Gather(), (Tensor([0]),), "arity"),
        (ops.Gather(axis=0), (), "arity"),
        (ops.Gather(indices=(0, 1), gathered_shape=(3,)), (), "invalid-attribute"),
        (ops.Gather(axis=2), (Tensor([0]),), "axis-out-of-range"),
    ],
)
def test_refusals(primitive, args, code):
    with pytest.raises(pc.CheckError) as raised:
        primitive(TABLE, *args)
    assert raised.value.diagnostics[0].code == code


def test_dims_are_settled_unless_the_axis_is_data():
    table, indices = AbstractTensor(("n", 4), "float32"), AbstractTensor(("k",), "int64")
    assert ops.Gather().infer(table, indices, 0).is_settled
    waiting = ops.Gather().infer(table, indices, AbstractTensor((), "int64"))
    assert waiting.waits_on_data
    assert waiting.rank == 2


def test_a_clone_is_equal_and_a_changed_one_leaves_the_original():
    original = ops.Gather(axis=1, indices=[2])
    assert original(TABLE).tolist() == [2, 6, 10]
    assert original.clone() == original
    assert original.clone(indices=[0])(TABLE).tolist() == [0, 4, 8]
    assert original(TABLE).tolist() == [2, 6, 10]


def test_a_list_attribute_is_not_shared_with_its_owner():
    indices = [2]
    gather = ops.Gather(indices=indices)
    indices[0] = 0
    assert gather.indices == (2,)


@pytest.mark.parametrize("read_values", [True, False])
def test_inference_reads_an_inputs_value_only_if_allowed(read_values):
    def pick(table, axis):
        with pc.named("pick"):
            return ops.gather(table, Tensor([0, 1]), axis)

    graph = pc.trace(pick, AbstractTensor((3, 4), "float32"), AbstractTensor((), "int64"))
    assert any("pick" in node.name for node in graph.nodes)
    (output,) = pc.check(graph, inputs={"axis": np.array(1)}, read_values=read_values).outputs.values()
    assert (output.is_settled, output.waits_on_data) == (read_values, not read_values)
