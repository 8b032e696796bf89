from primcheck.primitives.array.scattering import OneHot, Overwrite, Positions, ScatterElements, ScatterND, Triangle
from samples import floats, ints

SAMPLES = [
    (ScatterElements(1), floats(3, 5), ints(2, 1, low=-5), floats(2, 1)),
    (ScatterElements(reduction="add"), ints(5, 2), ints(7, 2), ints(7, 2)),
    (ScatterElements(reduction="mean"), floats(5), ints(7), floats(7)),
    (ScatterND(), floats(5, 3), ints(1, 1), floats(1, 3)),
    (ScatterND(reduction="max"), ints(5, 6, 3), ints(4, 2), ints(4, 3)),
    (Positions(), floats(2, 3)),
    (Overwrite(), floats(2, 3), floats(3)),
    (Overwrite(), ints(3, 4), ints(2, 1), ints(2, 3)),
    (Overwrite(drops_ones=True), floats(2, 3), floats(1, 2, 1)),
    (OneHot(), ints(2, 3, low=-4), 4, floats(2)),
    (OneHot(0, wraps=False), ints(3, low=-2), 6, ints(2)),
    (Triangle(), floats(3, 4)),
    (Triangle(upper=False), ints(2, 3, 4), -1),
]
