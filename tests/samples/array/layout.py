from primcheck.primitives.array import layout as p
from samples import floats, ints

SAMPLES = [
    (p.Identity(), ints(2, 3)),
    (p.Reshape(), floats(2, 3, 4), (6, -1)),
    (p.Reshape(), ints(4, 50), (2, 2, 50)),
    (p.Reshape(), floats(0, 3), (3, 0)),
    (p.Reshape(zero_copies=True), ints(2, 3, 4), (0, -1, 2)),
    (p.Reshape(), floats(1, 1), ints(0)),
    (p.Flatten(), floats(2, 3, 4)),
    (p.Flatten(0), ints(2, 3)),
    (p.Flatten(-1), ints(70, 2, 3)),
    (p.Flatten(2), floats(2, 3)),
    (p.Squeeze(), floats(1, 3, 1)),
    (p.Squeeze(), ints(1, 3, 1), (-1,)),
    (p.Unsqueeze(), ints(2, 3), (3, 0)),
    (p.Unsqueeze(), floats(), (-1,)),
    (p.Transpose(), ints(2, 3, 4)),
    (p.Transpose((1, 2, 0)), ints(70, 3, 2)),
    (p.Expand(), ints(3, 1), (2, 1, 4)),
    (p.Expand(), ints(70, 2), (3, 1, 1)),
    (p.Expand(), floats(2, 1), (0,)),
    (p.Tile(), ints(2, 3), (30, 2)),
    (p.Tile(), floats(2, 3), (0, 1)),
    (p.ShapeOf(), floats(2, 3, 4)),
    (p.ShapeOf(-2, 7), floats(2, 3, 4)),
    (p.SizeOf(), floats(2, 3)),
]
