import primcheck as pc
from primcheck import AbstractTensor, ops
from primcheck.abstract import symbol
from primcheck.primitives.array.sorting import TopK, Unique


def test_k_sets_a_least_size():
    report = pc.check(lambda x: ops.topk(x, 5), AbstractTensor(("n",), "float32"))
    assert report.accepts(n=5)
    assert not report.accepts(n=4)


def test_k_may_be_a_size():
    values, positions = TopK().infer(AbstractTensor((3, "2 * n"), "float32"), symbol("n"))
    assert values.shape == positions.shape == (3, "n")


def test_an_unknown_k_waits_on_data():
    values, positions = TopK().infer(AbstractTensor((3, 9), "float32"), AbstractTensor((1,), "int64"))
    assert values.waits_on_data
    assert values.shape == positions.shape


def test_unique_results_share_one_count():
    values, first, inverse, counts = Unique().infer(AbstractTensor(("n", 3), "int64"))
    assert values.waits_on_data
    assert values.shape == first.shape == counts.shape
    assert inverse.shape == ("3 * n",)
