import numpy as np

from primcheck.primitives.array.slicing import Slice
from samples import floats, ints

END = np.iinfo(np.int64).max

SAMPLES = [
    (Slice(), floats(4, 6), (1, -4), (3, END)),
    (Slice(), ints(4, 6), (-9,), (9,), (-1,), (4,)),
    (Slice(), ints(4, 6), (-1,), (-END,), (0,), (-1,)),
    (Slice(), ints(4), (-9,), (-END,), None, (-2,)),
    (Slice(clamps_start=True), ints(4), (-9,), (-END,), None, (-2,)),
    (Slice(), floats(7), (5,), (2,)),
    (Slice(), floats(7), (1,), (END,), None, (END,)),
    (Slice(), np.arange(200), (150,), (3,), None, (-1,)),
    (Slice(), np.arange(300)[None], (3,), (-2,), (1,), (2,)),
]
