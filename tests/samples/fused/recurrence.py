from primcheck.primitives.fused.recurrence import SharedHeadsLinearAttention
from primcheck.primitives.nn.linear_attention import LinearAttention
from samples import floats

SAMPLES = [
    (
        SharedHeadsLinearAttention(LinearAttention(4, 4, update_rule="linear"), 2),
        *(floats(3, 5, 12), floats(3, 5, 6), floats(3, 5, 28)),
    ),
]
