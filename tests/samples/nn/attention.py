from primcheck.primitives.nn.attention import Attention, RotaryEmbedding, TensorScatter
from samples import bools, floats, ints

_QUERY, _KEY, _VALUE = floats(3, 4, 5, 8), floats(3, 2, 7, 8), floats(3, 2, 7, 6)

SAMPLES = [
    (Attention(), _QUERY, _KEY, _VALUE, bools(3, 1, 5, 7)),
    (Attention(causal=True, scores="masked"), _QUERY, _KEY, _VALUE, None, floats(3, 2, 9, 8), floats(3, 2, 9, 6)),
    (Attention(short_mask=True, left_window=1), _QUERY, _KEY, _VALUE, floats(5, 6), None, None, ints(3)),
    (Attention(4, 2, softcap=2.0), floats(3, 5, 32), floats(3, 7, 16), floats(3, 7, 12)),
    (RotaryEmbedding(), _QUERY, floats(3, 5, 4), floats(3, 5, 4)),
    (RotaryEmbedding(odd_width=True), floats(3, 2, 5, 7), floats(3, 5, 3), floats(3, 5, 3)),
    (RotaryEmbedding(2, 4, interleaved=True), floats(3, 5, 12), floats(9, 2), floats(9, 2), ints(3, 5)),
    (TensorScatter(), floats(3, 2, 9, 4), floats(3, 2, 5, 4), ints(3)),
    (TensorScatter(1, circular=True), ints(3, 4), ints(3, 2), ints(3, high=20)),
    (TensorScatter(-1), floats(3, 4), floats(3, 2)),
]
