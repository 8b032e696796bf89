"""Fourier transforms. The primitives hold the parts of a complex number on a last axis."""

from __future__ import annotations

from functools import partial
from typing import Any

from .... import ops
from ....abstract import DType, dtypes
from ....checks import make_error
from ....eager.rearranging import axis_in
from ....ops.narrowing import no_rule, of_rank, of_shape
from ....primitives.nn.signal import DFT, STFT
from ..demands import is_empty
from ..kinds import default_float
from ..promotion import PARTS, accepted, cast, inexact, number_of
from ..requiring import require
from ..strides import Layout
from ..table import stands_for
from .padding import pad

_WHOLES = {part: whole for whole, part in PARTS.items()}
_REAL = frozenset(_WHOLES)


def _parts(x: Any) -> Any:
    if x.dtype not in PARTS:
        return x.expand_dims(-1)
    return ops.stack([cast(x, PARTS[x.dtype]), cast(x * -1j, PARTS[x.dtype])], -1)


def _joined(parts: Any) -> Any:
    whole = cast(parts, _WHOLES.get(parts.dtype))
    return whole[..., 0] + whole[..., 1] * 1j


def _signal(name: str, input: Any, takes_complex: bool) -> Any:
    if input.dtype in (dtypes.float16, dtypes.bfloat16) or is_empty(input):
        raise no_rule(f"`{name}` of {input.abstract}, which only some devices take")
    return accepted(name, cast(input, inexact(input.dtype)), _REAL | frozenset(PARTS) if takes_complex else _REAL)


def transform(name: str, input: Any, n: Any = None, dim: int = -1, norm: str | None = None) -> Any:
    """`name` is fft, ifft, rfft or irfft."""
    if norm not in (None, "backward", "forward", "ortho"):
        raise make_error("invalid-attribute", f"{name} needs `norm` to be backward, forward or ortho, but got {norm!r}")
    x, n = _signal(name, input, name != "rfft"), number_of(n)
    axis, is_inverse = axis_in(dim, x.ndim), name.startswith("i")
    if name == "irfft":
        x = cast(x, _WHOLES.get(x.dtype))
    parts: Any = DFT(inverse=is_inverse, onesided="r" in name)(_parts(x), n, axis)
    if norm in ("forward", "ortho"):
        length = ops.full((), x.shape[axis] if n is None else n, dtype=parts.dtype)
        length = ops.full((), parts.shape[axis], dtype=parts.dtype) if is_inverse else length
        factor = length.sqrt() if norm == "ortho" else length
        parts = parts * factor if is_inverse else parts / factor
    return parts.squeeze(-1) if name == "irfft" else _joined(parts)


def transform_several(name: str, usual: Any, input: Any, s: Any = None, dim: Any = None, norm: Any = None) -> Any:
    """Only the last axis is one-sided."""
    dim, s = ((each,) if isinstance(each, int) else each for each in (usual if dim is None else dim, s))
    axes = [axis_in(each, input.ndim) for each in (range(-len(s or input.shape), 0) if dim is None else dim)]
    if len(set(axes)) < len(axes) or (s is not None and len(s) != len(axes)):
        raise make_error("invalid-attribute", f"{name}n needs distinct axes, and a size for each or for none")
    if not axes or any(type(size) is int and size == -1 for size in s or ()):
        raise no_rule(f"`{name}n` over no axis, or with a size of -1")
    steps = [(name.replace("r", ""), size, axis) for size, axis in zip(s or [None] * len(axes), axes, strict=True)]
    steps[-1] = name, *steps[-1][1:]
    for step, size, axis in steps if name == "irfft" else reversed(steps):
        input = transform(step, input, size, axis, norm)
    return input


for _name in ("fft", "ifft", "rfft", "irfft"):
    stands_for(f"fft.{_name}")(partial(transform, _name))
    stands_for(f"fft.{_name}2")(partial(transform_several, _name, (-2, -1)))
    stands_for(f"fft.{_name}n")(partial(transform_several, _name, None))


def _shift(is_inverse: bool, input: Any, dim: Any = None) -> Any:
    axes = tuple(range(input.ndim)) if dim is None else (dim,) if isinstance(dim, int) else tuple(dim)
    if not axes:
        raise no_rule("`fftshift` over no axis")
    return input.roll([(input.shape[axis_in(axis, input.ndim)] + is_inverse) // 2 for axis in axes], axes)


def _frequencies(is_onesided: bool, n: Any, d: float = 1.0, *, dtype: DType | None = None) -> Any:
    n, dtype = number_of(n), dtype or default_float()
    if dtype not in dtypes.FLOATS:
        raise no_rule(f"`fftfreq` in {dtype}")
    size = ops.full((), n, dtype=dtype)
    bins = ops.arange(n // 2 + 1 if is_onesided else n)
    return cast(bins if is_onesided else ops.where(bins < (n + 1) // 2, bins, bins - n), dtype) / (size * d)


stands_for("fft.fftfreq", layout=Layout.CONTIGUOUS)(partial(_frequencies, False))
stands_for("fft.rfftfreq", layout=Layout.CONTIGUOUS)(partial(_frequencies, True))
stands_for("fft.fftshift")(partial(_shift, False))
stands_for("fft.ifftshift")(partial(_shift, True))


@stands_for("torch.stft", "Tensor.stft")
def stft(
    input: Any,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
) -> Any:
    if align_to_window is not None or input.dtype in PARTS or (window is not None and window.dtype is not input.dtype):
        raise no_rule("`stft` of complex numbers, with a window of another dtype, or with `align_to_window`")
    if return_complex is None:
        raise make_error("invalid-attribute", "stft of real numbers needs `return_complex`")
    x = _signal("stft", accepted("stft", of_rank("stft", input, 1, 2), dtypes.FLOATS), False)
    x = x.expand_dims(0) if input.ndim == 1 else x
    if center:
        x = pad(x, (n_fft // 2,) * 2, pad_mode)
    width = n_fft if win_length is None else win_length
    require("stft", x, "width >= 1 and width <= size", "a `win_length` from 1 to `n_fft`", width=width, size=n_fft)
    taper = ops.ones((width,), x.dtype) if window is None else of_shape("stft", window, (width,))
    taper = ops.pad(taper, ((n_fft - width) // 2, (n_fft - width + 1) // 2))
    step = n_fft // 4 if hop_length is None else hop_length
    parts: Any = STFT(onesided=onesided is not False)(_parts(x), step, taper).swapaxes(1, 2)
    parts = parts.squeeze(0) if input.ndim == 1 else parts
    parts = parts / n_fft**0.5 if normalized else parts
    return _joined(parts) if return_complex else parts
