"""Methods, functions and layers against the types that MindSpore 2.10 gave on the CPU, or its refusal."""

from pathlib import Path

import numpy as np
import pytest

import primcheck as pc

RECORDED = [line.split("  ->  ") for line in Path(__file__).with_name("recorded.txt").read_text().splitlines()]
FLOATS = {"s": (), "v": (3,), "x": (2, 3), "y": (2, 3), "p": (2, 3), "w": (3, 4), "z": (2, 3, 4), "seq": (2, 5, 4)}
FLOATS |= {"img": (1, 2, 4, 4), "vol": (1, 2, 3, 4, 4)}
ARRAYS = {name: np.full(shape, 0.5, np.float32) for name, shape in FLOATS.items()} | {
    "h": np.ones((2, 3), np.float16),
    "i": np.ones((2, 3), np.int32),
    "m": np.eye(2, 3, dtype=bool),
    "idx": np.array([1, 0], np.int64),
    "labels": np.array([0, 1], np.int32),
    "picks": np.eye(2, dtype=np.int64),
}


def flattened(result):
    return [x for each in result for x in flattened(each)] if isinstance(result, tuple | list) else [result]


def evaluate(ms, code):
    names = {"ms": ms, "mnp": ms.numpy, "np": np, "Tensor": ms.Tensor, "mint": ms.mint, "nn": ms.nn, "ops": ms.ops}
    names |= {name: ms.Tensor(array) for name, array in ARRAYS.items()}
    statements, _, last = code.rpartition("; ")
    exec(statements, names)
    return flattened(eval(last, names))


@pytest.mark.parametrize(("code", "expected"), RECORDED, ids=[code for code, _ in RECORDED])
def test_a_call_agrees_with_mindspore(ms, code, expected):
    if expected == "refused":
        with pytest.raises((pc.CheckError, TypeError, AttributeError)):
            evaluate(ms, code)
    else:
        assert [f"{x.dtype}{list(x.shape)}".replace(" ", "") for x in evaluate(ms, code)] == expected.split()
