"""NumPy's ufuncs as kernels."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..primitives import Primitive
from .registry import InPlace, kernel


def register_ufuncs(ufuncs: Mapping[type[Primitive], np.ufunc]) -> None:
    for primitive, ufunc in ufuncs.items():
        _register(primitive, ufunc)


def _register(primitive: type[Primitive], ufunc: np.ufunc) -> None:
    in_place = InPlace(lambda op, out, *arrays: ufunc(*arrays, out=out), elementwise=True)
    kernel(primitive, in_place=in_place, specialise=lambda op, *arrays: ufunc)(lambda op, *arrays: ufunc(*arrays))
