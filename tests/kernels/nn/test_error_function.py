import math

import numpy as np
import pytest

from primcheck.kernels.nn.error_function import erf, erfc, normal_cdf

POINTS = np.concatenate([np.linspace(-12, 12, 70_000), np.geomspace(1e-30, 1, 500)])


def exact(function, x):
    return np.array([function(each) for each in x.tolist()])


@pytest.mark.parametrize(("dtype", "error"), [("float32", 1e-6), ("float64", 1e-15)])
def test_erf_has_a_small_relative_error(dtype, error):
    x = POINTS.astype(dtype)
    assert erf(x).dtype == dtype
    np.testing.assert_allclose(erf(x), exact(math.erf, x), rtol=error)


def test_erfc_is_accurate_far_into_the_tail():
    x = np.linspace(-6, 26, 20_000)
    np.testing.assert_allclose(erfc(x), exact(math.erfc, x), rtol=3e-15)


def test_the_normal_distribution_keeps_its_lower_tail_in_float32():
    x = np.linspace(-4.6, 6, 20_000, dtype="float32")
    expected = exact(lambda each: math.erfc(-each / math.sqrt(2)) / 2, x)
    np.testing.assert_allclose(normal_cdf(x), expected, rtol=1e-3)
    np.testing.assert_allclose(normal_cdf(x), expected, rtol=0, atol=4e-7)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_erf_of_special_values(dtype):
    result = erf(np.array([np.inf, -np.inf, np.nan, 1e30, -0.0], dtype))
    np.testing.assert_array_equal(result, [1, -1, np.nan, 1, 0])
    assert np.signbit(result[-1])


def test_erf_can_overwrite_its_input():
    x = POINTS.astype("float32").reshape(2, -1)
    expected = erf(x)
    erf(x, x)
    np.testing.assert_array_equal(x, expected)
