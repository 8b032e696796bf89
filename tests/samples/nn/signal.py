from primcheck.primitives.nn.signal import DFT, STFT, CosineWindow, MelWeightMatrix
from samples import floats

SAMPLES = [
    (DFT(), floats(3, 6, 2)),
    (DFT(onesided=True), floats(3, 6, 1), 9, 0),
    (DFT(onesided=True, inverse=True), floats(3, 6, 2)),
    (STFT(), floats(3, 16, 1), 3, floats(6)),
    (STFT(onesided=False), floats(3, 16, 2), 2, None, 4),
    (STFT(), floats(3, 16), 2, floats(4), 4),
    (CosineWindow((0.5, -0.5)), 6),
    (CosineWindow((0.42, -0.5, 0.08), periodic=False), 1),
    (MelWeightMatrix(), 4, 32, 8000, 20.0, 4000.0),
]
