from primcheck.primitives.array.joining import Concat, Split, Stack
from samples import floats, ints

SAMPLES = [
    (Concat(1), floats(2, 3), floats(2, 4), floats(2, 0)),
    (Concat(-1), ints(70, 3, 1), ints(70, 3, 1, low=-4)),
    (Concat(0), ints(3), ints(2)),
    (Stack(0), floats(2, 3)),
    (Stack(-1), ints(2, 3), ints(2, 3, high=9)),
    (Stack(1), floats(4), floats(4), floats(4)),
    (Split(1, 2), floats(3, 4)),
    (Split(0, 3, remainder="last"), ints(7, 2)),
    (Split(-1, 2), floats(2, 5), (1, 4)),
]
