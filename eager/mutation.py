"""Item assignment and in-place methods.

No array is ever written to. A write computes a new value with primitives, and the tensor object takes that on. So it
means the same eagerly and in a trace, and an array that a tensor wraps stays as it was. A view remembers how it was
read from its base, which carries a write from the one to the other.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any, Self, TypeAlias, TypeVar

from ..abstract import as_dtype, unknown_dtype
from ..primitives.array.scattering import Overwrite, Positions
from ..primitives.core.instances import shared
from ..primitives.math.casting import Convert
from .operators import Operators, Other
from .subscripts import subscript

T = TypeVar("T", bound="Mutable")
Read = Callable[[Any, Any], Any]  # takes a base and an argument, and gives the view
# Of a view: its base, how it is read from that, with which argument, and whether it is contiguous.
Base: TypeAlias = "tuple[Mutable, Read, object, bool]"

_PRUNED_EVERY = 64  # views of one tensor


def _in_place(method: str) -> Callable[..., Any]:
    """The method, with its result converted to the tensor's dtype and written to it. It must not be larger."""

    def in_place(self: Any, *args: Any, **keywords: Any) -> Any:
        return self.copy_(getattr(self, method)(*args, **keywords))

    in_place.__name__ = in_place.__qualname__ = f"{method}_"
    in_place.__doc__ = f"`{method}`, in place."
    return in_place


class Mutable(Operators):
    __slots__ = ("__weakref__", "_base", "_views")
    # Each kind of tensor starts these two as None.
    _base: Base | None
    _views: list[weakref.ref[Mutable]] | None

    def _become(self, value: Any) -> None:
        """Stand for `value`, which has the same shape and dtype, from now on."""
        raise NotImplementedError

    @property
    def _is_contiguous(self) -> bool:
        return self._base is None or self._base[3]

    def _rearranged(
        self, read: Read, argument: object, *, keeps_order: bool = True, only_if_contiguous: bool = False
    ) -> Self:
        """`read(self, argument)` as a view. As in the frameworks, a reshape of what is not contiguous is a copy."""
        result: Self = read(self, argument)
        if only_if_contiguous and not self._is_contiguous:
            return result
        return self._viewed(result, read, tuple(argument) if type(argument) is list else argument, keeps_order)

    def _viewed(self, view: T, read: Read, argument: object, keeps_order: bool) -> T:
        """`view`, which is `read(self, argument)`, tied to this tensor."""
        if view is self:
            return view
        view._base = self, read, argument, keeps_order and (self._base is None or self._base[3])
        if (views := self._views) is None:
            views = self._views = []
        elif not len(views) % _PRUNED_EVERY:
            views[:] = [each for each in views if each() is not None]
        views.append(weakref.ref(view))
        return view

    def _untie(self) -> None:
        """Be a view no longer."""
        if self._base is not None:
            base, self._base = self._base[0], None
            base._views = [each for each in base._views or () if each() is not self]

    def _write(self, value: Any) -> None:
        """Take on `value`, and pass the change up to the base and down to the other views."""
        changed, done = self, None
        while True:
            changed._become(value)
            changed._refresh_views(done)
            if changed._base is None:
                return
            base, read, argument, _ = changed._base
            value = shared(Overwrite)(base, value, read(shared(Positions)(base), argument))
            changed, done = base, changed

    def _refresh_views(self, done: Mutable | None) -> None:
        for view in [each() for each in self._views or ()]:
            if view is not None and view is not done and view._base is not None:
                _, read, argument, _ = view._base
                view._become(read(self, argument))
                view._refresh_views(None)

    def __setitem__(self, key: Any, value: Other | list[Any] | tuple[Any, ...]) -> None:
        """`value` is converted to this tensor's dtype, and broadcast to the shape of `self[key]`."""
        positions = subscript(shared(Positions)(self), key)
        self._write(shared(Overwrite, key is ...)(self, _in_dtype_of(self, value), positions))

    def copy_(self, src: Other, non_blocking: bool = False) -> Self:
        """Take on the elements of `src`, converted and broadcast."""
        self._write(shared(Overwrite)(self, _in_dtype_of(self, src)))
        return self

    def fill_(self, value: Other) -> Self:
        return self.copy_(value)

    def zero_(self) -> Self:
        return self.copy_(0)

    add_, sub_, mul_, div_, pow_ = map(_in_place, ("add", "sub", "mul", "div", "pow"))
    abs_, neg_, sign_, floor_, ceil_, round_ = map(_in_place, ("abs", "neg", "sign", "floor", "ceil", "round"))
    exp_, log_, sqrt_, tanh_, sigmoid_ = map(_in_place, ("exp", "log", "sqrt", "tanh", "sigmoid"))
    clamp_, clip_, masked_fill_ = map(_in_place, ("clamp", "clip", "masked_fill"))


def _in_dtype_of(x: Any, value: Any) -> Any:
    """A number or a list takes the dtype in the call itself."""
    if not hasattr(value, "dtype") or x.dtype in (as_dtype(value.dtype), unknown_dtype):
        return value
    return value.item() if not hasattr(value, "__len__") else shared(Convert, x.dtype)(value)
