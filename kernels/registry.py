"""Finds the kernel for a primitive, by backend and dtype."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

import attrs
import numpy as np

from ..abstract import DType, as_dtype
from ..checks import refusal
from ..primitives import Composite, Primitive, interpreting
from ..primitives.literals import LITERALS, literal_dtype
from ..primitives.signature import bind

GENERIC = "generic"
DEFAULT_BACKEND = "cpu"
F = TypeVar("F", bound=Callable[..., Any])


@attrs.frozen
class Kernel:
    """`function(primitive, *arrays)` gives an array, or a tuple of them, of exactly the inferred dtypes and shapes."""

    function: Callable[..., Any]
    backend: str
    dtypes: Collection[DType] | None  # of the first operand; None for all


_KERNELS: dict[type[Primitive], list[Kernel]] = {}


def kernel(
    *primitives: type[Primitive], backend: str = GENERIC, dtypes: Collection[DType] | None = None
) -> Callable[[F], F]:
    """Register the decorated function for `primitives` and their subclasses."""

    def register(function: F) -> F:
        for primitive in primitives:
            _KERNELS.setdefault(primitive, []).append(Kernel(function, backend, dtypes))
        return function

    return register


@cache
def _load_family(module: str) -> None:
    """The kernels of `primitives/NAME.py` are in `kernels/NAME.py`, and load when first needed."""
    package, _, family = module.rpartition(".")
    if package == Primitive.__module__.rpartition(".")[0] and importlib.util.find_spec(f"{__package__}.{family}"):
        importlib.import_module(f"{__package__}.{family}")


def kernels_of(primitive: type[Primitive]) -> list[Kernel]:
    """Its kernels: its own class's before its bases', and the latest registered first."""
    for base in primitive.__mro__:
        _load_family(base.__module__)
    return [each for base in primitive.__mro__ for each in reversed(_KERNELS.get(base, ()))]


def find_kernel(primitive: Primitive, dtype: DType | None, backend: str = DEFAULT_BACKEND) -> Kernel:
    """The best match: one for this backend before a generic one, then one for this dtype before one for all."""
    candidates = kernels_of(type(primitive))
    fitting = [k for k in candidates if k.backend in (backend, GENERIC) and (k.dtypes is None or dtype in k.dtypes)]
    if not fitting:
        raise refusal("no-kernel", f"{primitive.name} has no kernel for {dtype} on the backend {backend!r}")
    return min(fitting, key=lambda k: (k.backend != backend, k.dtypes is None))


def run_kernel(primitive: Primitive, operands: Sequence[Any], backend: str = DEFAULT_BACKEND) -> Any:
    """Run `primitive` on operands that its rules have accepted."""
    first = operands[0] if operands else None
    dtype = as_dtype(first.dtype) if isinstance(first, np.ndarray) else None
    result = find_kernel(primitive, dtype, backend).function(primitive, *operands)
    return tuple(map(_as_array, result)) if isinstance(result, tuple) else _as_array(result)


def _as_array(result: Any) -> Any:
    return np.asarray(result) if isinstance(result, np.generic) else result


class _Kernels:
    """The interpreter for a composite's body when its operands are arrays."""

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        bound = bind(primitive.name, primitive.signature, args, keywords)
        operands = [
            np.array(arg).astype(literal_dtype(primitive.signature, bound, i).numpy)
            if isinstance(arg, LITERALS)
            else arg
            for i, arg in enumerate(bound)
        ]
        return run_kernel(primitive, operands)


@kernel(Composite)
def run_body(op: Composite, *operands: Any) -> Any:
    with interpreting(_Kernels()):
        return op.body(*operands)
