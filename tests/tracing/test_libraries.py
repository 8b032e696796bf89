"""NumPy's functions and einops give in a trace what they give eagerly."""

import ast
import subprocess
import sys

import numpy as np
import pytest
from closeness import assert_close

import primcheck as pc
from primcheck import ops
from primcheck.abstract import evaluate

NUMPY = """
np.exp(x), np.tanh(i), np.sqrt(x * x), np.isnan(x), np.add(x, i), np.power(i, 2), np.hypot(x, 2), np.matmul(x, i.T)
np.logical_and(x > 0, i), np.floor_divide(i, 2), np.maximum(i, 0.5), np.add(np.ones(4), x), np.multiply(x, n)
np.ones(4) + x, np.float64(2) * x, np.ones(4) < x, np.sum(x) * x.half(), np.exp(x) * i, np.exp(x) * np.abs(i)
np.sum(x, 0), np.sum(i, axis=(0, 1)), np.mean(i, 1, keepdims=True), np.max(x, 1), np.any(x > 0, 0), np.prod(i, 1)
np.var(x, 1), np.std(i, 1, ddof=1), np.argmax(x, 0), np.argmin(x), np.cumsum(i, 0), np.sort(x), np.argsort(x, 0)
np.max(x[3:], 0), np.min(x[3:]), np.max(x[3:], 1)
np.reshape(x, (2, -1)), np.ravel(x), np.transpose(x), np.moveaxis(x[None], 0, -1), np.swapaxes(x, 0, 1), np.copy(x)
np.expand_dims(x, (0, 2)), np.squeeze(x[:, :1], 1), np.squeeze(x, 0), np.broadcast_to(x, (2, n, 4)), np.tile(x, (2, 1))
np.repeat(x, 2, 0), np.flip(x), np.roll(x, 1, 0), np.tril(x), np.triu(x[0], 1), np.zeros_like(i), np.full_like(x, 3)
np.concatenate([x, i]), np.concatenate([ops.ones((1, 4)), x]), np.stack([x, x], 1), np.vstack([x, x[0]])
np.hstack([x, x]), np.split(x, 2)[1], np.split(x, [1, 3], 1)[1], np.take(x, [0, 2], 1), np.take(x, 2, 0)
np.where(x > 0, x, 0), np.where(i, 1.5, i), np.clip(x, -1, 1), np.round(x), np.pad(x, 1), np.pad(x, ((0, n), (1, 0)))
np.einsum("ij,kj->ik", x, i), np.outer(x[0], x), np.dot(x, x[0]), np.dot(x, np.ones((2, 4, 3))), np.dot(x, x)
np.abs(x).sum(0), np.abs(x).T.reshape(-1)[1:].astype(int), np.abs(x)[np.abs(x) > -1].mean(), 2 - np.abs(i) / 2
ops.relu(np.sin(x)), pc.Tensor(np.sin(x)).sum(0), pc.Tensor([n, 2]), np.arange(4) * n, np.arange(4) < n
ops.zeros((np.prod(np.shape(x)), int(np.ceil(n / 2)), int(np.sqrt(n)), np.minimum(n, 2), len(np.abs(x))))
"""
EINOPS = """
rearrange(x, "(a b) c -> a c b", b=2), rearrange(x, "n (a b) -> (b n) a", a=2), rearrange([x, x], "k n c -> n (k c)")
rearrange(x, "n c -> c n", n=3), reduce(x, "(a b) c -> a", "max", b=3), reduce(x, "n c -> c", "mean")
repeat(x, "n c -> n (k c)", k=n), repeat(i, "n c -> 2 n c"), einsum(x, x, "a c, b c -> a b")
pack([x, x[:, 0]], "n *")[0], unpack(x, [[], [-1]], "* c")[1], ops.zeros(parse_shape(x, "n _")["n"])
"""


def calls(text):
    return [ast.unparse(call) for line in text.strip().splitlines() for call in _items(ast.parse(line).body[0].value)]


def _items(node):
    return getattr(node, "elts", [node])


def assert_traced_as_eager(call, names):
    function = eval(f"lambda x, i: (lambda n: {call})(x.shape[0])", {"np": np, "ops": ops, "pc": pc, **names})
    graph = pc.trace(function, pc.AbstractTensor(("n", 4), "float32"), pc.AbstractTensor(("n", 4), "int32"))
    report = pc.check(graph)
    assert report.verdict in ("valid", "conditional")
    for n in 1, 3, 4, 6:
        x = np.random.default_rng(n).normal(0, 3, (n, 4)).astype(np.float32)
        inputs = x, x.astype(np.int32)
        try:
            expected = np.asarray(function(*map(pc.Tensor, inputs)))
        except (ValueError, IndexError, RuntimeError):
            assert not report.accepts(n=n)
            continue
        assert report.accepts(n=n)
        assert tuple(evaluate(dim, {"n": n}) for dim in report.outputs["output"].shape) == expected.shape
        actual = pc.run(graph, inputs, verify=True)["output"].numpy()
        assert_close(actual, expected, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("call", calls(NUMPY))
def test_numpy(call):
    assert_traced_as_eager(call, {})


@pytest.mark.parametrize("call", calls(EINOPS))
def test_einops(call):
    assert_traced_as_eager(call, vars(pytest.importorskip("einops")))


@pytest.mark.parametrize("function", [np.linalg.inv, lambda x: np.sum(x, where=True), lambda x: np.abs(x).trace()])
def test_what_has_no_rule_is_undecided_and_named(function):
    report = pc.check(lambda x: function(x), pc.AbstractTensor(("n", "n"), "float32"))
    assert (report.verdict, "no rule for" in report.errors[0].message) == ("undecided", True)


def test_a_refusal_of_einops_is_found_at_the_line_that_called_it():
    einops = pytest.importorskip("einops")
    report = pc.check(lambda x: einops.rearrange(x, "n (a b) -> n a b", a=3), pc.AbstractTensor(("n", 4), "float32"))
    assert (report.verdict, report.errors[0].location.file) == ("invalid", __file__)


@pytest.mark.parametrize("modules", ["einops, primcheck", "primcheck, einops"])
def test_einops_takes_a_tensor_whichever_is_imported_first(modules):
    pytest.importorskip("einops")
    code = f"import {modules}; print(einops.rearrange(primcheck.Tensor([[1, 2]]), 'a b -> b a').shape)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "(2, 1)\n"
