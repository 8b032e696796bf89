import numpy as np

from primcheck.abstract import dtypes
from primcheck.primitives.nn.quantization import Dequantize, Quantize, QuantizeDynamically
from primcheck.primitives.nn.quantized_products import IntegerConv, IntegerMatMul, QuantizedConv, QuantizedMatMul
from samples import floats, ints


def scales(*shape):
    return floats(*shape, low=0.1)


def codes(*shape):
    return ints(*shape, dtype="uint8", high=200)


PARAMETERS = scales(), codes()

SAMPLES = [
    (Quantize(), floats(2, 3), *PARAMETERS),
    (Quantize(), floats(), scales(1)),
    (Quantize(0, dtype=dtypes.int4), floats(3, 4), scales(3)),
    (Quantize(-1, block_size=2), floats(4, 5), scales(4, 3), codes(4, 3)),
    (Quantize(None, dtype=dtypes.float8_e4m3fn), floats(3), scales()),
    (Dequantize(), codes(2, 3, 4), scales(3), codes(3)),
    (Dequantize(0, block_size=4, dtype=dtypes.float16), codes(7, 3), scales(2, 3)),
    (QuantizeDynamically(), floats(2, 3)),
    (QuantizeDynamically(), np.zeros((), "float32")),
    (IntegerMatMul(), codes(2, 3), codes(3, 4), codes(2), codes(4)),
    (IntegerMatMul(), codes(5, 2, 3), codes(5, 3, 4), codes(5, 2, 1), codes(5, 1, 4)),
    (IntegerMatMul(), codes(3), codes(3)),
    (QuantizedMatMul(), codes(5, 2, 3), *PARAMETERS, codes(3, 4), scales(4), codes(4), *PARAMETERS),
    (QuantizedMatMul(), codes(2, 3), scales(2), codes(2), codes(3), *PARAMETERS, *PARAMETERS),
    (IntegerConv(group=2, pads=(1, 1)), codes(3, 4, 7), codes(6, 2, 3), codes(), codes(6)),
    (
        QuantizedConv(),
        codes(2, 4, 6, 7),
        *PARAMETERS,
        codes(5, 4, 3, 3),
        scales(5),
        codes(5),
        *PARAMETERS,
        ints(5, dtype="int32"),
    ),
]
