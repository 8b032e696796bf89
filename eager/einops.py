"""Makes tensors known to einops, whichever of the two is imported first."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

from ..primitives.array.joining import Concat, Stack
from ..primitives.math.contraction import Einsum
from .methods import TensorMethods


class _Backend:
    """What einops cannot do through a tensor's methods of NumPy's names."""

    framework_name = __name__.partition(".")[0]

    def is_appropriate_type(self, tensor: object) -> bool:
        return isinstance(tensor, TensorMethods)

    def is_float_type(self, x: TensorMethods) -> bool:
        return x.dtype.is_float

    def to_numpy(self, x: Any) -> Any:
        return x.numpy()

    def add_axis(self, x: TensorMethods, new_position: int) -> TensorMethods:
        return x.expand_dims(new_position)

    def tile(self, x: TensorMethods, repeats: Sequence[int]) -> TensorMethods:
        return x.tile(repeats)

    def stack_on_zeroth_dimension(self, tensors: Sequence[TensorMethods]) -> TensorMethods:
        return Stack()(tensors)

    def concat(self, tensors: Sequence[TensorMethods], axis: int) -> TensorMethods:
        return Concat(axis)(tensors)

    def einsum(self, pattern: str, *operands: TensorMethods) -> Any:
        return Einsum(pattern)(*operands)


@cache
def _backend(base: type) -> type:
    """einops finds its backends among the subclasses of `base`. The cache keeps this one alive."""
    return type("Backend", (_Backend, base), {})


class _ImportWatcher:
    """An import finder that finds nothing. It is asked about each module of einops, as that is loaded."""

    @staticmethod
    def find_spec(name: str, *unused: object) -> None:
        if name.startswith("einops.") and (
            base := getattr(sys.modules.get("einops._backends"), "AbstractBackend", None)
        ):
            _backend(base)


def register() -> None:
    """It never imports einops, which would cost every other user the time."""
    if "einops" in sys.modules:
        _ImportWatcher.find_spec("einops._backends")
    else:
        sys.meta_path.insert(0, _ImportWatcher)
