"""The cache of checked calls must change nothing but the time."""

import copy
import gc
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, Tensor, ops
from primcheck.eager import cache, interpreter

X = Tensor(np.arange(6, dtype="int32").reshape(2, 3))


@attrs.frozen
class Repeat(pc.Primitive):
    """Reads `count` without declaring that it decides the shape."""

    value: object

    signature = (pc.Operand("count"),)

    def infer_type(self, check, count):
        return Tensor(self.value).dtype

    def infer_shape(self, check, count):
        return pc.Shape(check.sizes(count))


@pc.kernel(Repeat)
def repeat(op, count):
    return np.full(count, Tensor(op.value).numpy())


def warmed(call):
    """The result of a call that has been made before."""
    call()
    call()
    return call()


def test_a_repeated_call_runs_no_rule(monkeypatch):
    warmed(lambda: ops.Stack(1)((X + 1, X)))
    monkeypatch.setattr(interpreter, "first_call", None)
    assert ops.Stack(1)((X + 7, X)).tolist()[0] == [[7, 8, 9], [0, 1, 2]]


def test_equal_numbers_of_different_types_do_not_share_an_entry():
    mask = X > 2
    assert [str(warmed(lambda n=n: mask * n).dtype) for n in (1, 1.0, True)] == ["int64", "float32", "bool"]
    assert [str(warmed(lambda n=n: Repeat(n)(Tensor([1]))).dtype) for n in (1, 1.0, True)] == [
        "int64",
        "float32",
        "bool",
    ]
    warmed(lambda: ops.reshape(X, (1, 6)))
    for shape in ((1.0, 6), (True, 6.0)):
        with pytest.raises(TypeError):
            ops.reshape(X, shape)
    warmed(lambda: ops.gather(X, X[0, :1], 1))
    with pytest.raises(TypeError):
        ops.gather(X, X[0, :1], True)


def test_values_that_decide_a_shape_are_read_on_every_call():
    shape = np.array([3, 2])
    assert warmed(lambda: ops.reshape(X, Tensor(shape))).shape == (3, 2)
    shape[:] = 6, 1
    assert ops.reshape(X, Tensor(shape)).shape == (6, 1)
    assert ops.reshape(X, Tensor([3, 2])).shape == (3, 2)
    assert [warmed(lambda n=n: Repeat(0)(Tensor([n]))).shape for n in (2, 3)] == [(2,), (3,)]


def test_a_data_dependent_shape_follows_the_data():
    assert [ops.masked_select(X, limit < X).shape for limit in (0, 1, 2, 5)] == [(5,), (4,), (3,), (0,)]


def test_faults_in_the_data_are_found_on_a_repeated_call():
    small = X.astype("int8")
    warmed(lambda: small // 2)
    for divisor in (0, 300):
        with pytest.raises(ValueError, match="invalid-value"):
            small // divisor


def test_a_primitive_that_can_change_is_checked_anew():
    class Scale(pc.Composite):
        signature = (pc.Operand("x"),)

        def body(self, x):
            return ops.mul(x, self.factor)

    scale = Scale()
    for scale.factor in (2, 2, 2, 3):
        assert scale(X).max().item() == 5 * scale.factor


def test_a_used_primitive_can_be_copied_and_pickled():
    for primitive in (ops.Abs(), ops.Tril(1)):
        expected = warmed(lambda primitive=primitive: primitive(X)).tolist()
        for duplicate in (copy.deepcopy(primitive), pickle.loads(pickle.dumps(primitive)), primitive.clone()):
            assert duplicate == primitive
            assert duplicate(X).tolist() == expected


def test_arithmetic_faults_give_ieee_results_without_warnings():
    zero = Tensor([0.0], "float16")
    with warnings.catch_warnings(action="error"), np.errstate(all="raise"):
        for _ in range(3):
            assert (1 / zero).tolist() == (zero + 1e10).tolist() == [np.inf]
            assert ops.log(zero - 1).isnan().item()
        assert np.geterr()["divide"] == "raise"


def test_a_scalar_result_is_an_array():
    assert type(warmed(lambda: Tensor(1) + Tensor(2)).numpy()) is np.ndarray


def test_abstract_arguments_are_pointed_to_infer():
    with pytest.raises(TypeError, match=r"\.infer"):
        ops.add(AbstractTensor((2,), "int32"), 1)


def test_ever_new_shapes_and_attributes_do_not_grow_the_process(monkeypatch):
    monkeypatch.setattr(cache, "MAX_CALLS", 50)

    def objects_after(sizes):
        for size in sizes:
            ops.Tril(size)(Tensor(np.empty((0, size), "int8")))
            assert pc.Primitive.default_interpreter.cached_calls <= 50
        gc.collect()
        return len(gc.get_objects())

    before = objects_after(range(1200))
    assert objects_after(range(1200, 2400)) - before < 300


def test_threads_get_their_own_results_while_the_cache_turns_over(monkeypatch):
    monkeypatch.setattr(cache, "MAX_CALLS", 8)

    def work(seed):
        for step in range(150):
            size = (seed + step // 5) % 7 + 1
            x = Tensor(np.full(size, seed))
            assert ops.reshape(ops.stack((x, x * 2)), (-1,)).tolist() == [seed] * size + [2 * seed] * size

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)


def test_importing_the_package_loads_no_family():
    code = "import primcheck, sys; print('primcheck.primitives.elementwise' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "False"


def test_a_call_leaves_the_callers_error_state_of_numpy_alone():
    with np.errstate(all="raise"):
        for _ in range(3):
            assert np.isinf((X / 0).numpy()).any()
        assert set(np.geterr().values()) == {"raise"}
