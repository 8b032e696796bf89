"""Fourier transforms, windows, and operators that take the length of each sequence."""

from .operands import again, free_size, indices, number, varied
from .registry import move


def _window(b, size):
    return b.node(b.one_of("HannWindow", "HammingWindow", "BlackmanWindow"), b.scalar(size), periodic=b.between(0, 1))


@move(0.8, nestable=True, since=17)
def transform(b):
    parts = b.between(1, 2)
    x, length = varied(b, [free_size(b, 3), free_size(b, 8), parts]), b.scalar(free_size(b, 8)) if b.maybe() else None
    inverse = b.between(0, 1)
    b.node("DFT", x, length, axis=1, inverse=inverse, onesided=b.between(0, 1) if parts == 1 and not inverse else 0)


@move(0.8, nestable=True, since=17)
def spectrogram(b):
    samples = free_size(b, 8)
    frame, step = b.size(b.between(1, number(samples))), b.scalar(b.size(b.between(1, 3)))
    window = b.one_of(None, _window, lambda b, size: b.shaped([size]))
    length = b.scalar(again(b, frame)) if window is None or b.maybe() else None
    signal = varied(b, [free_size(b, 2), samples, 1])
    b.node("STFT", signal, step, window and window(b, frame), length, onesided=b.between(0, 1))


@move(0.4, since=17)
def filter_bank(b):
    if b.maybe():
        _window(b, b.any_size())
    else:
        b.node("MelWeightMatrix", b.scalar(free_size(b)), b.scalar(b.size(b.between(4, 9))), 8000, 0.0, 3000.0)


@move(0.6, nestable=True, since=11)
def by_length(b):
    steps, batch = free_size(b), free_size(b)
    x = varied(b, [steps, batch, 2])
    if b.maybe():
        b.node("ReverseSequence", x, indices(b, [batch], number(steps) + 1))
    else:
        lengths = indices(b, [batch], number(steps) + 1, "int32")
        b.node("GRU", x, b.weight(1, 6, 2), b.weight(1, 6, 2), sequence_lens=lengths, hidden_size=2)
