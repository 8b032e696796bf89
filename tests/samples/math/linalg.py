from primcheck import ops
from primcheck.primitives.math.linalg import Gemm, MatMul
from samples import floats, ints

SAMPLES = [
    (MatMul(), floats(2, 3), floats(3, 4)),
    (MatMul(), floats(5, 2, 3), floats(3, 4)),
    (MatMul(), floats(5, 1, 2, 3, dtype="float16"), floats(6, 3, 4, dtype="float16")),
    (MatMul(), ints(3), ints(3)),
    (MatMul(True, True), floats(3), floats(2, 4, 3)),
    (MatMul(True, True), floats(5, 3, 2), floats(3)),
    (Gemm(), floats(2, 3), floats(3, 4), floats(4)),
    (Gemm(True, True, 0.5, 2.0), floats(3, 2), floats(4, 3), floats(2, 1)),
    (Gemm(alpha=2.0), ints(2, 3), ints(3, 4)),
    (Gemm(batched=True), floats(5, 2, 3), floats(3, 4), floats()),
    (ops.MatMul(transpose_b=True), floats(2, 3), floats(4, 3)),
    (ops.BatchMatMul(transpose_a=True), floats(5, 3, 2), floats(5, 3, 4)),
    (ops.Dense(), floats(5, 2, 3), floats(4, 3), floats(4)),
    (ops.Dense(), floats(3), floats(3)),
    (ops.BiasAdd(), floats(2, 3, 4), floats(3)),
    (ops.BiasAdd("NHWC"), ints(2, 4, 3), ints(3)),
]
