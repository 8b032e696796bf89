import numpy as np

from primcheck.ops.narrowing import _Shaped
from primcheck.primitives.array.assertion import Assert
from primcheck.tracing.torch.requiring import Requiring

SAMPLES = [(Assert("ValueError"), np.array(True)), (Assert("ValueError"), np.array([True]))]
SAMPLES += [(_Shaped("Dense"), np.ones((2, 3), np.float32), (2, 3))]
SAMPLES += [(Requiring("view", "a <= b", ("a", "b"), "{0} <= {1}", "invalid-value"), np.ones(2, np.float32), (2, 3))]
