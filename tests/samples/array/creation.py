import numpy as np

import primcheck as pc
from primcheck.primitives.array.creation import EyeLike, Full, Range
from samples import floats, ints

SAMPLES = [
    (Full(), (2, 3), floats(1)),
    (Full(), (20, 30), ints()),
    (Full(), (2, 0), ints(1)),
    (Range(), 2, 11, 4),
    (Range(), 500, -3, -2),
    (Range(), 5, 2, 1),
    (Range(), np.float32(0.5), np.float32(3), np.float32(0.7)),
    (EyeLike(), floats(3, 4)),
    (EyeLike(pc.int32, -1), floats(3, 2)),
]
