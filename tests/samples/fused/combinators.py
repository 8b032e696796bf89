from primcheck.primitives.array.creation import Range
from primcheck.primitives.fused import combinators
from primcheck.primitives.math.elementwise import Add, Clip
from primcheck.primitives.math.linalg import Gemm, MatMul
from primcheck.primitives.math.reduction import Softmax
from primcheck.primitives.nn.activation import Gelu, Relu
from primcheck.primitives.nn.convolution import Conv
from primcheck.primitives.nn.pooling import GlobalPool
from samples import floats, ints
from samples.nn.quantization import PARAMETERS, codes

SAMPLES = [
    (combinators.BiasThen(Gelu()), floats(2, 3), floats(3)),
    (combinators.Requantized(Add()), *PARAMETERS, codes(2, 3), *PARAMETERS, codes(3), PARAMETERS[0], None),
    (combinators.RequantizedSoftmax(Softmax()), *PARAMETERS, codes(2, 3), *PARAMETERS),
    (combinators.RequantizedMean(GlobalPool("mean")), *PARAMETERS, codes(2, 3, 4), *PARAMETERS),
    (combinators.FirstElement(), floats(2, 3)),
    (combinators.AddResidual(), floats(2, 3), floats(2, 3)),
    (combinators.Activated(Gemm(), Clip(), (0.0, 1.0)), floats(2, 4), floats(2, 3), floats(3, 4), None),
    (combinators.ChannelsLast(Conv(), count=2), floats(2, 7, 4), floats(5, 3, 4)),
    (combinators.ScaledMatMul(MatMul(), 0.5, (True, False)), floats(2, 5, 3), floats(5, 3, 4)),
    (combinators.MatMulThen(Relu()), floats(2, 3), floats(3, 4)),
    (combinators.WithConstants(Range(), (1,)), ints(), ints(low=5, high=9)),
    (combinators.OfRank(Relu(), 1), floats(3)),
]
