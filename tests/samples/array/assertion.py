import numpy as np

from primcheck.primitives.array.assertion import Assert

SAMPLES = [(Assert("ValueError"), np.array(True)), (Assert("ValueError"), np.array([True]))]
