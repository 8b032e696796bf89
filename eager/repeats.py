"""The fast path of a function or a method that is called again with the same shapes, dtypes and plain arguments.

On a small tensor, the Python between a function and its kernels takes longer than the kernels do. So the second such
call is recorded, and later ones go from the arguments straight to the kernels.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from types import FunctionType
from typing import Any

from ..primitives.core.primitive import current_interpreter
from .cache import Calls, Store
from .forms import Entry, form_of
from .operators import Operators
from .recording import recorded
from .tensor import Tensor

_MAX_FORMS = 24  # of one function, which tries them in turn. After that many it starts afresh
_SEEN, _NOT_REPEATABLE = "seen", "not repeatable"
_interpreter = current_interpreter.get
_store = Store()
_repeating: dict[Callable[..., Any], Callable[..., Any]] = {}


def repeat_functions(module: str) -> None:
    """Give each public function of a module the fast path."""
    namespace = vars(sys.modules[module])
    namespace |= _repeated_among(namespace, namespace["__all__"])


def repeat_methods() -> None:
    """Give it to `Tensor` alone, and not to the traced tensors that share its methods."""
    inherited = {name: each for base in reversed(Tensor.__mro__[1:]) for name, each in vars(base).items()}
    public = (name for name in inherited if not name.startswith("_") and name not in vars(Tensor))
    operators = (name for name in vars(Operators) if name.startswith("__"))
    for name, method in _repeated_among(inherited, [*public, *operators, "_indexed"]).items():
        setattr(Tensor, name, method)


def _repeated_among(namespace: Mapping[str, Any], names: Iterable[str]) -> dict[str, Callable[..., Any]]:
    """Two names of one function still have one function afterwards."""
    functions = {name: each for name in names if isinstance(each := namespace[name], FunctionType)}
    for function in functions.values():
        if function not in _repeating:
            _repeating[function] = repeating = _repeated(function)
            _repeating[repeating] = repeating
    return {name: _repeating[function] for name, function in functions.items()}


def _repeated(function: Callable[..., Any]) -> Callable[..., Any]:
    entry: Entry  # that of the latest form, which passes other calls on to the earlier ones
    form_count = 0

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        return entry(args, keywords) if _interpreter() is None else function(*args, **keywords)

    def in_new_form(args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        nonlocal entry, form_count
        if (form := form_of(args, keywords)) is None:
            return function(*args, **keywords)
        entry = form.entry({}, run_whole, entry if form_count % _MAX_FORMS else in_new_form)
        form_count += 1
        return entry(args, keywords)

    def run_whole(
        args: tuple[Any, ...], keywords: dict[str, Any], found: object, calls: Calls, keys: Iterable[Hashable]
    ) -> Any:
        """Most calls that are new never come again, so it is the second that is recorded."""
        result = function(*args, **keywords)
        if found is None or found is _SEEN:
            generation = _store.generation
            noted = _SEEN if found is None else tuple(recorded(function, args, keywords) or ()) or _NOT_REPEATABLE
            _store.remember(calls, keys, noted, generation)
        return result

    entry = in_new_form
    return call
