import numpy as np
import pytest

from primcheck import Primitive, ops
from primcheck.primitives.core.instances import exact_key

DISTINCT = [0, 1, 0.0, -0.0, 1.0, True, np.int32(1), np.float32(1), "1", None, (), np.ones(1), np.ones(1, int)]


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: (x,), lambda x: (2, [x])])
def test_values_that_compare_equal_have_keys_of_their_own(wrap):
    keys = [exact_key(wrap(value)) for value in DISTINCT]
    assert len(set(keys)) == len(DISTINCT)
    assert keys == [exact_key(wrap(value)) for value in DISTINCT]


def test_a_shared_primitive_cannot_be_changed():
    primitives = [value for value in vars(ops).values() if isinstance(value, Primitive)]
    assert len(primitives) > 30
    for primitive in primitives:
        with pytest.raises(AttributeError):
            primitive.note = 1


def test_a_family_can_be_imported_without_its_folder():
    from primcheck.primitives import activation, layout

    assert (activation.__name__, layout.__name__.rpartition(".")[0]) == (
        "primcheck.primitives.nn.activation",
        "primcheck.primitives.array",
    )
    with pytest.raises(ImportError):
        from primcheck.primitives import nothing  # noqa: F401
