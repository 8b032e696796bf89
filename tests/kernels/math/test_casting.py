import numpy as np
import pytest

import primcheck as pc
from primcheck.abstract import dtypes
from primcheck.kernels.math.casting import cast


def through(values, dtype, **options):
    return cast(cast(np.array(values, "float32"), dtype, **options), pc.float32)


def test_an_8_bit_float_saturates_unless_told_not_to():
    assert through([1e6, -np.inf], dtypes.float8_e4m3fn).tolist() == [448, -448]
    assert np.isnan(through([1e6], dtypes.float8_e4m3fn, saturate=False)).all()


@pytest.mark.parametrize(("mode", "expected"), [("up", [4, 8, 8]), ("down", [4, 4, 4]), ("nearest", [4, 4, 8])])
def test_a_bare_exponent_is_rounded_as_asked(mode, expected):
    assert through([4, 5, 6], dtypes.float8_e8m0fnu, round_mode=mode).tolist() == expected


def test_strings_keep_long_integers_exact():
    numbers = np.array([2**62 + 1, -3])
    assert cast(cast(numbers, pc.string), pc.int64).tolist() == numbers.tolist()
    assert cast(np.array(["1e2", "-INF"], object), pc.float32).tolist() == [100, -np.inf]


@pytest.mark.parametrize("text", ["hello", "NaN", "9" * 30])
def test_a_string_that_is_no_integer_is_refused(text):
    with pytest.raises(pc.CheckError, match="invalid-value"):
        cast(np.array([text], object), pc.int64)


def test_every_dtype_converts_to_every_other():
    kinds = dtypes.all_dtypes()
    for source in kinds:
        one = cast(np.ones(2, "uint8"), source)
        for target in kinds:
            if source.kind != "complex" or target is not pc.string:
                assert cast(cast(one, target), pc.float32).tolist() == [1, 1], (source, target)
