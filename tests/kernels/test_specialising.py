"""A specialised kernel stands in for the plain one on repeated eager calls, so the two must agree."""

import numpy as np
import samples

from primcheck.kernels import run_kernel
from primcheck.kernels.registry import body_operands, kernel_for
from primcheck.kernels.specialising import data_positions, is_body, run_and_specialise


def specialisable_samples():
    for module in samples.modules_in(samples):
        for primitive, *args in module.SAMPLES:
            if not primitive.is_random and not any(isinstance(arg, list) for arg in args):
                operands = [None if x is None else np.asarray(x) for x in body_operands(primitive, args, {})]
                kernel = kernel_for(primitive, operands)
                if kernel.specialise is not None or is_body(kernel):
                    yield primitive, operands


def test_it_gives_the_plain_result_on_other_data():
    cases = list(specialisable_samples())
    assert len(cases) > 100
    for primitive, operands in cases:
        positions = data_positions(primitive, operands)
        with np.errstate(all="ignore"):
            _, specialised = run_and_specialise(primitive, operands, replay=True)
            others = [x / 2 if i in positions and x.dtype.kind == "f" else x for i, x in enumerate(operands)]
            others = [None if x is None else np.asarray(x) for x in others]
            actual, expected = specialised(*(others[i] for i in positions)), run_kernel(primitive, others)
        pairs = zip(actual, expected, strict=True) if isinstance(expected, tuple) else [(actual, expected)]
        for a, b in pairs:
            np.testing.assert_array_equal(a, b, err_msg=repr(primitive), strict=True)
