"""Whether an inferred value, or one that primcheck computed, agrees with the runtime's."""

import functools
import math
from fractions import Fraction

import numpy as np

from primcheck.abstract import (
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Expr,
    Ratio,
    Symbol,
    evaluate,
    on_inputs_only,
    symbols_of,
    unknown_dtype,
)

TOLERANCE = 2e-3  # for floats, both relative and absolute


class Sizes:
    """The sizes of one run. A size that the data decides is learned where it first stands alone."""

    def __init__(self, sizes):
        self.known = dict(sizes)

    def of(self, dim):
        if isinstance(dim, int):
            return dim
        return evaluate(dim, self.known) if all(each.name in self.known for each in symbols_of(dim)) else None

    def agrees(self, dim, actual):
        if isinstance(dim, Expr) and isinstance(dim.atom, Symbol):
            self.known.setdefault(dim.atom.name, actual)
        return dim is None or self.of(dim) in (None, actual)

    def disagreement(self, inferred, actual):
        """The aspect in which `inferred` is untrue of `actual`, if there is one."""
        if isinstance(inferred, AbstractOptional):
            if inferred.present not in (None, actual is not None):
                return "presence"
            return None if actual is None else self.disagreement(inferred.content, actual)
        if isinstance(inferred, AbstractSequence):
            return self._in_sequence(inferred, actual)
        if not isinstance(actual, np.ndarray):
            return None if inferred.dtype is unknown_dtype else "kind"
        if inferred.dtype is not unknown_dtype and inferred.dtype.numpy != actual.dtype:
            return "dtype"
        if not self._shape_agrees(None if inferred.rank is None else inferred.shape, actual):
            return "shape"
        if not all(map(self._element_agrees, inferred.elements or (), actual.ravel().tolist())):
            return "element"
        if inferred.extent is not None and actual.size and not self._extent_agrees(inferred.extent, actual):
            return "bounds"
        spans = inferred.spans or ()
        parts = [actual] if len(spans) < 2 else np.moveaxis(actual, -1, 0)
        return None if not actual.size or all(map(self._span_agrees, spans, parts)) else "bounds"

    def _shape_agrees(self, dims, array):
        return dims is None or (len(dims) == array.ndim and all(map(self.agrees, dims, array.shape)))

    def _in_sequence(self, inferred, actual):
        if not isinstance(actual, list) or not self.agrees(inferred.length, len(actual)):
            return "length"
        if not all(self._shape_agrees(inferred.common, item) for item in actual):
            return "shape"
        items = inferred.items or [AbstractTensor(None, inferred.dtype)] * len(actual)
        return next(filter(None, map(self.disagreement, items, actual)), None)

    def _element_agrees(self, element, actual):
        if isinstance(element, float):
            return math.isclose(element, actual, rel_tol=1e-5, abs_tol=1e-4)
        if not isinstance(element, Ratio):
            return self.agrees(element, actual)
        if (ideal := self._ideal(element)) is None:
            return True
        if not math.isfinite(ideal) or not math.isfinite(actual):
            return False
        floor_agrees = element.may_fall_short or math.floor(ideal) == math.floor(actual)
        ceil_agrees = element.may_exceed or math.ceil(ideal) == math.ceil(actual)
        is_near = abs(ideal - Fraction(float(actual))) * self.of(element.denominator) < 1
        return ideal == actual if element.exact else is_near and floor_agrees and ceil_agrees

    def _extent_agrees(self, extent, array):
        low, high = self._ideal(extent.low), self._ideal(extent.high)
        if low is None or high is None:
            return True
        least, most = float(array.min()), float(array.max())
        if extent.attained:
            return self._element_agrees(extent.low, least) and self._element_agrees(extent.high, most)
        # A bound that has been rounded is known only to lie between the same whole numbers as its ideal value.
        low = low if extent.low.exact else math.floor(low)
        high = high if extent.high.exact else math.ceil(high)
        return low <= least <= most <= high

    def _ideal(self, ratio):
        """None if the ratio makes no claim at these sizes."""
        top, bottom = self.of(ratio.numerator), self.of(ratio.denominator)
        if top is None or bottom is None or not self.of(ratio.provided):
            return None
        return Fraction(top, bottom) if bottom > 0 else math.nan

    def _span_agrees(self, span, array):
        low, high, numbers = self.of(span.low), self.of(span.high), array.astype(np.int64).ravel()
        if low is None or high is None:
            return True
        if span.step is not None and (np.diff(numbers) != span.step).any():
            return False
        least, most = numbers.min(), numbers.max()
        if span.row_step is not None:
            rows = np.atleast_1d(array).astype(np.int64)
            if (np.diff(rows) != span.row_step).any() or (rows.min(-1) != low).any() or (rows.max(-1) != high).any():
                return False
        return (low, high) == (least, most) if span.attained else low <= least <= most <= high


@functools.lru_cache(256)
def _compiled(condition):
    assert on_inputs_only(condition), f"{condition} is not stated on the input sizes"
    return compile(str(condition), "condition", "eval")


def holds(condition, sizes):
    """Evaluates the text that a user is given."""
    return eval(_compiled(condition), {"__builtins__": {"min": min, "max": max, "int": int}}, sizes)


def is_met(condition, feeds, sizes):
    """Whether the input of an element condition is in its range."""
    x = feeds[condition.input]
    return not x.size or evaluate(condition.min, sizes) <= int(x.min()) <= int(x.max()) <= evaluate(
        condition.max, sizes
    )


def all_hold(conditions, sizes):
    return all(holds(condition, sizes) for condition in conditions)


def same(ours, theirs, *, tolerance=0.0):
    if isinstance(theirs, list):
        return len(ours) == len(theirs) and all(
            same(a, b, tolerance=tolerance) for a, b in zip(ours, theirs, strict=True)
        )
    ours = np.asarray(ours)
    if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
        return False
    if theirs.dtype.kind != "f" or not tolerance:
        return bool((ours == theirs).all()) and (theirs.dtype.kind != "f" or bool(np.isfinite(theirs).all()))
    return np.allclose(ours, theirs, tolerance, tolerance, equal_nan=True)
