import numpy as np
import pytest

from primcheck.primitives.math.random import Bernoulli, Dropout, Multinomial, Random

COUNT = 20_000


def test_draws_follow_their_distributions():
    normal = np.asarray(Random("normal", (3.0, 2.0), seed=1)((COUNT,)))
    uniform = np.asarray(Random("uniform", (3.0, 5.0), seed=1)((COUNT,)))
    assert (normal.mean(), normal.std()) == pytest.approx((3, 2), abs=0.05)
    assert (uniform.min(), uniform.mean(), uniform.max()) == pytest.approx((3, 4, 5), abs=0.02)
    assert np.asarray(Bernoulli(seed=1)(np.full(COUNT, 0.2))).mean() == pytest.approx(0.2, abs=0.01)


def test_multinomial_never_draws_an_impossible_class():
    drawn = np.asarray(Multinomial(COUNT, seed=1)(np.array([[-np.inf, 0, np.log(3), -np.inf]])))
    counts = np.bincount(drawn[0], minlength=4)
    assert counts[0] == counts[3] == 0
    assert counts[2] / COUNT == pytest.approx(0.75, abs=0.01)


def test_only_a_seed_repeats_the_draws():
    for seed in (None, 7, 0.25):
        draw = Random("normal", seed=seed)
        assert np.array_equal(draw((9,)), draw((9,))) == (seed is not None)


def test_dropout_scales_what_it_keeps():
    y, mask = map(np.asarray, Dropout(seed=1)(np.ones(COUNT), np.array(0.75), np.array(True)))
    np.testing.assert_array_equal(y, 4 * mask)
    assert mask.mean() == pytest.approx(0.25, abs=0.01)
