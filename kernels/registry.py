"""Finds the kernel for a primitive, by backend and dtype."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..abstract import DType, as_dtype
from ..checks import make_error
from ..primitives.core.literals import LITERALS, literal_array, literal_dtype
from ..primitives.core.primitive import Adapter, Composite, Primitive, interpreting
from ..primitives.core.signature import bind

GENERIC = "generic"
DEFAULT_BACKEND = "cpu"
BUILT_IN_BACKENDS = (GENERIC, DEFAULT_BACKEND)
_CATALOGUE = f"{__name__.partition('.')[0]}.primitives."
F = TypeVar("F", bound=Callable[..., Any])
Specialiser = Callable[..., Callable[..., Any] | None]


class InPlace(NamedTuple):
    """How a kernel with one result can work in the buffer of its first operand.

    `write(primitive, out, *arrays)` fills `out`, a contiguous array of the result's shape and dtype.
    The operand, contiguous too, may lie in the same buffer, `protected(operand_bytes, result_bytes)`
    bytes after the start of `out`. It is overwritten.
    """

    write: Callable[..., object]
    protected: Callable[[int, int], int] = lambda operand_bytes, result_bytes: 0
    # Then `out` may be any operand that has the result's shape and dtype, and no other.
    elementwise: bool = False


class Kernel(NamedTuple):
    """`function(primitive, *arrays)` gives an array, or a tuple of them, of exactly the inferred dtypes and shapes."""

    function: Callable[..., Any]
    backend: str
    dtypes: Collection[DType] | None  # of the first operand; None for all
    in_place: InPlace | None = None
    # Takes the same arguments, and may give a quicker function for repeats of the call; see `specialising`.
    specialise: Specialiser | None = None


class Device(str):
    """Where kernels run, such as "cpu:0". The number is for the kernels of a backend that has several devices."""

    __slots__ = ()  # a string, because every eager call looks it up

    @property
    def backend(self) -> str:
        return self.rpartition(":")[0]

    @property
    def number(self) -> int:
        return int(self.rpartition(":")[2])


_KERNELS: dict[type[Primitive], list[Kernel]] = {}
_BACKENDS = set(BUILT_IN_BACKENDS)
_LISTENERS: list[Callable[[], object]] = []

chosen_device: ContextVar[Device] = ContextVar("primcheck.device", default=Device(f"{DEFAULT_BACKEND}:0"))  # noqa: B039 - it is immutable


def kernel(
    *primitives: type[Primitive],
    backend: str = GENERIC,
    dtypes: Collection[DType | str] | None = None,
    in_place: InPlace | None = None,
    specialise: Specialiser | None = None,
) -> Callable[[F], F]:
    """Register the decorated function for `primitives` and their subclasses. A new name makes a new backend."""
    if not primitives or not all(isinstance(each, type) and issubclass(each, Primitive) for each in primitives):
        raise TypeError("`kernel` takes the classes of primitives, as in `@kernel(ops.Add, backend='mine')`")
    allowed = None if dtypes is None else frozenset(map(as_dtype, dtypes))

    def register(function: F) -> F:
        for primitive in primitives:
            if not getattr(function, "__module__", "").startswith(f"{__package__}."):
                kernels_of(primitive)  # the built-in ones come first, so that this one overrides them
            _KERNELS.setdefault(primitive, []).append(Kernel(function, backend, allowed, in_place, specialise))
        _BACKENDS.add(backend)
        _best_kernel.cache_clear()
        for listener in _LISTENERS:
            listener()
        return function

    return register


def on_registration(listener: Callable[[], object]) -> None:
    """Call `listener` after each registration, so that it can forget the kernels it has looked up."""
    _LISTENERS.append(listener)


def current_device() -> Device:
    """The backend and device number that calls in this thread or task use."""
    return chosen_device.get()


@contextmanager
def use_backend(backend: str, device: int = 0) -> Iterator[None]:
    """Within the block, this thread or task prefers the kernels of `backend`, and falls back on `generic`."""
    _require_backend(backend)
    if isinstance(device, bool) or not isinstance(device, int) or device < 0:
        raise make_error("invalid-value", f"a device is a number from 0 up, but got {device!r}")
    if device and backend in BUILT_IN_BACKENDS:
        raise make_error("no-kernel", f"the backend {backend!r} has only device 0, but got {device}")
    token = chosen_device.set(Device(f"{backend}:{device}"))
    try:
        yield
    finally:
        chosen_device.reset(token)


def _require_backend(backend: str) -> None:
    if backend not in _BACKENDS:
        remedy = f"choose one of {', '.join(sorted(_BACKENDS))}, or register a kernel for it first"
        raise make_error("no-kernel", f"there is no backend called {backend!r}", help=remedy)


@cache
def _load_family(module: str) -> None:
    """The kernels of `primitives/FOLDER/NAME.py` are in `kernels/FOLDER/NAME.py`, and load when first needed."""
    if module.startswith(_CATALOGUE):
        mirror = f"{__package__}.{module.removeprefix(_CATALOGUE)}"
        if importlib.util.find_spec(mirror.rpartition(".")[0]) and importlib.util.find_spec(mirror):
            importlib.import_module(mirror)


def kernels_of(primitive: type[Primitive]) -> list[Kernel]:
    """Its kernels: its own class's before its bases', and the latest registered first.

    A class that has a generic kernel for every dtype computes something of its own, and inherits none.
    """
    found: list[Kernel] = []
    for base in primitive.__mro__:
        _load_family(base.__module__)
        found += reversed(_KERNELS.get(base, ()))
        if any(each.backend == GENERIC and each.dtypes is None for each in found):
            break
    return found


def backends_of(primitive: Primitive | type[Primitive]) -> tuple[str, ...]:
    """The backends that have a kernel of their own for it."""
    kernels = kernels_of(primitive if isinstance(primitive, type) else type(primitive))
    return tuple(sorted({each.backend for each in kernels}))


def find_kernel(primitive: Primitive, dtype: DType | None, backend: str | None = None) -> Kernel:
    """The best match: one for this backend before a generic one, then one for this dtype before one for all.

    Without a `backend`, it is the one that `use_backend` has chosen.
    """
    backend = backend or chosen_device.get().backend
    _require_backend(backend)
    kind: type = type(primitive)
    if (best := _best_kernel(kind, dtype, backend)) is None:
        message = f"{primitive.name} has no kernel{f' for {dtype}' if dtype else ''} on the backend {backend!r}"
        remedy = f"register one with `@primcheck.kernel({primitive.name})`"
        existing = "; ".join(sorted({_describe(each) for each in kernels_of(kind)}))
        raise make_error(
            "no-kernel", message, help=f"it has kernels on {existing}; or {remedy}" if existing else remedy
        )
    return best._replace(function=partial(run_body, backend=backend)) if best.function is run_body else best


@lru_cache(maxsize=1024)
def _best_kernel(primitive: type[Primitive], dtype: DType | None, backend: str) -> Kernel | None:
    on_backend = (k for k in kernels_of(primitive) if k.backend in (backend, GENERIC))
    fitting = [k for k in on_backend if k.dtypes is None or dtype in k.dtypes]
    return min(fitting, key=lambda k: (k.backend != backend, k.dtypes is None), default=None)


def _describe(kernel: Kernel) -> str:
    return kernel.backend + ("" if kernel.dtypes is None else f" for {', '.join(sorted(map(str, kernel.dtypes)))}")


def kernel_for(primitive: Primitive, operands: Sequence[Any], backend: str | None = None) -> Kernel:
    """The best match for these arrays."""
    first = operands[0] if operands else None
    return find_kernel(primitive, as_dtype(first.dtype) if isinstance(first, np.ndarray) else None, backend)


def run_kernel(primitive: Primitive, operands: Sequence[Any], backend: str | None = None) -> Any:
    """Run `primitive` on operands that its rules have accepted."""
    return as_arrays(kernel_for(primitive, operands, backend).function(primitive, *operands))


def as_arrays(result: Any) -> Any:
    """A kernel's result, with an array wherever NumPy gave a scalar."""
    if isinstance(result, tuple):
        return tuple(map(as_arrays, result))
    return np.asarray(result) if isinstance(result, np.generic) else result


def body_operands(primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
    """The arrays for a call that a composite's body makes."""
    bound = bind(primitive.name, primitive.signature, args, keywords)
    return [
        literal_array(arg, literal_dtype(primitive.signature, bound, index)) if isinstance(arg, LITERALS) else arg
        for index, arg in enumerate(bound)
    ]


class _Kernels(NamedTuple):
    """The interpreter for a composite's body when its operands are arrays."""

    backend: str | None

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        return run_kernel(primitive, body_operands(primitive, args, keywords), self.backend)


@kernel(Composite, Adapter)
def run_body(op: Composite | Adapter, *operands: Any, backend: str | None = None) -> Any:
    with interpreting(_Kernels(backend)):
        return op.body(*operands)
