import numpy as np

from primcheck import ops
from primcheck.primitives.math import casting, logic
from primcheck.primitives.math import elementwise as p
from samples import bools, floats, ints

_POSITIVE = floats(2, 3, low=0.5)
_UNARY = (p.Abs, p.Neg, p.Sign, p.Floor, p.Ceil, p.Round, p.Trunc, p.Exp, p.Expm1, p.Tanh, logic.IsNan, logic.IsFinite)
_ARITHMETIC = (p.Add, p.Sub, p.Mul, p.Div, p.FloorDiv, p.FloorMod, p.Mod, p.Maximum, p.Minimum, ops.RealDiv)
_COMPARISONS = (logic.Equal, logic.NotEqual, logic.Less, logic.LessEqual, logic.Greater, logic.GreaterEqual)

SAMPLES = [
    *((each(), floats(2, 3)) for each in (*_UNARY, logic.IsInf, ops.Square, ops.Round)),
    *((each(), ints(4, low=-3)) for each in (p.Abs, p.Neg, p.Sign, p.Round, p.Trunc)),
    *((each(), _POSITIVE) for each in (p.Reciprocal, p.Sqrt, p.Log, p.Log1p, ops.Rsqrt)),
    *((each(), floats(2, 1, 3), floats(4, 1)) for each in (*_ARITHMETIC, *_COMPARISONS, ops.SquaredDifference)),
    *((each(), ints(2, 3, low=-9), ints(3, low=1)) for each in (*_ARITHMETIC, *_COMPARISONS)),
    *((each(), ints(200, low=-9), ints(low=2)) for each in _ARITHMETIC),
    *((each(), bools(2, 3), bools(3)) for each in (logic.LogicalAnd, logic.LogicalOr, logic.LogicalXor)),
    *((each(), floats(2, 3), floats(3), floats(2, 1)) for each in (p.Sum, p.Mean, p.Greatest, p.Least)),
    (logic.LogicalNot(), bools(3)),
    (logic.IsInf(negative=False), np.array([1, np.inf, -np.inf], "float32")),
    (p.Pow(), _POSITIVE, floats(3)),
    (p.Pow(), floats(2, 3), 2),
    (p.Pow(), floats(3, dtype="float16"), np.full((1, 1), 3, "float32")),
    (p.Pow(), floats(2, 3), np.array([3])),
    (p.Pow(), ints(3, low=1), ints(3, low=-1, dtype="int32")),
    (logic.Where(), bools(2, 1), ints(3), ints()),
    (p.Clip(), floats(2, 3), -1, 1),
    (p.Clip(), ints(4), None, 2),
    (p.Clip(finite=True), floats(4), None, None),
    (p.ClipBetween(0.0, 1.0), floats(2, 3)),
    (casting.Convert("int32"), floats(2, 3)),
    (casting.Convert("float16"), ints(3)),
    (casting.Convert("float8_e4m3fn"), floats(3, low=-900, high=900)),
    (casting.Convert("string"), ints(3)),
    (casting.Convert("int32"), np.array(["1", "-20"], object)),
    (casting.ConvertLike(), np.array(["1.5", "2e3"], object), floats(4)),
    (casting.ConvertLike(), ints(2, 3), floats(4)),
    (ops.AddN(), floats(2, 3), floats(2, 3)),
    (ops.Cast(), floats(2, 3), np.int8),
    (ops.MaskedFill(), floats(2, 3), bools(3), 0.5),
    (ops.Round(), floats(2, 3), 1),
    (ops.Select(), bools(3), floats(2, 3), 0.5),
    (ops.Xlogy(), floats(3), _POSITIVE),
]
