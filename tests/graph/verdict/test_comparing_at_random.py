"""`diff` and `expect` on small random graphs, against NumPy at every size in a box."""

import itertools
import os
import random
from typing import NamedTuple

import numpy as np
import pytest
from onnx_text import graph_of

import primcheck as pc

SEEDS = int(os.environ.get("PRIMCHECK_PAIRS", "40"))
LARGEST = 5
CONSTANTS = """<int64[2] pairs = {-1, 2}, int64[2] row = {1, -1}, int64[2] kept = {0, -1}, int64[2] thirds = {3, -1},
    int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[1] three = {3}, int64[1] last = {1000000000000},
    int64[2] twice = {2, 1}, int64[4] pads = {0, 1, 0, 0}, float[2] scales = {1, 1.3}>"""


def resized(t, _):
    return np.zeros((len(t), int(np.float32(t.shape[1]) * np.float32(1.3))))


STEPS = {
    "Relu(T)": lambda t, y: t,
    "Transpose(T)": lambda t, y: t.T,
    "Reshape(T, pairs)": lambda t, y: t.reshape(-1, 2),
    "Reshape(T, row)": lambda t, y: t.reshape(1, -1),
    "Reshape(T, kept)": lambda t, y: t.reshape(len(t), -1),
    "Reshape(T, thirds)": lambda t, y: t.reshape(3, -1),
    "Slice(T, zero, three, zero)": lambda t, y: t[:3],
    "Slice(T, zero, last, one, two)": lambda t, y: t[:, ::2],
    "Gather(T, two)": lambda t, y: t[[2]],
    "Tile(T, twice)": lambda t, y: np.tile(t, (2, 1)),
    "Pad(T, pads)": lambda t, y: np.pad(t, ((0, 0), (1, 0))),
    "ReduceSum(T, one)": lambda t, y: t.sum(1, keepdims=True),
    "Concat<axis = 0>(T, y)": lambda t, y: np.concatenate([t, y]),
    "Add(T, y)": lambda t, y: t + y,
    "MatMul(T, y)": lambda t, y: t @ y,
    'Resize(T, "", scales)': resized,
}


class Model(NamedTuple):
    dims: tuple[str, ...]  # two for each of the inputs x and y
    steps: tuple[str, ...]

    @property
    def sizes(self):
        return sorted({char for dim in self.dims for char in dim if char.isalpha()})

    def graph(self):
        a, b, c, d = (dim if dim.isalnum() else f'"{dim}"' for dim in self.dims)
        names = ["x", *(f"t{index}" for index in range(len(self.steps)))]
        nodes = (f"{names[i + 1]} = {step.replace('(T', f'({names[i]}')}" for i, step in enumerate(self.steps))
        body = f"{' '.join(nodes)} z = Identity({names[-1]})"
        return graph_of(f"g (float[{a}, {b}] x, float[{c}, {d}] y) => (float[] z) {CONSTANTS} {{ {body} }}")

    def shapes_at(self, sizes):
        return tuple(eval(dim, {}, dict(sizes)) for dim in self.dims)

    def declares(self, shapes):
        choices = itertools.product(
            {size // 2 for size in shapes} | {*shapes, *(n - 1 for n in shapes if n)}, repeat=len(self.sizes)
        )
        return any(self.shapes_at(dict(zip(self.sizes, each, strict=True))) == shapes for each in choices)

    def run(self, shapes):
        """The output's shape, or None if a step fails."""
        t, y = np.zeros(shapes[:2]), np.zeros(shapes[2:])
        try:
            for step in self.steps:
                t = STEPS[step](t, y)
        except (ValueError, IndexError):
            return None
        return t.shape


def random_dim(chance, names):
    name = chance.choice(names)
    return chance.choice([name] * 9 + ["2", "3", f"2*{name}", f"{name}+1"])


def random_pair(seed):
    chance = random.Random(seed)
    steps = chance.choices(list(STEPS), k=chance.randint(1, 3))
    old = Model(tuple(random_dim(chance, "abc") for _ in range(4)), tuple(steps))
    dims = [dim.translate(str.maketrans("abc", "cad")) for dim in old.dims]
    for _ in range(chance.randint(1, 2)):
        position = chance.randrange(len(steps))
        match chance.randrange(5):
            case 0 | 1:
                dims[chance.randrange(4)] = random_dim(chance, "acde")
            case 2:
                steps.insert(position, chance.choice(list(STEPS)))
            case 3:
                steps[position:position] = chance.choice([["Reshape(T, kept)"], ["Transpose(T)"] * 2])
            case 4:
                steps[position] = chance.choice(list(STEPS))
    pair = old, Model(tuple(dims), tuple(steps))
    return pair if chance.random() < 0.7 else pair[::-1]


def box(model, least):
    return [
        dict(zip(model.sizes, each, strict=True))
        for each in itertools.product(range(least, LARGEST + 1), repeat=len(model.sizes))
    ]


def differ_at(old, new, sizes):
    shapes = old.shapes_at(sizes)
    return old.run(shapes) is not None and (new.run(shapes) != old.run(shapes) or not new.declares(shapes))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_comparison_agrees_with_running_both_at_every_size(seed):
    old, new = random_pair(seed)
    least = seed % 2
    differ = any(differ_at(old, new, sizes) for sizes in box(old, least))
    works = any(old.run(old.shapes_at(sizes)) is not None for sizes in box(old, least))

    bounded = pc.diff(old.graph(), new.graph(), dims=dict.fromkeys(old.sizes, (least, LARGEST)))
    if works:
        assert bounded.verdict == ("incompatible" if differ else "compatible"), (old, new, str(bounded))
    else:
        assert not bounded.can_replace

    unbounded = pc.diff(old.graph(), new.graph())
    assert not (unbounded.can_replace and any(differ_at(old, new, sizes) for sizes in box(old, 1))), (old, new)
    for found in (bounded, unbounded):
        if found.counterexample is not None:
            assert differ_at(old, new, found.counterexample), (old, new, str(found))
        else:
            assert not found.errors or found.new.verdict == "invalid"


@pytest.mark.parametrize("seed", range(SEEDS))
def test_an_expectation_agrees_with_running_at_every_size(seed):
    model, chance = random_pair(seed)[0], random.Random(seed)
    runs = [
        (sizes, shape) for sizes in box(model, seed % 2) if (shape := model.run(model.shapes_at(sizes))) is not None
    ]
    if not runs:
        return
    sizes, shape = chance.choice(runs)
    dims = [
        chance.choice([dim for dim in (*model.dims, str(size), "?") if dim == "?" or eval(dim, {}, sizes) == size])
        for size in shape
    ]

    def is_met(sizes, shape):
        return all(dim == "?" or eval(dim, {}, dict(sizes)) == size for dim, size in zip(dims, shape, strict=True))

    ranges = dict.fromkeys(model.sizes, (seed % 2, LARGEST))
    (found,) = pc.check(model.graph(), dims=ranges, expect={"z": f"[{','.join(dims)}]"}).contract.expected
    assert found.status == ("holds" if all(itertools.starmap(is_met, runs)) else "violated"), (model, dims)
    if found.counterexample:
        assert not is_met(found.counterexample, model.run(model.shapes_at(found.counterexample)))
