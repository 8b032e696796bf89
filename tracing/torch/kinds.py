"""PyTorch's dtypes and arrays as ours, and back."""

from __future__ import annotations

import numpy as np
import torch

from ...abstract import AbstractTensor, DType, as_dtype, dtypes
from ...checks import LoadError
from ...ops.narrowing import no_rule
from ..stopping import undecided

_THEIRS = {each: getattr(torch, str(each)) for each in dtypes.all_dtypes() if hasattr(torch, str(each))}
_OURS = {theirs: ours for ours, theirs in _THEIRS.items()}
_BITS = {1: torch.uint8, 2: torch.int16}  # NumPy takes the narrow floats only as their bits
# A traced size shows its own class to our code, so `torch.Size` has to be called as if by PyTorch's.
_SIZE = compile("Size(shape)", __file__, "eval")
PYTHON_TYPES = {bool: dtypes.bool_, int: dtypes.int64, float: dtypes.float64, complex: dtypes.complex128}


def our_dtype(dtype: torch.dtype) -> DType:
    if dtype not in _OURS:
        raise no_rule(f"`{dtype}`")
    return _OURS[dtype]


def their_dtype(dtype: DType) -> torch.dtype:
    if dtype not in _THEIRS:
        message = f"the code needs the dtype of a tensor whose dtype is {dtype}"
        raise undecided(message, "give each input a dtype that PyTorch has", is_lost=True)
    return _THEIRS[dtype]


def default_float() -> DType:
    return our_dtype(torch.get_default_dtype())


def size_of(shape: tuple[int, ...]) -> torch.Size:
    return eval(_SIZE, {"Size": torch.Size, "shape": shape, "__name__": "torch"})


def type_of(tensor: torch.Tensor) -> AbstractTensor:
    return AbstractTensor(tuple(tensor.shape), our_dtype(tensor.dtype))


def array_of(tensor: torch.Tensor) -> np.ndarray:
    """The elements of a real tensor. Those on the CPU are not copied."""
    if tensor.is_meta:
        raise LoadError("a weight on the meta device has no elements, so the graph can be checked but not run")
    plain, dtype = tensor.detach().cpu().resolve_conj(), our_dtype(tensor.dtype)
    if dtype.is_float and tensor.dtype not in (torch.float16, torch.float32, torch.float64):
        plain = plain.view(_BITS[tensor.element_size()])
    # After `.numpy()`, PyTorch would refuse to resize the user's tensor.
    return np.from_dlpack(plain).view(as_dtype(dtype).numpy)
