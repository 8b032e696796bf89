from primcheck import ops
from primcheck.ops import activation as public
from primcheck.primitives.nn import activation as p
from samples import floats, ints

_UNARY = [
    p.Relu(), p.Sigmoid(), p.HardSwish(), p.Softplus(), p.Softsign(), p.Mish(), p.Erf(), p.Erfc(), p.LeakyRelu(0.1),
    p.ThresholdedRelu(), p.Elu(0.5), p.Celu(2.0), p.Swish(1.7), p.Selu(), p.HardSigmoid(), p.Shrink(0.5, 0.2), p.Gelu(),
]  # fmt: skip
_PUBLIC = [
    ops.ReLU(), ops.ReLU6(), ops.Elu(), ops.SeLU(), ops.GeLU(), ops.Sigmoid(), ops.SiLU(), ops.HSigmoid(), ops.HSwish(),
    ops.Mish(), ops.Softplus(), ops.Softsign(), ops.Erf(), ops.Erfc(), public._LeakyReLU(0.2), public._CeLU(),
]  # fmt: skip

SAMPLES = [
    *[(op, x) for op in _UNARY for x in (floats(2, 3, dtype="float16"), floats(dtype="float64"), floats())],
    *[(op, floats(4)) for op in _PUBLIC],
    (p.Relu(), ints(3, low=-2, dtype="int8")),
    (p.Shrink(1, 1), ints(3, low=-4, dtype="int32")),
    (p.PRelu(), floats(2, 3, 4), floats(3, 1)),
    (ops.PReLU(), floats(2, 3, 4), floats(3)),
    (ops.PReLU(), floats(), floats(1)),
    (p.Gated(p.Swish()), floats(2, 3), floats(2, 3)),
    (p.Gated(p.Gelu("tanh")), floats(3, dtype="float16"), floats(3, dtype="float16")),
]
