import primcheck as pc
from primcheck.primitives.array import sequences as p
from samples import floats, ints

RAGGED = [floats(2, 3), floats(4, 3), floats(0, 3)]

SAMPLES = [
    (p.SequenceOf(), *RAGGED),
    (p.SequenceOf(pc.int32),),
    (p.SequenceLength(), RAGGED),
    (p.SequenceAt(), RAGGED, -2),
    (p.SequenceInsert(), RAGGED, floats(5, 3)),
    (p.SequenceInsert(), RAGGED, floats(5), -1),
    (p.SequenceErase(), RAGGED),
    (p.SequenceErase(), RAGGED, 1),
    (p.SplitToSequence(1), ints(2, 3)),
    (p.SplitToSequence(-1, keepdims=False), floats(2, 3)),
    (p.SplitToSequence(), floats(7, 2), 3),
    (p.SplitToSequence(), floats(7, 2), (2, 0, 5)),
    (p.JoinSequence(), RAGGED),
    (p.JoinSequence(-1, new_axis=True), [ints(2, 3), ints(2, 3)]),
    (p.MakeOptional(), floats(2)),
    (p.IsPresent(), floats(2)),
    (p.IsPresent(),),
    (p.Unwrap(), floats(2)),
    (p.IsOptionalPresent(), floats(2)),
    (p.UnwrapOptional(), floats(2)),
]
