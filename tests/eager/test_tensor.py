import copy
import pickle

import numpy as np
import pytest
from closeness import assert_close

import primcheck as pc
from primcheck import AbstractTensor, Tensor

A = np.arange(1, 25, dtype="float32").reshape(2, 3, 4)


def test_an_array_is_wrapped_and_given_back_uncopied():
    x = Tensor(A)
    assert np.asarray(x) is x.numpy() is x.asnumpy() is A
    assert not np.shares_memory(np.array(x), A)


def test_dlpack_shares_memory_both_ways():
    assert np.shares_memory(np.from_dlpack(Tensor(A)), A)
    assert np.shares_memory(Tensor.from_dlpack(A).numpy(), A)


@pytest.mark.parametrize(
    ("data", "dtype"),
    [
        (1.5, "float32"),
        ([[1, 2]], "int64"),
        ([True], "bool"),
        (1j, "complex64"),
        (["a"], "string"),
        ([np.zeros(2)], "float64"),
        (np.float64(1), "float64"),
        (np.zeros(2, ">i2"), "int16"),
    ],
)
def test_the_default_dtype(data, dtype):
    assert str(Tensor(data).dtype) == dtype


@pytest.mark.parametrize("args", [(None,), ([[1], [1, 2]],), ([300], "int8"), ([1], "flaot32"), ({},), (2**70,)])
def test_what_makes_no_tensor_is_refused(args):
    with pytest.raises(pc.CheckError):
        Tensor(*args)


def test_repr():
    assert repr(Tensor([[1, 2], [3, 4]], "int8")) == "Tensor([[1, 2],\n        [3, 4]], shape=(2, 2), dtype=int8)"


def test_one_element_converts_to_python():
    assert (int(Tensor([2.5])), float(Tensor(2)), bool(Tensor(0)), "abc"[Tensor(1)]) == (2, 2.0, False, "b")
    assert f"{Tensor(0.25):.1f}" == "0.2"
    with pytest.raises(ValueError, match="one element"):
        bool(Tensor(A))


def test_it_can_be_copied_and_pickled():
    for duplicate in (copy.deepcopy(Tensor(A)), pickle.loads(pickle.dumps(Tensor(A))), Tensor(A).copy()):
        assert (duplicate + 0).tolist() == A.tolist()
        assert not np.shares_memory(duplicate.numpy(), A)


def test_it_mixes_with_arrays_and_other_objects():
    x = Tensor(A)
    assert isinstance(A + x, Tensor)
    assert isinstance(np.float32(2) * x, Tensor)
    assert x != None  # noqa: E711
    assert 24 in x
    assert [row.shape for row in x] == [(3, 4), (3, 4)]


@pytest.mark.parametrize(
    "expression",
    [
        lambda x: -x + 1 - (2 - x) * 3,
        lambda x: (x / 2 + 2 / x) ** 2 + 2 ** (x % 3) + x // 5,
        lambda x: (x < 3) | (x >= 20) & ~(x == 21) ^ (x != 1),
        lambda x: (x.astype("int32") << 2) >> 1,
        lambda x: x @ x[0].T,
        lambda x: x.reshape(-1, 4).reshape((4, -1)),
        lambda x: x.transpose(2, 0, 1).swapaxes(0, -1).flatten(),
        lambda x: x[:, :1].squeeze(1),
        lambda x: x.clip(3, 9),
        lambda x: x.sum(1) + x.mean(1) + x.max(1) + x.min((1,)) + x.prod(1),
        lambda x: x.var(-1, keepdims=True) + x.std(),
        lambda x: (x > 5).sum() + x.argmax() + x.argmin(1),
        lambda x: (x > 5).all(0) & (x > 5).any(),
        lambda x: x.cumsum(1),
    ],
)
def test_operators_and_methods_agree_with_numpy_eagerly_and_traced(expression):
    expected = expression(A)
    (traced,) = pc.run(pc.trace(expression, AbstractTensor(("n", 3, 4), "float32")), [A]).values()
    for result in (expression(Tensor(A)), expression(Tensor(A)), expression(Tensor(A)), traced):
        assert_close(result.numpy().astype(float), expected.astype(float), rtol=1e-5)
        assert result.numpy().dtype == expected.dtype


@pytest.mark.parametrize(
    "function",
    [np.sum, np.mean, np.max, np.any, np.argmax, np.transpose, lambda x: np.stack([x, x]), lambda x: np.sum(a=x)],
)
def test_numpys_functions_take_a_tensor(function):
    np.testing.assert_array_equal(function(Tensor(A)), function(A))


def test_numpy_takes_a_tensors_dtype():
    assert np.zeros(2, Tensor(A).dtype).dtype == np.float32
