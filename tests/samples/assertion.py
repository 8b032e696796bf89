import numpy as np

from primcheck.primitives.assertion import Assert

SAMPLES = [(Assert("ValueError"), np.array(True)), (Assert("ValueError"), np.array([True]))]
