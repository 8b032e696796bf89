"""The shared test: every primitive's rules are held against its kernel on its samples."""

import numpy as np
import pytest
import samples

import primcheck.ops
import primcheck.primitives
from primcheck.kernels.registry import kernels_of
from primcheck.primitives import Primitive
from primcheck.testing import check_rules

CASES = [
    pytest.param(sample, id=f"{module.__name__.rpartition('.')[2]}-{index}-{sample[0].name}")
    for module in samples.modules_in(samples)
    for index, sample in enumerate(module.SAMPLES)
]


@pytest.mark.parametrize("sample", CASES)
def test_rules_agree_with_the_kernel(sample):
    check_rules(*sample)


def test_every_primitive_with_a_kernel_has_a_sample():
    classes = {
        value
        for module in (*samples.modules_in(primcheck.primitives), *samples.modules_in(primcheck.ops))
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Primitive)
    }
    assert len(classes) > 400
    sampled = {base for case in CASES for base in type(case.values[0][0]).__mro__}
    assert sorted(each.__qualname__ for each in classes - sampled if kernels_of(each) and each.signature) == []


def test_a_lone_float_keeps_its_dtype():
    """NumPy 1 promotes an array of rank 0 as it does a Python number."""
    widened, called = [], 0
    for primitive, *arguments in (case.values[0] for case in CASES):
        lone = [np.asarray(x.flat[0]) if getattr(x, "dtype", None) == "float32" and x.size else x for x in arguments]
        try:
            primitive(*lone)
            called += 1
        except primcheck.CheckError as error:
            if "the kernel of" in str(error):
                widened.append(primitive.name)
    assert widened == []
    assert called > 300
