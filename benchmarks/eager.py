"""Checked eager calls, beside PyTorch on small tensors and NumPy on large ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import geometric_mean

import numpy as np
from measuring import Row, best_of, compared

import primcheck as pc
from primcheck import ops

Calls = Mapping[str, Callable[[], object]]


def _calls(array: np.ndarray, rows: np.ndarray) -> Calls:
    x, indices = pc.Tensor(array), pc.Tensor(rows)
    return {
        "add": lambda: ops.add(x, x),
        "matmul": lambda: ops.matmul(x, x),
        "stack": lambda: ops.stack((x, x)),
        "gather": lambda: ops.gather(x, indices, 0),
        "pad": lambda: ops.pad(x, (1, 1, 1, 1)),
    }


def _rows(what: str, ours: Calls, peer: str, theirs: Calls, repeats: int) -> Iterator[Row]:
    times = {name: best_of(15, ours[name], call, repeats=repeats) for name, call in theirs.items()}
    means = [geometric_mean(column) for column in zip(*times.values(), strict=True)]
    row = compared(f"eager calls on {what}, geometric mean", means[0], peer, means[1])
    yield row._replace(ratio=f"{row.ratio} ({', '.join(f'{name} {a / b:.2f}' for name, (a, b) in times.items())})")


# Each is spelled once for both libraries, where `F` is `ops` or `torch`, or else once for each.
SMALL_CALLS: Sequence[str | tuple[str, str]] = (
    "x + y", "x * 2.0", "x / y", "-x", "x > y", "x @ y", "F.add(x, y)", "F.matmul(x, y)", "F.maximum(x, y)",
    "x.exp()", "x.sqrt()", "x.abs()", "x.tanh()", "F.sigmoid(x)", "F.relu(x)", "x.clamp(0.0, 1.0)",
    "x.softmax(-1)", ("F.gelu(x)", "F.nn.functional.gelu(x)"), "F.where(mask, x, y)", "x.masked_fill(mask, 0.0)",
    "x.sum()", "x.sum(0)", "x.mean(dim=1, keepdim=True)", "x.max()", "x.argmax(1)", "x.cumsum(0)",
    "F.stack((x, y, x))", "F.cat([x, y], 1)", "x.reshape(2, -1)", "x.unsqueeze(0)", "x.permute(1, 0)", "x.flatten()",
    "x[1:3]", "x.long()", "F.zeros((4, 4))", "F.ones_like(x)",
    ("F.gather(x, rows, 0)", "F.index_select(x, 0, rows)"),
    ("F.pad(x, (1, 1, 1, 1))", "F.nn.functional.pad(x, (1, 1, 1, 1))"),
)  # fmt: skip


def small_calls() -> Iterator[Row]:
    import torch

    torch.set_num_threads(1)
    ones = np.ones((4, 4), np.float32)
    arrays = {"x": ones, "y": 2 * ones, "mask": np.eye(4, dtype=bool), "rows": np.array([2, 0])}
    sides: tuple[dict[str, Callable[[], object]], ...] = ({}, {})
    for side, (library, wrap) in enumerate([(ops, pc.Tensor), (torch, torch.from_numpy)]):
        names = {"F": library} | {name: wrap(array) for name, array in arrays.items()}
        for call in SMALL_CALLS:
            spellings = (call, call) if isinstance(call, str) else call
            sides[side][spellings[0]] = eval(f"lambda: {spellings[side]}", names)
    yield from _rows("4 x 4 tensors", sides[0], "PyTorch", sides[1], 500)


def large_calls() -> Iterator[Row]:
    """Reshape is left out: it makes a view, and so takes the same time at any size."""
    x, rows = np.ones((1024, 1024), np.float32), np.arange(1024)[::-1].copy()
    theirs = {
        "add": lambda: np.add(x, x),
        "matmul": lambda: np.matmul(x, x),
        "stack": lambda: np.stack((x, x)),
        "gather": lambda: np.take(x, rows, 0),
        "pad": lambda: np.pad(x, 1),
    }
    yield from _rows("1024 x 1024 tensors", _calls(x, rows), "NumPy", theirs, 5)
