"""A call that takes the fast path gives what the first one would."""

import numpy as np
import pytest

import primcheck as pc
from primcheck import Tensor, mint, nn, ops
from primcheck.eager import interpreter
from primcheck.eager.deferred import DeferredTensor

RECORDED = [
    "x + y", "x * 2.5", "x + i", "x > y", "ops.add(x, x)", "x.clamp(-0.5, 0.5)", "x.sigmoid()", "x.softmax(-1)",
    "x.where(x > 0, y)", "x.masked_fill(y > 0, 0.0)", "x.sum()", "i.sum(0)", "x.prod(1)", "x.max()",
    "x.mean(dim=1, keepdim=True)", "x.var(0, ddof=1)", "x.argmax(1)", "x.argmin()", "i.cumsum(1)", "x.half().sum(0)",
    "ops.stack((x, y, x), 1)", "ops.cat([x, y], axis=1)", "x.reshape(2, -1)", "x.unsqueeze(-1).squeeze()", "x.long()",
    "x.permute(1, 0)", "x.flatten()", "ops.zeros((2, 3))", "x.new_ones((2,))", "ops.pad(x, (1, 2))", "mint.sum(x, 0)",
    "ops.gather(x, i % 3, 0)", "x.roll(1, 0)", "x @ y.T", "2 - x", "x == y", "x[i[0] % 3]", "x[1:, i[0] % 4]",
    "x.split(3, 1)[1]", "x.sort()[0]", "x.max(dim=1)[1]", "i.long().max()", "(x > 0).any(1)", "x.expand(2, 3, 4)",
    "ops.gelu(x)", "ops.add(p, x)", "p.sum(0)", "ops.cat((p, x))", "ops.stack((x, y), -1)", "ops.add(other=x, input=y)",
]  # fmt: skip
NOT_RECORDED = [
    "x.repeat_interleave(i[:, 0] % 2, 0)", "x.sum(i[0, 0] % 2)", "x + y.numpy()", "x[x > 0]",
    "ops.nonzero(x > 0)", "ops.relu(x)",
]  # fmt: skip


def tensors(seed):
    draw = np.random.default_rng(seed)
    x, y = (Tensor(draw.standard_normal((3, 4), np.float32)) for _ in range(2))
    i = Tensor(draw.integers(0, 9, (3, 4), np.int32))
    return {"x": x, "y": y, "i": i, "p": nn.Parameter(y), "ops": ops, "mint": mint}


def same(a, b):
    np.testing.assert_array_equal(a.numpy(), b.numpy(), strict=True)
    return type(a.numpy()) is np.ndarray and a._type == b._type


@pytest.fixture
def as_first_call(monkeypatch):
    def call(text, seed):
        with monkeypatch.context() as patch:
            patch.setattr("primcheck.eager.repeats._interpreter", object)
            pc.Primitive.default_interpreter.forget()
            return eval(text, tensors(seed))

    return call


@pytest.mark.parametrize("text", RECORDED + NOT_RECORDED)
def test_a_repeat_on_other_data_gives_what_a_first_call_gives(text, as_first_call):
    results = [eval(text, tensors(seed)) for seed in range(5)]
    assert all(same(results[seed], as_first_call(text, seed)) for seed in (2, 3, 4))


@pytest.mark.parametrize("text", RECORDED)
def test_the_third_call_goes_straight_to_the_kernels(text, monkeypatch):
    results = [eval(text, tensors(0)) for _ in range(3)]
    monkeypatch.setattr(interpreter.Eager, "apply", None)
    assert same(eval(text, tensors(0)), results[0])


def test_arguments_that_are_equal_but_differ_are_told_apart():
    x = Tensor(np.ones(2, np.int32))
    for _ in range(4):
        assert [str((x * each).dtype) for each in (1, 1.0, True)] == ["int32", "float32", "int32"]
        assert [np.signbit((x.float() * each).numpy()[0]) for each in (0.0, -0.0)] == [False, True]
        assert (x.float().clamp(min=2).tolist(), x.float().clamp(max=2).tolist()) == ([2, 2], [1, 1])


def test_a_recording_of_one_tensor_twice_serves_two_tensors():
    x, y = Tensor([5, 6, 7, 8, 9]), Tensor([1, 1, 1, 1, 1])
    assert [ops.sub(x, x).tolist() for _ in range(3)] == [[0] * 5] * 3
    assert ops.sub(x, y).tolist() == [4, 5, 6, 7, 8]


def test_a_repeated_view_is_tied_to_its_base_and_a_copy_is_not():
    for _ in range(4):
        x = Tensor(np.zeros((2, 2)))
        x.reshape(4)[1] = 1
        x.permute(1, 0).reshape(4)[3] = 2
        assert x.tolist() == [[0, 1], [0, 0]]


def test_a_repeat_reads_what_a_parameter_holds_now():
    weight, x = nn.Parameter([1.0, 2.0]), Tensor([1.0, 1.0])
    for value in range(5):
        weight.set_data(Tensor([float(value)] * 2))
        assert (x * weight).tolist() == ops.relu(weight).tolist() == [value] * 2


def test_a_repeat_makes_no_elements_that_it_does_not_need():
    weight = DeferredTensor((2,), pc.Tensor(0.0).dtype, lambda: pytest.fail("the elements were made"))
    assert [weight.new_ones(2).tolist() for _ in range(4)] == [[1, 1]] * 4


def test_a_function_takes_more_forms_than_it_keeps():
    for count in [*range(1, 40), 120] * 3:
        assert ops.stack([Tensor([count])] * count).tolist() == [[count]] * count


def test_an_array_is_updated_in_place_after_repeats_of_the_reflected_operator():
    x, array = Tensor([1.0]), np.zeros(1, np.float32)
    assert [(1 + x).item() for _ in range(3)] == [2] * 3
    before = array
    array += x
    assert array is before and type(array + x) is Tensor


def test_writes_and_draws_happen_in_each_call():
    x = Tensor([0.0])
    draws = {ops.rand(1).item() for _ in range(5) if x.add_(1) is x}
    assert (x.item(), len(draws)) == (5, 5)


def test_a_repeat_checks_its_indices():
    x = Tensor([1.0, 2.0])
    assert [ops.gather(x, Tensor([1]), 0).item() for _ in range(3)] == [2, 2, 2]
    with pytest.raises(pc.CheckError):
        ops.gather(x, Tensor([2]), 0)


def test_a_result_that_is_made_of_a_number_has_memory_of_its_own():
    assert all(ops.cast(1.0, "float32").numpy().flags.writeable for _ in range(4))
