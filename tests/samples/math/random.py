import numpy as np

from primcheck.abstract import dtypes
from primcheck.primitives.math.random import Bernoulli, Dropout, Multinomial, Random
from samples import floats

SAMPLES = [
    (Random("normal"), (2, 3)),
    (Random("uniform", (2.0, 3.0), seed=0.5), None, floats(2, 3, dtype="float16")),
    (Random("uniform", dtype=dtypes.float64), ()),
    (Bernoulli(), floats(2, 3, low=0, high=1)),
    (Bernoulli(dtypes.bool_, seed=3.0), floats(low=0, high=1)),
    (Multinomial(4), floats(2, 3)),
    (Dropout(bool_mask=False), floats(2, 3)),
    (Dropout(seed=1), floats(2, 3, dtype="float16"), np.float32(0.3), np.True_),
]
