from primcheck.primitives.nn.linear_attention import CausalConvWithState, LinearAttention
from samples import floats

SAMPLES = [
    (LinearAttention(4, 2, update_rule="linear"), floats(3, 5, 16), floats(3, 5, 8), floats(3, 5, 12)),
    (
        LinearAttention(2, 2, 4, every_state=True),
        *(floats(3, 5, 12), floats(3, 5, 12), floats(3, 5, 28), floats(3, 4, 6, 7), floats(3, 5, 24), floats(3, 5, 1)),
    ),
    (CausalConvWithState(), floats(2, 3, 5), floats(3, 1, 4)),
    (CausalConvWithState(2, "silu"), floats(2, 3, 5), floats(3, 1, 4), floats(3), floats(2, 3, 6)),
]
