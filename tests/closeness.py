"""`assert_allclose` with `strict=True`, which NumPy 1 lacks."""

import numpy as np


def assert_close(actual, expected, *tolerances, **options):
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), options.get("err_msg")
    np.testing.assert_allclose(actual, expected, *tolerances, **options)
