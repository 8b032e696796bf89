from primcheck.primitives.math.contraction import Det, Einsum, GroupedMatMul
from samples import floats, ints

SAMPLES = [
    (Einsum("bij,bjk->bik"), floats(5, 2, 3), floats(5, 3, 4)),
    (Einsum("...ij, ...jk"), floats(5, 1, 2, 3), floats(6, 3, 4)),
    (Einsum("ij,jk"), floats(40, 1), floats(30, 50)),
    (Einsum("a...a->...a"), ints(3, 2, 3)),
    (Einsum("bA"), floats(2, 3, dtype="float16")),
    (Einsum("i,i,->"), ints(3, dtype="int8"), ints(3, dtype="int8"), ints(dtype="int8")),
    (Det(), floats(3, 3)),
    (Det(), floats(4, 2, 2, dtype="float16")),
    (GroupedMatMul(), floats(4, 3), floats(6, 3, 7), ints(4, 2), floats(6, 7)),
    (GroupedMatMul(True), floats(4, 3), floats(6, 7, 3), ints(4, 2)),
]
