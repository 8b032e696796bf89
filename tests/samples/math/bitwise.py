from primcheck.primitives.math import bitwise as p
from samples import ints

_BINARY = (p.BitwiseAnd, p.BitwiseOr, p.BitwiseXor, p.LeftShift, p.RightShift)

SAMPLES = [
    *((each(), ints(2, 3, dtype="uint8"), ints(3, dtype="uint8")) for each in _BINARY),
    (p.Invert(), ints(2, 3)),
]
