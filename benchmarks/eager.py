"""Checked eager calls, beside PyTorch on small tensors and NumPy on large ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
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
        "reshape": lambda: ops.reshape(x, (2, -1)),
        "pad": lambda: ops.pad(x, (1, 1, 1, 1)),
    }


def _rows(what: str, ours: Calls, peer: str, theirs: Calls, repeats: int) -> Iterator[Row]:
    times = {name: best_of(15, ours[name], call, repeats=repeats) for name, call in theirs.items()}
    means = [geometric_mean(column) for column in zip(*times.values(), strict=True)]
    row = compared(f"eager calls on {what}, geometric mean", means[0], peer, means[1])
    yield row._replace(ratio=f"{row.ratio} ({', '.join(f'{name} {a / b:.2f}' for name, (a, b) in times.items())})")


def small_calls() -> Iterator[Row]:
    import torch

    torch.set_num_threads(1)
    array, rows = np.ones((4, 4), np.float32), np.array([2, 0])
    x, indices = torch.from_numpy(array), torch.from_numpy(rows)
    theirs = {
        "add": lambda: torch.add(x, x),
        "matmul": lambda: torch.matmul(x, x),
        "stack": lambda: torch.stack((x, x)),
        "gather": lambda: torch.index_select(x, 0, indices),
        "reshape": lambda: torch.reshape(x, (2, -1)),
        "pad": lambda: torch.nn.functional.pad(x, (1, 1, 1, 1)),
    }
    yield from _rows("4 x 4 tensors", _calls(array, rows), "PyTorch", theirs, 2000)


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
