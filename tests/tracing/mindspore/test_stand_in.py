"""The expected results of single calls are those of MindSpore 2.10 on the CPU."""

import importlib
import importlib.util
import sys
import tracemalloc
from types import ModuleType

import numpy as np
import pytest

import primcheck as pc

IMAGE = pc.AbstractTensor(("n", 3, "h", "w"), "float32")


def cell_of(ms, function, **members):
    class Net(ms.nn.Cell):
        def __init__(self):
            super().__init__()
            for name, member in members.items():
                setattr(self, name, member)

        def construct(self, x):
            return function(self, x)

    return Net()


def test_the_block_hides_an_imported_mindspore_and_puts_it_back(monkeypatch):
    real = ModuleType("mindspore")
    monkeypatch.setitem(sys.modules, "mindspore", real)
    with pc.as_mindspore():
        assert importlib.import_module("mindspore.ops.operations").Add
        assert importlib.import_module("mindspore").__version__.startswith("2.10")
    assert sys.modules["mindspore"] is real
    assert "mindspore.ops" not in sys.modules


def test_what_mindspore_lacks_is_missing(ms):
    assert not hasattr(ms.ops, "ResizeBilinear")
    assert not hasattr(ms.ops, "PadND")  # primcheck's own
    assert not hasattr(ms.Tensor([1]), "abstract")
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("mindspore.layers")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("x.max(1)[1]", "int64[2]"),
        ("x.max(axis=1)", "float32[2]"),
        ("x.max(keepdims=True)", "float32[]"),
        ("x.transpose(0, 1)", "float32[3, 2]"),
        ("x.transpose((0, 1))", "float32[2, 3]"),
        ("x.argmin(axis=1)", "int32[2]"),
        ("x.int().mean()", "int32[]"),
        ("x.sum(1, True)", "float32[2, 1]"),
        ("x.sum(1, ms.float16)", "float16[2]"),
        ("x.astype(int)", "int64[2, 3]"),
        ("x.bool() + x.bool()", "bool[2, 3]"),
        ("ms.numpy.arange(3)", "int32[3]"),
        ("ms.numpy.sin(x.int())", "float32[2, 3]"),
        ("ms.numpy.outer(x, x)", "float32[6, 6]"),
        ("ms.mint.nn.Linear(3, 5)(x)", "float32[2, 5]"),
    ],
)
def test_a_call_has_mindspores_type_eagerly_and_in_a_check(ms, code, expected):
    net = cell_of(ms, lambda _, x: eval(code, {"ms": ms, "x": x}))
    result = net(ms.ops.ones((2, 3)))
    assert isinstance(result, ms.Tensor)
    assert f"{result.dtype}{list(result.shape)}" == expected
    (output,) = pc.check(net, pc.AbstractTensor((2, 3), "float32")).outputs.values()
    assert (output.dtype, output.shape) == (result.dtype, result.shape)


def test_each_kind_of_tensor_keeps_its_own_meaning_within_the_block(ms):
    assert pc.Tensor(np.ones((2, 3))).transpose(0, 1).shape == (2, 3)
    x = pc.AbstractTensor((2, 3), "float32")
    assert pc.check(lambda x: x.transpose(0, 1), x).outputs["output"].shape == (2, 3)
    assert pc.check(lambda x: ms.ops.relu(x.transpose(0, 1)), x).outputs["output"].shape == (3, 2)


def test_a_tensor_of_the_stand_in_is_an_input(ms):
    assert pc.check(ms.nn.Dense(3, 2), ms.ops.ones((5, 3))).inputs["x"].shape == (5, 3)


def test_augmented_assignment_makes_a_new_tensor(ms):
    a = b = ms.ops.ones(3)
    a += ms.ops.ones((2, 3))
    assert (a.shape, b.tolist()) == ((2, 3), [1, 1, 1])


