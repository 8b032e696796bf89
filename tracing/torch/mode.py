"""The `TorchFunctionMode` that turns each call of PyTorch into calls of our functions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from ...checks import CheckError
from ...checks.errors import NoRuleError
from ...ops.narrowing import no_rule
from ..recorder import Recorder
from ..redirection import redirected
from ..source import is_from_a_library, is_in_try_block
from ..stopping import UndecidedError
from ..tensor import TracedTensor
from . import functions, strides  # noqa: F401 - `functions` fills the table
from .aliasing import require_one_object
from .kinds import PYTHON_TYPES
from .overlap import require_apart
from .proxies import Crossing
from .sharing import require_unchanged
from .strides import Layout
from .table import ENTRIES, Entry
from .writing import write

_SPELLINGS = {"axis": "dim", "keepdims": "keepdim", "x": "input", "a": "input"}
_WITHOUT_EFFECT = frozenset({"device", "pin_memory", "non_blocking", "generator"})
_DEFAULTS = {"out": None, "layout": torch.strided, "names": None, "requires_grad": False}
# They compute with no tensor.
_PASSED_ON = frozenset({torch.device, torch._C._set_grad_enabled, torch.promote_types, torch.can_cast})
_TAKE_DATA = frozenset({"tensor", "as_tensor", "asarray", "new"})
_SET_DATA = torch.Tensor.data.__set__
_NEEDS_GRADIENT = torch.Tensor.requires_grad.__get__
_DROPPED = frozenset({torch.Tensor.requires_grad.__set__, torch.Tensor.grad.__set__})


class Mode(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, recorder: Recorder, crossing: Crossing) -> None:
        super().__init__()
        self._recorder, self._crossing = recorder, crossing
        self._entered: list[Any] = []  # PyTorch's Python functions whose bodies are running

    def __torch_function__(self, function: Any, types: Any, args: Any = (), keywords: Any = None) -> Any:
        if function == _NEEDS_GRADIENT:
            return self._crossing.needs_gradient(args[0])
        if (entry := ENTRIES.get(function)) is not None:
            return self._call(entry, args, keywords or {})
        if function in _PASSED_ON or str(getattr(function, "__module__", "")).endswith(".profiler"):
            return function(*args, **keywords or {})
        if function in _DROPPED and args[1] is not True:
            return None
        if function == _SET_DATA:
            require_one_object(self._crossing.traced(args[0]))
            return self._crossing.rebind(args[0], self._crossing.traced(args[1]))
        if type(function) is not FunctionType:
            raise no_rule(self._described(function))
        self._entered.append(function)
        try:
            with self, redirected([function]):
                return torch.overrides.redispatch_function(function, types, args, keywords)
        finally:
            self._entered.pop()

    def _described(self, function: Any) -> str:
        name = _name_of(function)
        outer = _name_of(self._entered[0]) if self._entered else name
        return f"`{name}`" if outer == name else f"`{name}`, which `{outer}` calls"

    def _call(self, entry: Entry, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        crossing = self._crossing
        given: dict[int, tuple[TracedTensor, torch.Tensor]] = {}
        ours = crossing.inward(args, given, entry.name in _TAKE_DATA)
        options = {name: crossing.inward(value, given) for name, value in _normalised(keywords).items()}
        if self._recorder.shared_arrays:
            require_unchanged(self._recorder)
        if torch.is_autocast_enabled("cpu") and entry.layout not in (Layout.VIEW, Layout.NONE):
            raise no_rule("`torch.autocast`", "check the model without it")
        try:
            result = self._apply(entry, ours, options)
            if entry.is_in_place:
                target = ours[0] if ours else options["input"]
                if entry.layout is Layout.VIEW:
                    require_one_object(target)
                    crossing.rebind(given[id(target)][1], result)
                else:
                    for source, _ in given.values():
                        require_apart(target, source)
                    write(entry.name, target, result)
                return given[id(target)][1]
        except CheckError as error:
            result = self._refusal(entry, error)
            if entry.is_in_place:
                return args[0]
        made: list[TracedTensor] = []
        theirs = crossing.outward(result, given, made)
        if made:
            strides.note_results(entry.layout, made, [x for x, _ in given.values()])
        named = getattr(torch.return_types, entry.name, None) if type(theirs) is tuple else None
        return named(theirs) if named and named.n_fields == len(theirs) else theirs

    def _apply(self, entry: Entry, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
        recorder = self._recorder
        outer, recorder.call_name = recorder.call_name, entry.spelling
        try:
            return entry.function(*args, **options)
        except TypeError as error:
            # PyTorch has taken these arguments, so it is the entry that lacks the form.
            if isinstance(error, CheckError) or not is_from_a_library(error) or " argument" not in str(error):
                raise
            raise no_rule(f"this form of `{entry.name}`, which {str(error).rpartition('() ')[2]}") from None
        finally:
            recorder.call_name = outer

    def _refusal(self, entry: Entry, error: CheckError) -> Any:
        """An unknown value in place of the result, so that the run goes on to the next fault."""
        if isinstance(error, UndecidedError) and error.is_lost and self._recorder.has_errors and entry.gives_tensors:
            return self._recorder.refused(entry.name, ())
        if isinstance(error, UndecidedError | NoRuleError):
            raise error
        if any(each.code == "attribute-type" for each in error.diagnostics):  # PyTorch has taken the argument
            raise no_rule(f"this form of `{entry.name}`") from error
        if is_in_try_block():
            # Which class PyTorch raises is not known, and so neither is the block that answers it.
            raise no_rule(f"a failure of `{entry.name}` in a `try` block", "test for the case with `if`") from error
        if not entry.gives_tensors:
            raise error
        return self._recorder.refused(entry.name, error.diagnostics)


def _normalised(keywords: Mapping[str, Any]) -> dict[str, Any]:
    options = {}
    for name, value in keywords.items():
        if name not in _WITHOUT_EFFECT and not (name in _DEFAULTS and (value is None or value is _DEFAULTS[name])):
            is_python_type = name == "dtype" and type(value) is type
            options[_SPELLINGS.get(name, name)] = PYTHON_TYPES[value] if is_python_type else value
    return options


def _name_of(function: Any) -> str:
    return str(torch.overrides.resolve_name(function) or getattr(function, "__name__", function))
