import contextvars
import threading

import numpy as np
import pytest

import primcheck as pc
from primcheck import Tensor, ops
from primcheck.checks import NoKernelError
from primcheck.kernels import backends_of, current_device, find_kernel, use_backend

X = Tensor([1.0, 2.0])


@pytest.fixture
def probe():
    """A new primitive, and a way to give it kernels that mark their results."""

    class Probe(pc.Primitive):
        signature = (pc.Operand("x"),)

        def infer_shape(self, check, x):
            return x.shape

    def register(mark, **where):
        pc.kernel(Probe, **where)(lambda op, x: np.full_like(x, mark))

    return Probe(), register


def marks(primitive, x):
    return {primitive(x).tolist()[0] for _ in range(3)}


def test_the_backend_counts_before_the_dtype(probe):
    primitive, register = probe
    register(1)
    register(2, dtypes=["int64"])
    register(3, backend="cpu", dtypes=[pc.float32, pc.float16])
    assert [marks(primitive, X.astype(dtype)) for dtype in ("float64", "int64", "float32")] == [{1}, {2}, {3}]
    with use_backend("generic"):
        assert marks(primitive, X) == {1}
    assert backends_of(primitive) == ("cpu", "generic")


def test_a_new_kernel_takes_over_from_a_cached_one(probe):
    primitive, register = probe
    register(1)
    assert marks(primitive, X) == {1}
    register(2)
    assert marks(primitive, X) == {2}


def test_a_composite_uses_the_chosen_backend_inside(probe):
    primitive, register = probe

    class Wrapper(pc.Composite):
        signature = primitive.signature

        def body(self, x):
            return ops.add(primitive(x), 10)

    register(1)
    register(2, backend="other")
    assert marks(Wrapper(), X) == {11}
    with use_backend("other"):
        assert marks(Wrapper(), X) == {12}
    assert marks(Wrapper(), X) == {11}


def test_a_users_kernel_sees_its_device_and_its_context(probe):
    primitive, _ = probe
    offset = contextvars.ContextVar("offset")
    pc.kernel(type(primitive), backend="other")(lambda op, x: np.full_like(x, current_device().number + offset.get()))
    for device, extra in ((0, 10), (1, 10), (1, 20)):
        offset.set(extra)
        with use_backend("other", device):
            assert marks(primitive, X) == {device + extra}


def test_the_choice_of_backend_is_local_to_a_thread():
    seen = []
    with use_backend("generic"):
        thread = threading.Thread(target=contextvars.Context().run, args=(lambda: seen.append(current_device()),))
        thread.start()
        thread.join()
    assert seen == [current_device()] == ["cpu:0"]


def test_no_match_says_what_there_is(probe):
    primitive, register = probe
    register(1, backend="other", dtypes=["int8"])
    with pytest.raises(NoKernelError, match=r"no kernel for float32 on the backend 'cpu'(?s:.*)other for int8"):
        primitive(X)


@pytest.mark.parametrize(("backend", "device"), [("cuda", 0), ("cpu", 1)])
def test_an_unknown_backend_or_device_is_refused(backend, device):
    with pytest.raises(NoKernelError), use_backend(backend, device):
        pass


def test_a_kernel_that_disagrees_with_the_rules_is_caught(probe):
    primitive, _ = probe
    pc.kernel(type(primitive))(lambda op, x: x[:1])
    with pytest.raises(pc.CheckError, match=r"returned \[float32\[1\]\]"):
        primitive(X)


def test_an_elementwise_kernel_can_write_over_an_operand():
    in_place = find_kernel(ops.Sub(), pc.float32).in_place
    x, y = np.array([5, 7], "float32"), np.array([1, 2], "float32")
    in_place.write(ops.Sub(), y, x, y)
    assert y.tolist() == [4, 5]
    assert in_place.elementwise
    assert in_place.protected(x.nbytes, y.nbytes) == 0
