import numpy as np

from primcheck import ops

SAMPLES = [
    (ops.SetSize(), np.array([[0, 0], [0, 2], [2, 1]]), np.array([4, 4, 1], "int32"), np.array([3, 4])),
    (ops.SetSize(False, 9), np.array([[1, 0, 1], [0, 1, 1]]), np.array([4, 5], "uint8"), np.array([2, 5, 2])),
    (ops.SetSize(), np.array([[0], [3]]), np.array([7, 8]), np.array([4])),
]
