"""Element types."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

Kind = Literal["bool", "int", "uint", "float", "complex", "string", "unknown"]
DTypeLike: TypeAlias = "DType | str | np.dtype[Any] | type"

IS_NUMPY_1 = np.__version__.startswith("1.")

_BY_NAME: dict[str, DType] = {}


class DType:
    """An element type. There is one object for each, so `is` and `==` agree."""

    def __init__(self, name: str, kind: Kind, bits: int, *, native: bool = True) -> None:
        self.name = name
        self.kind = kind
        self.bits = bits
        self.native = native  # whether NumPy has it without ml_dtypes
        self.is_integer = kind in ("int", "uint")
        self.is_float = kind == "float"
        _BY_NAME[name] = self

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        """The NumPy dtype that holds these elements; strings are held as objects."""
        if self.kind == "unknown":
            raise TypeError("an unknown dtype has no NumPy counterpart")
        if self.native:
            return np.dtype(object if self.kind == "string" else self.name)
        import ml_dtypes

        scalar: type[np.generic] = getattr(ml_dtypes, self.name)
        return np.dtype(scalar)

    @property
    def dtype(self) -> np.dtype[Any]:
        """What NumPy looks for, so that `np.zeros(3, x.dtype)` works."""
        return self.numpy

    @cached_property
    def limits(self) -> tuple[int, int]:
        """The least and greatest value of an integer or bool dtype."""
        if self.kind == "int":
            return -(1 << self.bits - 1), (1 << self.bits - 1) - 1
        if self.kind in ("uint", "bool"):
            return 0, 1 if self.kind == "bool" else (1 << self.bits) - 1
        raise TypeError(f"{self} is not an integer dtype")

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name,)


bool_ = DType("bool", "bool", 8)
int8, int16, int32, int64 = (DType(f"int{bits}", "int", bits) for bits in (8, 16, 32, 64))
uint8, uint16, uint32, uint64 = (DType(f"uint{bits}", "uint", bits) for bits in (8, 16, 32, 64))
float16, float32, float64 = (DType(f"float{bits}", "float", bits) for bits in (16, 32, 64))
complex64, complex128 = (DType(f"complex{bits}", "complex", bits) for bits in (64, 128))
string = DType("string", "string", 64)
int2, int4 = (DType(f"int{bits}", "int", bits, native=False) for bits in (2, 4))
uint2, uint4 = (DType(f"uint{bits}", "uint", bits, native=False) for bits in (2, 4))
bfloat16 = DType("bfloat16", "float", 16, native=False)
float8_e4m3fn = DType("float8_e4m3fn", "float", 8, native=False)
float8_e4m3fnuz = DType("float8_e4m3fnuz", "float", 8, native=False)
float8_e5m2 = DType("float8_e5m2", "float", 8, native=False)
float8_e5m2fnuz = DType("float8_e5m2fnuz", "float", 8, native=False)
float8_e8m0fnu = DType("float8_e8m0fnu", "float", 8, native=False)
float6_e2m3fn = DType("float6_e2m3fn", "float", 6, native=False)
float6_e3m2fn = DType("float6_e3m2fn", "float", 6, native=False)
float4_e2m1fn = DType("float4_e2m1fn", "float", 4, native=False)
# What a failed node or an unknown operator yields. Every check lets it pass.
unknown_dtype = DType("unknown", "unknown", 0)

if np.dtype(np.longdouble).itemsize > 8:  # its width, and so its name, depends on the platform
    for _wide, _kind in ((np.dtype(np.longdouble), "float"), (np.dtype(np.clongdouble), "complex")):
        DType(_wide.name, "float" if _kind == "float" else "complex", 8 * _wide.itemsize)

BOOL = frozenset({bool_})
SIGNED = frozenset({int8, int16, int32, int64})
UNSIGNED = frozenset({uint8, uint16, uint32, uint64})
INTEGERS = SIGNED | UNSIGNED
INDICES = frozenset({int32, int64})
FLOATS = frozenset({float16, bfloat16, float32, float64})
COMPLEX = frozenset({complex64, complex128})
REALS = INTEGERS | FLOATS
NUMBERS = REALS | COMPLEX

_BY_NUMPY = {dtype.numpy: dtype for dtype in NUMBERS | BOOL if dtype.native}  # others are added when they are met


def as_dtype(spec: Any) -> DType:
    """The dtype meant by a DType, a name, or anything that `np.dtype` takes."""
    if type(spec) is DType:
        return spec
    if isinstance(spec, str) and spec in _BY_NAME:
        return _BY_NAME[spec]
    try:
        numpy = np.dtype(spec)
    except TypeError:
        raise TypeError(f"{spec!r} is not a dtype; use a name such as 'float32' or 'int64'") from None
    if (known := _BY_NUMPY.get(numpy)) is not None:
        return known
    if numpy.kind in "OUST":
        return string
    if spec is None or numpy.name not in _BY_NAME:
        raise TypeError(f"{spec!r} is not a dtype that a tensor can have")
    return _BY_NUMPY.setdefault(numpy, _BY_NAME[numpy.name])


def exact_array(numbers: Any, dtype: DType) -> np.ndarray:
    """Python numbers as an array. OverflowError if an integer dtype cannot hold one, which NumPy 1 would wrap."""
    if IS_NUMPY_1 and dtype.is_integer and dtype.native:
        low, high = dtype.limits
        for number in np.array(numbers, object).flat:
            if isinstance(number, int | float) and not low <= int(number) <= high:
                raise OverflowError(f"Python integer {int(number)} out of bounds for {dtype}")
    return np.array(numbers, dtype.numpy)


def all_dtypes() -> tuple[DType, ...]:
    return tuple(dtype for dtype in _BY_NAME.values() if dtype is not unknown_dtype)
