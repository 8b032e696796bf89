from primcheck.primitives.math import trigonometry as p
from samples import floats

_WITHIN_ONE = (p.Sin, p.Cos, p.Tan, p.Asin, p.ACos, p.Atan, p.Sinh, p.Cosh, p.Asinh, p.Atanh)

SAMPLES = [
    *((each(), floats(2, 3, low=-1, high=1)) for each in _WITHIN_ONE),
    (p.Acosh(), floats(4, low=1)),
    (p.Atan2(), floats(2, 3), floats(3)),
]