def test_each_fault_has_its_layer_and_the_models_line(ms):
    body = ms.nn.SequentialCell(ms.nn.Conv2d(3, 8, 3), ms.nn.Conv2d(9, 8, 3))
    net = cell_of(ms, lambda self, x: self.head(self.body(x).mean((2, 3))), body=body, head=ms.nn.Dense(7, 2))
    report = pc.check(net, IMAGE)
    assert list(report.inputs) == ["x"]
    assert [error.node for error in report.errors] == ["body.1", "head"]
    assert {error.location.file for error in report.errors} == {__file__}
    assert "body.1.weight" in str(report)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("ms.ops.lgamma(x)", "mindspore.ops.lgamma"),
        ("ms.ops.Lgamma()(x)", "mindspore.ops.Lgamma"),
        ("self.pool(x)", "mindspore.nn.LPPool2d"),
        ("ms.ops.add(x, np.ones(1))", "NumPy array"),
        ("x.svd()", "Tensor.svd"),
        ("x.max(axis=1, initial=0)", "initial"),
        ("x + self.table", "mindspore.ops.hamming_window"),
    ],
)
@pytest.mark.parametrize("dims", [None, {"h": (1, 9)}])
@pytest.mark.parametrize("place", ["always", "branch", "try"])
def test_a_name_without_a_rule_leaves_the_verdict_undecided(ms, code, name, dims, place):
    def construct(self, x):
        if place == "branch" and x.shape[2] < 5:
            return x
        try:
            return eval(code, {"ms": ms, "np": np, "x": x, "self": self})
        except Exception:
            if place == "try":
                return x
            raise

    net = cell_of(ms, construct, pool=ms.nn.LPPool2d(2, 2), table=ms.ops.hamming_window(4))
    report = pc.check(net, IMAGE, dims=dims)
    assert report.verdict == "undecided"
    assert not report.conditions
    assert any(name in each.message for each in report.diagnostics)


def test_a_function_that_may_change_a_model_is_not_passed_over(ms):
    with pytest.raises(pc.CheckError, match="auto_mixed_precision"):
        ms.amp.auto_mixed_precision(ms.nn.Dense(2, 2), "O3")


def test_what_a_model_only_imports_can_be_derived_from_and_built(ms):
    class Monitor(importlib.import_module("mindspore.train").Callback):
        pass

    net = ms.nn.Dense(3, 2)
    net.extras = Monitor(), ms.nn.Adam(net.trainable_params()), ms.dataset.vision.Inter.BILINEAR
    assert pc.check(net, pc.AbstractTensor(("n", 3), "float32")).verdict == "valid"


def test_a_subclass_may_call_the_operator_of_its_layer(ms):
    class Centred(ms.nn.Conv2d):
        def construct(self, x):
            return self.conv2d(x, self.weight - self.weight.mean()).max(1)[0]

    assert pc.check(Centred(3, 8, 3), IMAGE).outputs["output"].shape == ("n", "h", "w")


def test_a_layer_may_call_a_models_cell_and_a_model_its_inner_layers(ms):
    dense = ms.nn.Dense(3, 4, activation=cell_of(ms, lambda _, x: x.transpose(0, 1)))
    assert dense(ms.ops.ones((2, 3))).shape == (4, 2)
    assert ms.nn.MultiheadAttention(4, 2).out_proj(ms.ops.ones((2, 4))).max(1)[0].shape == (2,)


def test_a_check_allocates_no_weights(ms):
    tracemalloc.start()
    try:
        net = cell_of(ms, lambda self, x: self.wide(x) + self.wide.weight[0], wide=ms.nn.Dense(8000, 8000))
        assert pc.check(net, pc.AbstractTensor(("n", 8000), "float32")).verdict == "valid"
        assert tracemalloc.get_traced_memory()[1] < 8000 * 8000
    finally:
        tracemalloc.stop()


def test_a_check_holds_for_any_weights(ms):
    gate = ms.Parameter(ms.ops.zeros(2))
    net = cell_of(ms, lambda self, x: x[:, :1] if self.gate[0] > 0 else x, gate=gate)
    assert pc.check(net, IMAGE).outputs["output"].shape[1] != 3


