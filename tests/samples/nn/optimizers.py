from primcheck.primitives.nn.optimizers import Adagrad, Adam, Momentum
from samples import floats, ints

RATE_AND_STEP = floats(low=0), ints(low=1)
TWO = floats(2, 3, low=0), floats(4, low=0)

SAMPLES = [
    (Momentum(alpha=0.9, beta=0.5, nesterov=True), *RATE_AND_STEP, *TWO * 3),
    (Adagrad(weight_decay=0.1), *RATE_AND_STEP, floats(2, 3), floats(3), floats(1, low=0)),
    (Adam(), *RATE_AND_STEP, *TWO * 4),
]
