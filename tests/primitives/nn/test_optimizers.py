import numpy as np
import pytest

import primcheck as pc
from primcheck.primitives.nn.optimizers import Adagrad


def test_parameters_of_integers_are_refused_by_the_rule():
    with pytest.raises(pc.CheckError) as refusal:
        Adagrad()(np.array(0.1, "float32"), np.array(1), *[np.ones(2, "int32")] * 3)
    assert {each.code for each in refusal.value.diagnostics} == {"unsupported-dtype"}