def test_numpy_makes_an_array_of_a_symbolic_shape(ms):
    net = cell_of(ms, lambda _, x: ms.Tensor(np.ones((x.shape[0], 2))))
    output = pc.check(net, IMAGE).outputs["output"]
    assert (output.dtype, output.shape) == (pc.float64, ("n", 2))


def test_a_traced_cell_runs_as_the_cell_does(ms):
    nn = ms.nn
    net = nn.SequentialCell(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.GELU(), nn.AdaptiveAvgPool2d(1), nn.Flatten())
    image = np.random.default_rng(0).random((2, 3, 5, 6), np.float32)
    (traced,) = pc.run(pc.trace(net, IMAGE), [image], verify=True).values()
    np.testing.assert_allclose(traced.numpy(), net(ms.Tensor(image)).asnumpy(), atol=1e-6)


def test_the_recorded_calls_agree(corpus):
    spec = importlib.util.spec_from_file_location("scorer", corpus.parent / "tools" / "score_calls.py")
    scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    assert scorer.main([str(corpus / "source" / "mindspore"), "--at-least", "100"]) == 0


def test_a_tensor_of_rank_0_yields_its_dtype_in_products_and_quotients(ms):
    half, scale = ms.ops.ones((2,), ms.float16), ms.Tensor(0.5)
    products = [
        half * scale,
        scale * half,
        half / scale,
        half.mul(scale),
        ms.ops.Mul()(half, scale),
        ms.mint.div(half, scale),
    ]
    assert {each.dtype for each in products} == {ms.float16}
    assert (half + scale).dtype == (half * scale.reshape(1)).dtype == ms.float32


def test_full_gives_int64_by_default(ms):
    assert ms.ops.full((2,), 1.5).asnumpy().tolist() == [1, 1]


@pytest.mark.parametrize(
    ("function", "least"),
    [
        (lambda ms, x: ms.ops.arange(x.shape[3] - 3), 3),
        (lambda ms, x: ms.numpy.arange(2, x.shape[3]), 3),
        (lambda ms, x: ms.ops.pad(x, (-2, -2)), 5),
        (lambda ms, x: ms.ops.pad(x[..., :4], (0, x.shape[3] - 9)), 6),
        (lambda ms, x: ms.nn.ZeroPad2d((1, -2, 0, 1))(x), 2),
    ],
)
def test_ranges_and_crops_need_what_mindspore_needs(ms, function, least):
    report = pc.check(cell_of(ms, lambda _, x: function(ms, x)), IMAGE)
    assert [report.accepts(w=size) for size in (least - 1, least)] == [False, True]


def test_what_numpy_computes_from_sizes_has_the_methods_of_its_scalars(ms):
    def function(_, x):
        return x.view(-1, np.prod(x.shape[1:]).item())[:, : np.ceil(x.shape[2] / 2).astype(int)]

    report = pc.check(cell_of(ms, function), IMAGE, dims={"n": 2, "h": 5, "w": 4})
    assert report.outputs["output"].shape == (2, 3)


@pytest.mark.parametrize(("size", "stride", "least"), [(3, 2, 1), (4, 2, 2), (6, 3, 2), (3, 1, 3)])
def test_an_average_with_ceil_mode_takes_an_axis_that_is_almost_long_enough(ms, size, stride, least):
    for pool in (lambda x: ms.ops.avg_pool2d(x, size, stride, 0, True), ms.nn.AvgPool2d(size, stride, "pad", 0, True)):
        report = pc.check(cell_of(ms, lambda _, x, pool=pool: pool(x)), IMAGE)
        assert [report.accepts(h=9, w=width) for width in (least - 1, least)] == [False, True]
        assert pool(ms.ops.ones((1, 1, least, least))).asnumpy().tolist() == [[[[1]]]]
