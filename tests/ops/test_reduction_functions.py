import numpy as np
import pytest
from closeness import assert_close

import primcheck as pc
from primcheck import ops

X = np.random.default_rng(0).normal(size=(3, 4, 5)).astype(np.float32)
LOGS = X - np.log(np.exp(X).sum(1, keepdims=True))
LABELS = np.random.default_rng(0).integers(0, 4, (3, 5))
ONE_HOT = np.eye(4, dtype=np.float32)[LABELS].swapaxes(1, 2)
SMOOTHED_LOSS = -((0.8 * ONE_HOT + 0.05) * LOGS).sum(1).mean()

CALLS = {
    "sum": (lambda x: ops.sum(x, (0, 2), True), X.sum((0, 2), keepdims=True)),
    "count": (lambda x: ops.sum(x > 0), np.int64((X > 0).sum())),
    "mean": (ops.mean, X.mean()),
    "prod": (lambda x: ops.prod(x, -1), X.prod(-1)),
    "var": (lambda x: ops.var(x, 0, ddof=1), X.var(0, ddof=1)),
    "std": (ops.std, X.std()),
    "amin": (lambda x: ops.amin(x, 1), X.min(1)),
    "max": (lambda x: ops.max(x, 1)[1], X.argmax(1)),
    "any": (lambda x: ops.any(x > 1, 0), (X > 1).any(0)),
    "argmax": (lambda x: ops.argmax(x, keepdim=True), X.argmax(keepdims=True)),
    "argmin": (lambda x: ops.argmin(x, 2), X.argmin(2).astype(np.int32)),
    "cumsum": (lambda x: ops.cumsum(x, 1, pc.float64), X.cumsum(1, np.float64)),
    "logsumexp": (lambda x: ops.logsumexp(x + 500, 1), np.logaddexp.reduce(X + 500, 1)),
    "log_softmax": (lambda x: ops.log_softmax(x, 1), LOGS),
    "topk": (lambda x: ops.topk(x, 2, 1, largest=False)[0], np.sort(X, 1)[:, :2]),
    "argsort": (lambda x: ops.argsort(x, 1, descending=True), (-X).argsort(1).astype(np.int32)),
    "unique": (lambda x: ops.unique(x)[1], np.arange(60, dtype=np.int32).reshape(X.shape)),
    "einsum": (lambda x: ops.einsum("bik,bjk->ij", x, x), np.einsum("bik,bjk->ij", X, X)),
    "labels": (lambda x: ops.cross_entropy(x, pc.Tensor(LABELS), label_smoothing=0.2), SMOOTHED_LOSS),
    "probabilities": (lambda x: ops.cross_entropy(x, pc.Tensor(ONE_HOT), label_smoothing=0.2), SMOOTHED_LOSS),
    "mse_loss": (lambda x: ops.mse_loss(x, 2 * x), np.square(X).mean()),
    "l1_loss": (lambda x: ops.l1_loss(x, 2 * x, "none"), np.abs(X)),
}


@pytest.mark.parametrize("name", CALLS)
def test_functions_give_numpys_results_eagerly_and_traced(name):
    call, expected = CALLS[name]
    (traced,) = pc.run(pc.trace(lambda x: call(x), pc.AbstractTensor(("n", 4, 5), "float32")), [X]).values()
    for result in (call(pc.Tensor(X)), traced):
        assert_close(np.asarray(result), expected, rtol=1e-5, atol=1e-5)
