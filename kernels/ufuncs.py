"""NumPy's functions as kernels."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..primitives import Primitive
from .registry import InPlace, kernel


def undispatched(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of NumPy without its search for `__array_function__`, which is a third of a small call."""
    return getattr(function, "__wrapped__", function)


def register_ufuncs(ufuncs: Mapping[type[Primitive], np.ufunc]) -> None:
    for primitive, ufunc in ufuncs.items():
        _register(primitive, ufunc)


def _register(primitive: type[Primitive], ufunc: np.ufunc) -> None:
    in_place = InPlace(lambda op, out, *arrays: ufunc(*arrays, out=out), elementwise=True)
    kernel(primitive, in_place=in_place, specialise=lambda op, *arrays: ufunc)(lambda op, *arrays: ufunc(*arrays))
