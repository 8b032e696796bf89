"""What code asks about a tensor. Every tensor answers as one on the CPU does, under `no_grad`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from ....abstract import DType, dtypes
from ....checks import make_error
from ....eager.rearranging import axis_in
from ...tensor import TracedTensor
from ..kinds import size_of, their_dtype
from ..proxies import CPU
from ..sharing import note_shared
from ..strides import Layout
from ..table import stands_for

_question = partial(stands_for, layout=Layout.NONE)


def _always(answer: object) -> Callable[..., object]:
    return lambda *args, **keywords: answer


_DEVICES = ("cuda", "meta", "mps", "xpu", "xla", "ipu", "mtia", "vulkan")
_KINDS = ("sparse", "sparse_csr", "quantized", "nested", "mkldnn")
_question(*(f"Tensor.is_{each}" for each in (*_DEVICES, *_KINDS)))(_always(False))
_question("Tensor.retains_grad", "Tensor.is_pinned", "is_conj", "is_neg")(_always(False))
_question("Tensor.is_cpu", "Tensor.is_leaf")(_always(True))
_question("Tensor.grad", "Tensor.grad_fn", "Tensor.retain_grad")(_always(None))
_question("Tensor.device")(_always(CPU))
_question("get_device")(_always(-1))
_question("Tensor.layout")(_always(torch.strided))


@_question("Tensor.shape", "Tensor.size")
def size(input: TracedTensor, dim: int | None = None) -> Any:
    shape = input.shape
    if not isinstance(shape, tuple):
        return shape if dim is None else shape[dim]
    if dim is None:
        return size_of(shape)
    if not shape:
        raise make_error("axis-out-of-range", f"size needs a tensor that has axis {dim}, but got {input.abstract}")
    return shape[axis_in(dim, len(shape))]


@_question("Tensor.dim", "Tensor.ndim", "Tensor.ndimension")
def ndim(input: TracedTensor) -> int:
    return input.ndim


@_question("numel", "Tensor.nelement")
def numel(input: TracedTensor) -> int:
    return input.size


@_question("Tensor.__len__")
def length(input: TracedTensor) -> int:
    return len(input)


@_question("Tensor.dtype")
def dtype(input: TracedTensor) -> DType:
    return input.dtype


@_question("is_floating_point")
def is_floating_point(input: TracedTensor) -> bool:
    return bool(their_dtype(input.dtype).is_floating_point)


@_question("is_complex")
def is_complex(input: TracedTensor) -> bool:
    return bool(their_dtype(input.dtype).is_complex)


@_question("is_signed")
def is_signed(input: TracedTensor) -> bool:
    return bool(their_dtype(input.dtype).is_signed)


@_question("Tensor.element_size", "Tensor.itemsize")
def element_size(input: TracedTensor) -> int:
    return int(their_dtype(input.dtype).itemsize)


@_question("Tensor.item")
def item(input: TracedTensor) -> Any:
    return input.item()


@_question("Tensor.__bool__", "is_nonzero")
def truth(input: TracedTensor) -> bool:
    return bool(input.bool())


@_question("Tensor.__index__")
def index(input: TracedTensor) -> int:
    if input.dtype is not dtypes.bool_ and not input.dtype.is_integer:
        raise TypeError("only a tensor of integers is an index")
    return int(input)


_question("Tensor.__int__")(int)
_question("Tensor.__float__")(float)
_question("Tensor.tolist")(TracedTensor.tolist)


@_question("Tensor.numpy", "Tensor.__array__")
def as_array(input: TracedTensor, dtype: Any = None, **others: object) -> np.ndarray:
    note_shared(input, array := input.numpy())
    return np.asarray(array, dtype)


@_question("Tensor.__repr__", "Tensor.__format__")
def text(input: TracedTensor, *args: object, **keywords: object) -> str:
    return f"tensor({input.abstract})"
