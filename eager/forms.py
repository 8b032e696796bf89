"""The form of a call is the kinds of its arguments, such as a tensor and a tuple of two ints.

A loop over the arguments takes longer than a small kernel does. So a form is put into Python expressions, and the
function that repeats its calls is compiled from those.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from ..abstract import DType
from ..kernels.registry import chosen_device
from .cache import Calls
from .deferred import DeferredTensor
from .tensor import Tensor, typed

Entry: TypeAlias = Callable[[tuple[Any, ...], dict[str, Any]], Any]  # takes the arguments and the keywords of a call

_MAX_TESTS = 40  # one for each argument, and for each item of a sequence
_OWN_KEYS = (int, bool, str, DType)  # two that are equal and of one kind mean the same

# `calls` holds a `Recording` as a plain tuple, which unpacks faster. Any other call goes to `run_whole`.
_SOURCE = """
def make(calls, run_whole, otherwise):
    def repeat(args, keywords):
        if not ({tests}):
            return otherwise(args, keywords)
        try:
            found = calls[device()]{lookups}
        except KeyError:
            found = None
        if type(found) is not tuple:
            return run_whole(args, keywords, found, calls, (device(), {keys}))
        run, new_context, result_type, view = found
        if view is None:
            made = new_context().run(run, {data})
            if type(result_type) is tuple:
                return tuple(map(typed, made, result_type))
        elif args[0]._base is None or args[0]._is_contiguous:
            made = run({data})  # it computes nothing, and so needs no quiet context
        else:  # it may give a copy
            return run_whole(args, keywords, found, calls, ())
        result = new(Tensor)  # as in `typed`, without the call
        result._array, result._type = made, result_type
        result._base = result._views = None
        return result if view is None else args[0]._viewed(result, view[0], view[1], view[2])

    return repeat
"""
_GLOBALS: dict[str, Any] = {
    "__name__": __name__, "__package__": __package__,
    "DType": DType, "DeferredTensor": DeferredTensor, "Tensor": Tensor, "typed": typed,
    "device": chosen_device.get, "new": object.__new__,
}  # fmt: skip


class Form(NamedTuple):
    """Expressions in `args` and `keywords`."""

    tests: list[str]  # which all hold for the calls of this form
    keys: list[str]  # all else that the checks of a call can see
    data: list[str]  # what a recording takes

    def add(self, name: str, arg: Any) -> bool:
        """Describe the argument that the expression `name` gives. False if it cannot be part of a key."""
        kind = type(arg)
        if kind is Tensor:
            self._note(f"type({name}) is Tensor", f"{name}._type")
            self.data.append(f"{name}._array")
        elif isinstance(arg, DeferredTensor):  # its elements are made only if a kernel needs them
            self._note(f"isinstance({name}, DeferredTensor)", f"{name}._type")
            self.data.append(name)
        elif kind in _OWN_KEYS:
            self._note(f"type({name}) is {kind.__name__}", name)
        elif kind is float and arg == arg:  # NaN equals no key, and 0.0 equals -0.0
            self._note(f"type({name}) is float and {name} == {name}", f"{name} or str({name})")
        elif arg is None or arg is ...:
            self._note(f"{name} is {arg}")
        elif kind is slice:
            self._note(f"type({name}) is slice")
            bounds = {f"{name}.{part}": getattr(arg, part) for part in ("start", "stop", "step")}
            return all(not isinstance(bound, Tensor) and self.add(part, bound) for part, bound in bounds.items())
        elif kind in (tuple, list) and len(self.tests) + len(arg) < _MAX_TESTS:
            self._note(f"type({name}) is {kind.__name__} and len({name}) == {len(arg)}")
            return all(self.add(f"{name}[{index}]", item) for index, item in enumerate(arg))
        else:
            return False
        return len(self.tests) <= _MAX_TESTS

    def _note(self, test: str, *keys: str) -> None:
        self.tests.append(test)
        self.keys.extend(keys)

    def entry(self, calls: Calls, run_whole: Callable[..., Any], otherwise: Entry) -> Entry:
        """What repeats the `calls` of this form, and passes those of other forms to `otherwise`."""
        source = _SOURCE.format(
            tests=" and ".join(self.tests),
            lookups="".join(f"[{key}]" for key in self.keys),
            keys=", ".join(self.keys),
            data=", ".join(self.data),
        )
        return _compiled(source)(calls, run_whole, otherwise)


def form_of(args: Sequence[Any], keywords: Mapping[str, Any]) -> Form | None:
    """None if an argument cannot be part of a key, as an array cannot."""
    if not all(type(name) is str for name in keywords):
        return None
    has_keywords = f"tuple(keywords) == {tuple(keywords)!r}" if keywords else "not keywords"
    form = Form([f"len(args) == {len(args)}", has_keywords], [], [])
    named = {f"args[{index}]": arg for index, arg in enumerate(args)}
    named |= {f"keywords[{name!r}]": arg for name, arg in keywords.items()}
    return form if all(map(form.add, named, named.values())) else None


@lru_cache(maxsize=1024)
def _compiled(source: str) -> Callable[..., Entry]:
    namespace = dict(_GLOBALS)
    exec(compile(source, "<repeated call>", "exec"), namespace)
    make: Callable[..., Entry] = namespace["make"]
    return make
