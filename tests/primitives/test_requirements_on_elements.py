"""The shared test: no rule drops a requirement on the elements of an operand.

Each operand of each sample is refilled with hostile values. If the call is then refused, the rules must not accept
it without a word, however much or little they know of those values.
"""

import math

import numpy as np
import pytest
import samples

from primcheck.abstract import (
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Extent,
    Ratio,
    Span,
    evaluate,
    on_inputs_only,
    symbol,
    unknown_dtype,
)
from primcheck.checks import CheckAndConvert, CheckError
from primcheck.kernels import run_kernel
from primcheck.kernels.registry import GENERIC
from primcheck.primitives.core.literals import LITERALS, literal_array, literal_dtype
from primcheck.primitives.core.primitive import Rules
from primcheck.primitives.core.signature import bind, operand_name, parameter_of

HOSTILE = {
    "b": [False, True],
    "i": [-100, -2, -1, 0, 1, 100],
    "u": [0, 1, 200],
    "f": [-3.0, 0.0, 1.0, 100.0, math.nan, math.inf, -math.inf],
    "O": ["", "word"],
}
LARGEST_RESULT = 100_000  # a larger one is not made
SIZES = {"n": 7}

CASES = [
    pytest.param(sample, id=f"{module.__name__.rpartition('.')[2]}-{index}-{sample[0].name}")
    for module in samples.modules_in(samples)
    for index, sample in enumerate(module.SAMPLES)
]


def arrays_for(primitive, args):
    bound = bind(primitive.name, primitive.signature, args)
    for index, arg in enumerate(bound):
        if arg is None or (
            isinstance(arg, list) and parameter_of(primitive.signature, index).kind is not AbstractTensor
        ):
            yield arg
        elif isinstance(arg, LITERALS):
            yield literal_array(arg, literal_dtype(primitive.signature, bound, index))
        else:
            yield np.asarray(arg)


def abstract(operand):
    if isinstance(operand, list):
        items = tuple(AbstractTensor(item.shape, item.dtype) for item in operand)
        return AbstractSequence(items[0].dtype if items else unknown_dtype, len(items), items)
    return None if operand is None else AbstractTensor.of(operand)


def refills(x):
    """x with a hostile value everywhere, in its first element alone, and in its last."""
    for value in HOSTILE.get(x.dtype.kind, ()):
        for place in (slice(None), 0, -1) if x.size > 1 else (0,):
            filled = x.copy()
            filled.flat[place] = value
            yield filled


def views(x):
    """What inference may know of an array: each element, as a number or from the size `n`, or only bounds."""
    exact = AbstractTensor.of(x)
    yield exact
    offset = symbol("n") - SIZES["n"]
    if x.dtype.kind in "iu":
        low, high = int(x.min()), int(x.max())
        yield from (exact.within(Span(low, high, attained)) for attained in (True, False))
        yield exact.within(Span(low + offset, high + offset, True))
        if exact.elements:
            yield exact.holding(item + offset for item in exact.elements)
    elif x.dtype.kind == "f" and x.dtype.itemsize >= 4 and np.isfinite(x).all():
        low, high = (Ratio(end, 1) for end in (math.floor(x.min()), math.ceil(x.max())))
        yield exact.between(Extent(low, high))
        if exact.elements and (x == x.round()).all():
            yield exact.holding(Ratio(int(item) + offset, 1) for item in exact.elements)


class Call:
    """A sample, of which one operand is replaced."""

    def __init__(self, primitive, arrays, index):
        self.primitive, self.arrays, self.index = primitive, arrays, index
        self.parameter = parameter_of(primitive.signature, index)
        self.abstracts = [abstract(x) for x in arrays]

    def with_operand(self, operands, new):
        return [*operands[: self.index], new, *operands[self.index + 1 :]]

    def infer(self, view):
        signature = self.primitive.signature
        operands = [
            AbstractOptional(x, True) if x and parameter_of(signature, index).kind is AbstractOptional else x
            for index, x in enumerate(self.with_operand(self.abstracts, view))
        ]
        named = [(operand_name(signature, index), x) for index, x in enumerate(operands)]
        check = CheckAndConvert(subject=self.primitive.name, operands=named)
        return check, Rules(check).infer(self.primitive, operands)

    def run(self, x):
        with np.errstate(all="ignore"):
            return run_kernel(self.primitive, self.with_operand(self.arrays, x), GENERIC)

    def is_refused(self, x):
        check, result = self.infer(AbstractTensor.of(x))
        if check.failed and not self.parameter.bounded:
            return True
        shapes = [getattr(each, "shape", None) for each in (result if isinstance(result, tuple) else (result,))]
        if any(shape is not None and math.prod(shape.static or ()) > LARGEST_RESULT for shape in shapes):
            return False
        try:
            self.run(x)
        except CheckError:
            return True
        assert not check.failed, f"`{self.parameter.name}` = {x} is a false alarm: {check.diagnostics[0].message}"
        return False

    def is_noticed(self, view):
        check, _ = self.infer(view)
        if check.failed or check.undecided or any(self.index in skip.operands for skip in check.skipped):
            return True
        stated = [*check.assumptions, *check.limits, *(each.cond for each in check.requirements)]
        return not all(on_inputs_only(cond) and evaluate(cond, SIZES) for cond in stated)


def calls(primitive, *args):
    arrays = list(arrays_for(primitive, args))
    for index, x in enumerate(arrays):
        if isinstance(x, np.ndarray) and x.size:
            yield Call(primitive, arrays, index), x


@pytest.mark.parametrize("sample", CASES)
def test_what_is_refused_is_an_error_a_condition_or_on_record(sample):
    for call, x in calls(*sample):
        refused = [filled for filled in refills(x) if call.is_refused(filled)]
        if refused:
            check, _ = call.infer(AbstractTensor(x.shape, x.dtype))
            needs = [skip.needs for skip in check.skipped if call.index in skip.operands]
            assert needs, f"nothing is on record for `{call.parameter.name}`, though {refused[0]} is refused"
        for filled in refused:
            for view in views(filled):
                known = view.elements or view.spans or view.extent
                assert call.is_noticed(view), f"`{call.parameter.name}` = {filled} passes when known as {known}"


@pytest.mark.parametrize("sample", CASES)
def test_what_is_on_record_says_what_is_needed(sample):
    for call, x in calls(*sample):
        check, _ = call.infer(AbstractTensor(x.shape, x.dtype))
        assert not [skip.needs for skip in check.skipped if skip.needs.startswith("valid values")]


@pytest.mark.parametrize(
    "sample", [case for case in CASES if any(each.shape_only for each in case.values[0][0].signature)]
)
def test_an_operand_that_gives_only_its_shape_is_not_read(sample):
    for call, x in calls(*sample):
        if call.parameter.shape_only and not call.primitive.is_random:
            for filled in refills(x):
                np.testing.assert_array_equal(call.run(filled), call.run(x))
