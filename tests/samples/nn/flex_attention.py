from primcheck.primitives.nn.flex_attention import ChangedScores, HeadScores, WeightedValues
from samples import floats

SAMPLES = [
    (HeadScores(), floats(3, 4, 5, 8, dtype="float16"), floats(3, 2, 7, 8, dtype="float16")),
    (ChangedScores(), floats(3, 4, 5, 7), floats(3, 4, 5, 7)),
    (WeightedValues(), floats(3, 4, 5, 7), floats(3, 2, 7, 8), floats(3, 2, 7, 6)),
]
