"""Square roots in dims and proofs, against plain evaluation."""

import itertools
import pickle
from math import isqrt

import formulas
import numpy as np
import pytest
from hypothesis import given

from primcheck.abstract import evaluate, parse_condition, parse_dim
from primcheck.abstract.symbolic.dims import range_of
from primcheck.abstract.symbolic.evaluation import Grid
from primcheck.abstract.symbolic.roots import floor_sqrt
from primcheck.checks import Facts

POINTS = [{"a": a, "b": b} for a, b in itertools.product((0, 1, 2, 3, 4, 8, 9, 24), repeat=2)]


@given(formulas.dims("ab", 4))
def test_a_root_keeps_its_value_when_built_printed_read_and_bounded(text):
    root = floor_sqrt(parse_dim(text))
    low, high = range_of(root)
    for sizes in POINTS:
        value = isqrt(max(formulas.truth(text, sizes), 0))
        assert evaluate(root, sizes) == eval(str(root), dict(sizes)) == value
        assert low <= value <= high
    assert all(evaluate(parse_dim(str(root)), sizes) == evaluate(root, sizes) for sizes in POINTS)
    assert pickle.loads(pickle.dumps(root)) == root


@pytest.mark.parametrize("dtype", [np.int64, object])
@pytest.mark.parametrize("numbers", [[0, 3, 4, 99], [2**60 - 1, 2**60]])
def test_roots_on_a_grid_are_exact(numbers, dtype):
    roots = Grid(lambda _: np.array(numbers, dtype))(parse_dim("int(a ** 0.5)"))
    assert roots.tolist() == list(map(isqrt, numbers))


@pytest.mark.parametrize(
    ("text", "simplest"),
    [("floor(sqrt(a * b))", "int((a * b) ** 0.5)"), ("int((4 * a * a) ** 0.5)", "2 * a"), ("int(17 ** 0.5)", "4")],
)
def test_the_simplest_form_of_a_root(text, simplest):
    assert str(parse_dim(text)) == simplest


@pytest.mark.parametrize("text", ["a ** 0.5 % 1 == 0", "(a * b) ** 0.5 % 1 != 0"])
def test_being_a_square_is_printed_as_it_is_read(text):
    cond = parse_condition(text)
    assert str(cond) == text
    assert all(evaluate(cond, sizes) == eval(text, dict(sizes)) for sizes in POINTS)


@pytest.mark.parametrize(
    ("fact", "claim", "outcome"),
    [
        ("a >= 1", "int(a ** 0.5) >= 1", True),
        ("a >= 0", "int(a ** 0.5) ** 2 <= a", True),
        ("a >= 0", "(int(a ** 0.5) + 1) ** 2 > a", True),
        ("a >= 0", "int(a ** 0.5) < a", None),
        ("a >= 0", "a ** 0.5 % 1 == 0", None),
        ("5 <= a <= 8", "a ** 0.5 % 1 == 0", False),
    ],
)
def test_what_follows_of_a_root(fact, claim, outcome):
    assert Facts().given(parse_condition(fact)).decide(parse_condition(claim)) is outcome
