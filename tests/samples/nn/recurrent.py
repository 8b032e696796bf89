from primcheck.primitives.nn.recurrent import Recurrent, ReverseSequence
from samples import floats, ints

_STATE = floats(2, 3, 4)

SAMPLES = [
    (Recurrent("rnn"), floats(5, 3, 6), floats(1, 4, 6), floats(1, 4, 4)),
    (
        Recurrent("gru", 4, "reverse", batch_first=True),
        *(floats(3, 5, 6), floats(1, 12, 6), floats(1, 12, 4), floats(1, 24), None, floats(3, 1, 4)),
    ),
    (
        Recurrent("lstm", 4, "bidirectional", clip=1.0),
        *(floats(5, 3, 6), floats(2, 16, 6), floats(2, 16, 4), floats(2, 32), ints(3), _STATE, _STATE, floats(2, 12)),
    ),
    (ReverseSequence(), floats(5, 3, 2), ints(3)),
    (ReverseSequence(1, 0), ints(3, 6), ints(3)),
]
