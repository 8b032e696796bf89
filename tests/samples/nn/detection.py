from primcheck.primitives.nn.detection import MaxRoiPool, NonMaxSuppression, RoiAlign
from samples import floats, ints

SAMPLES = [
    (NonMaxSuppression(), floats(2, 7, 4), floats(2, 3, 7), 5, 0.3, 0.0),
    (NonMaxSuppression(centered=True), floats(1, 7, 4), floats(1, 3, 7)),
    (RoiAlign(output_size=(2, 3)), floats(2, 3, 6, 7), floats(5, 4, low=0, high=6), ints(5, high=2)),
    (RoiAlign(reduction="max", sampling_ratio=2), floats(2, 3, 6, 7), floats(5, 4), ints(5, high=2)),
    (MaxRoiPool(output_size=(2, 2), spatial_scale=3.0), floats(2, 3, 6, 7), floats(4, 5, low=0)),
]
