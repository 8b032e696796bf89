"""erf and erfc, which NumPy lacks."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

# erf(x) = tanh(x * P(x^2) / Q(x^2)), within a relative 6e-7 before rounding: a minimax fit on [0, 4], weighted so that
# 1 - erf(x) keeps three digits up to 3.3. NumPy's tanh is vectorised and shapes the flat tails, so low degrees suffice.
_P = (0.04530564589860564, 2.48370932578148, 23.537499539074787, 93.57807757294864)
_Q = (13.307454509697202, 82.93136225364466)  # after a leading 1
_FLAT_FROM = 10.0

# (x + 4) * exp(x^2) * erfc(x) as a polynomial in (x - 4) / (x + 4), within 4e-17: a Chebyshev fit on [0, 28].
_SCALED_ERFC = (
    -3.227131784144005e-09, -1.490396715699329e-08, 1.0296397494415425e-08, 1.2738540695049036e-07,
    -8.667466799943592e-08, -8.522279909356253e-07, 1.4314173217233973e-06, 4.699262077965546e-06,
    -1.88636825726794e-05, -3.637368094617784e-06, 0.00017681347792436317, -0.0004550520850287462,
    -0.0002809589581115879, 0.006112055557500744, -0.026370053333114825, 0.07638151491851647,
    -0.17401093724020053, 0.3308515878775732, -0.540853831313232, 0.7732087022652453,
    -0.976548729080882, 1.095995661000491,
)  # fmt: skip
_UNDERFLOW_FROM = 28.0
# erf(x) / x as a polynomial in x^2, which is complete in float64 up to x = 1.
_TAYLOR = tuple(2 / math.sqrt(math.pi) * (-1) ** n / (math.factorial(n) * (2 * n + 1)) for n in reversed(range(19)))

_BLOCK = 1 << 15  # elements; the temporaries of a block stay in the cache
# Constants are arrays, since NumPy converts a Python number anew in each call.
_ONE, _MINUS_TWO = np.array(1, np.float32), np.array(-2, np.float32)


def _polynomial(coefficients: Sequence[float | np.ndarray], x: np.ndarray) -> np.ndarray:
    """Horner's rule in place, from the highest power down."""
    value: np.ndarray = x * coefficients[0]
    for coefficient in coefficients[1:-1]:
        value += coefficient
        value *= x
    value += coefficients[-1]
    return value


def erf(x: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Of a float32 or float64 array, to a few units in the last place. For float32, `out` may take the result."""
    if x.dtype == np.float64:
        near_zero = np.clip(x, -1, 1)
        series = near_zero * _polynomial(_TAYLOR, near_zero * near_zero)
        return np.asarray(np.where(np.abs(x) < 1, series, np.copysign(1 - erfc(np.abs(x)), x)))
    return _through_argument(x, 1, lambda block: np.tanh(block, out=block), out)


def normal_cdf(x: np.ndarray) -> np.ndarray:
    """`(1 + erf(x / sqrt(2))) / 2`, without the cancellation for negative `x`."""
    if x.dtype == np.float64:
        return np.asarray(erfc(x * -math.sqrt(0.5)) / 2)

    def logistic(block: np.ndarray) -> None:  # (1 + tanh(y)) / 2 is 1 / (1 + exp(-2y))
        block *= _MINUS_TWO
        np.exp(block, block)
        block += _ONE
        np.reciprocal(block, block)

    return _through_argument(x, math.sqrt(0.5), logistic)


@cache
def _fit_for(factor: float) -> tuple[list[np.ndarray], ...]:
    """The limits of the argument, P and Q, with the factor folded in."""
    limits = [-_FLAT_FROM / factor, _FLAT_FROM / factor]
    numerator = [c * factor ** (3 - 2 * index) for index, c in enumerate(_P)]
    denominator = [_Q[0] / factor**2, _Q[1] / factor**4]
    return tuple([np.array(c, np.float32) for c in numbers] for numbers in (limits, numerator, denominator))


def _through_argument(
    x: np.ndarray, factor: float, finish: Callable[[np.ndarray], object], out: np.ndarray | None = None
) -> np.ndarray:
    """Compute `atanh(erf(factor * x))` for float32, and let `finish` change each block of that in place."""
    (low, high), p, q = _fit_for(factor)
    flat = x.reshape(-1)
    result = np.empty_like(flat) if out is None else out.reshape(-1)
    for start in range(0, flat.size, _BLOCK):
        block = flat[start : start + _BLOCK].clip(low, high, out=result[start : start + _BLOCK])
        square = block * block
        block *= _polynomial(p, square)
        denominator = square + q[0]
        denominator *= square
        denominator += q[1]
        block /= denominator
        finish(block)
    return result.reshape(x.shape)


def erfc(x: np.ndarray) -> np.ndarray:
    """Of a float64 array, with a small relative error far into the tail."""
    size = np.minimum(np.abs(x), _UNDERFLOW_FROM)
    # The square of a float32 is exact in float64; rounding all of x^2 would cost the tail three digits.
    head = size.astype(np.float32).astype(np.float64)
    gaussian = np.exp(-head * head) * np.exp((head - size) * (head + size))
    tail = gaussian * _polynomial(_SCALED_ERFC, (size - 4) / (size + 4)) / (size + 4)
    return np.asarray(np.where(x < 0, 2 - tail, tail))
