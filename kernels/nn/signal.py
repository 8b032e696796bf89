"""Kernels for Fourier transforms and their windows."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...checks import make_error
from ...primitives.nn.signal import DFT, STFT, CosineWindow, MelWeightMatrix
from ..registry import kernel
from .windows import widened


def _numbers(parts: np.ndarray) -> np.ndarray:
    wide = widened(parts)
    return wide[..., 0] if parts.shape[-1] == 1 else wide[..., 0] + 1j * wide[..., 1]


def _parts(numbers: np.ndarray, like: np.ndarray) -> np.ndarray:
    parts = np.stack([numbers.real, numbers.imag], axis=-1) if np.iscomplexobj(numbers) else numbers[..., None]
    return parts.astype(like.dtype)


@kernel(DFT)
def dft(op: DFT, x: np.ndarray, length: np.ndarray | None, axis: np.ndarray | None) -> np.ndarray:
    if op.onesided:
        transform = np.fft.irfft if op.inverse else np.fft.rfft
    else:
        transform = np.fft.ifft if op.inverse else np.fft.fft
    index = (-2 if axis is None else axis.item()) % x.ndim
    return _parts(transform(_numbers(x), None if length is None else length.item(), index), x)


@kernel(STFT)
def stft(
    op: STFT, signal: np.ndarray, frame_step: np.ndarray, window: np.ndarray | None, frame_length: np.ndarray | None
) -> np.ndarray:
    samples = _numbers(signal[..., None] if signal.ndim == 2 else signal)
    size = frame_length.item() if frame_length is not None else samples.shape[1] if window is None else len(window)
    frames = sliding_window_view(samples, size, axis=1)[:, :: frame_step.item()]
    if window is not None:
        frames = frames * widened(window)
    spectra = np.fft.rfft(frames) if op.onesided and not np.iscomplexobj(frames) else np.fft.fft(frames)
    return _parts(spectra[..., : size // 2 + 1] if op.onesided else spectra, signal)


@kernel(CosineWindow)
def cosine_window(op: CosineWindow, size: np.ndarray) -> np.ndarray:
    count = size.item()
    angles = 2 * np.pi * np.arange(count) / max(count if op.periodic else count - 1, 1)
    return np.asarray(np.cos(np.outer(angles, range(len(op.terms)))) @ op.terms).astype(op.dtype.numpy)


@kernel(MelWeightMatrix)
def mel_weight_matrix(op: MelWeightMatrix, *operands: np.ndarray) -> np.ndarray:
    bands, dft_length, sample_rate, lower, upper = (each.item() for each in operands)
    is_ordered = 0 <= lower <= upper < np.inf and sample_rate > 0
    if not is_ordered or (dft_length + 1) * upper // sample_rate > dft_length // 2:
        message = (
            f"MelWeightMatrix needs edges in order from 0 to half of {sample_rate} Hz, but got {lower} and {upper}"
        )
        raise make_error("invalid-value", message)
    # The mel scale is the logarithm of this ratio, so even steps on it are a geometric series.
    ratios = np.geomspace(1 + lower / 700, 1 + upper / 700, bands + 2, endpoint=False)
    edges = (dft_length + 1) * 700 * (ratios - 1) // sample_rate
    left, peak, right = edges[:-2], edges[1:-1], edges[2:]
    bins = np.arange(dft_length // 2 + 1)[:, None]
    slopes = np.where(bins < peak, np.maximum(peak - left, 1), np.maximum(right - peak, 1))
    return np.asarray(np.maximum(1 - np.abs(bins - peak) / slopes, 0)).astype(op.dtype.numpy)
