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
    # Naming the operands makes a small call a tenth quicker than `*arrays` does.
    function = (lambda op, x: ufunc(x)) if ufunc.nin == 1 else (lambda op, x, y: ufunc(x, y))
    kernel(primitive, in_place=in_place)(function)
