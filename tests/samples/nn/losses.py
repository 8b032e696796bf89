import numpy as np

from primcheck import ops
from primcheck.primitives.nn.losses import CrossEntropy, CTCLoss, MultiMarginLoss, NegativeLogLikelihood, PointwiseLoss
from samples import floats, ints

_SHARES = floats(2, 3, low=0, high=1)

SAMPLES = [
    (NegativeLogLikelihood(), floats(3, 6), ints(3)),
    (NegativeLogLikelihood("none", -1, 0.1), floats(3, 6, 4), ints(3, 4, low=-1), floats(6)),
    (MultiMarginLoss(), floats(3, 6), ints(3)),
    (MultiMarginLoss(2, 0.5, "none"), floats(3, 6), ints(3), floats(6)),
    (CTCLoss(), floats(5, 2, 4), np.array([[1, 1, 3], [2, -1, -1]]), np.array([5, 3]), np.array([3, 1])),
    (CrossEntropy("sum"), floats(3, 6, 4), ints(3, 4), floats(6)),
    *[(PointwiseLoss(how, "none"), _SHARES, _SHARES, floats(3)) for how in ("cross", "squared")],
    (ops.BCEWithLogitsLoss("none"), floats(2, 3), _SHARES, floats(3), floats(2, 1)),
    (ops.BinaryCrossEntropy(), _SHARES, _SHARES),
    (ops.SigmoidCrossEntropyWithLogits(), floats(2, 3), _SHARES),
    (ops.KLDivLoss("batchmean"), floats(2, 3), _SHARES),
    (ops.SmoothL1Loss(0.5, "sum"), floats(2, 3), _SHARES),
    (ops.NLLLoss("none"), floats(3, 6), ints(3), floats(6)),
    (ops.SoftmaxCrossEntropyWithLogits(), floats(2, 3), _SHARES),
    (ops.SparseSoftmaxCrossEntropyWithLogits(), floats(3, 6), ints(3)),
    (ops.SparseSoftmaxCrossEntropyWithLogits(is_grad=True), floats(3, 6), ints(3)),
]
