from primcheck.primitives import fusion
from primcheck.primitives.activation import Gelu, Relu
from primcheck.primitives.convolution import Conv
from primcheck.primitives.creation import Range
from primcheck.primitives.elementwise import Add, Clip
from primcheck.primitives.linalg import Gemm, MatMul
from samples import floats, ints
from samples.quantization import PARAMETERS, codes

SAMPLES = [
    (fusion.BiasThen(Gelu()), floats(2, 3), floats(3)),
    (fusion.Requantized(Add()), *PARAMETERS, codes(2, 3), *PARAMETERS, codes(3), PARAMETERS[0], None),
    (fusion.AddResidual(), floats(2, 3), floats(2, 3)),
    (fusion.Activated(Gemm(), Clip(), (0.0, 1.0)), floats(2, 4), floats(2, 3), floats(3, 4), None),
    (fusion.ChannelsLast(Conv(), count=2), floats(2, 7, 4), floats(5, 3, 4)),
    (fusion.ScaledMatMul(MatMul(), 0.5, (True, False)), floats(2, 5, 3), floats(5, 3, 4)),
    (fusion.MatMulThen(Relu()), floats(2, 3), floats(3, 4)),
    (fusion.WithConstants(Range(), (1,)), ints(), ints(low=5, high=9)),
    (fusion.OfRank(Relu(), 1), floats(3)),
]
