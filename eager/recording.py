"""Records the kernels that a function runs, by calling it on tensors that have no elements.

A function that reads elements, writes in place, draws at random or takes a tensor from elsewhere is not recorded. What
is left depends on shapes, dtypes and plain arguments alone.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ..abstract import AbstractTensor
from ..kernels.replays import Function, Step, replay_of
from ..kernels.specialising import frozen
from ..primitives.core.primitive import Primitive, interpreting
from .deferred import DeferredTensor
from .interpreter import Eager
from .mutation import Read
from .quiet import Runner
from .tensor import Tensor


class Recording(NamedTuple):
    function: Function  # of the tensors among the arguments: the array of a plain one, and a deferred one itself
    new_context: Callable[[], Runner]
    result_type: str | tuple[str, ...]
    view: tuple[Read, object, bool] | None  # how the result is tied to the first argument, if it is


class _NotRepeatableError(Exception):
    pass


class _Placeholder(DeferredTensor):
    def __init__(self, recorder: _Recorder, like: Tensor | AbstractTensor, position: int) -> None:
        super().__init__(tuple(like.shape), like.dtype, recorder.refuse)  # type: ignore[arg-type]
        self.position = position
        self.is_deferred = isinstance(like, DeferredTensor)

    def _become(self, value: Any) -> None:
        self._make()


class _Recorder:
    """The interpreter that finds each call among those that are checked already, and runs nothing."""

    def __init__(self) -> None:
        self.count = 0  # of values: the arguments, and then constants and results
        self.constants: dict[int, Any] = {}
        self.steps: list[Step] = []
        self.contexts: set[Callable[[], Runner]] = set()
        self.is_refused = False  # the function may catch the error

    def refuse(self) -> NoReturn:
        self.is_refused = True
        raise _NotRepeatableError

    def new_position(self) -> int:
        self.count += 1
        return self.count - 1

    def placeholders(self, arg: Any) -> Any:
        if type(arg) in (tuple, list):
            return type(arg)(map(self.placeholders, arg))
        return _Placeholder(self, arg, self.new_position()) if isinstance(arg, Tensor) else arg

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        given: dict[int, _Placeholder] = {}
        args = [self._plain(each, given) for each in args]
        keywords = {name: self._plain(each, given) for name, each in keywords.items()}
        eager = primitive.default_interpreter
        assert isinstance(eager, Eager)
        call, data = eager.checked_call(primitive, args, keywords)
        if call is None or call.parts is None or primitive.is_random:
            self.refuse()
        converters, kernel, result = call.parts
        results = result if isinstance(result, tuple) else (result,)
        operands = (given.get(id(each), each) for each in data)
        self.contexts.add(call.new_context)
        sources = list(map(self._operand, operands, converters))
        if self.constants.keys() >= set(sources) and any(each.shape.size == 1 for each in results):
            self.refuse()  # it may be the read-only constant itself
        if not isinstance(result, tuple):
            return _Placeholder(self, result, self._step(kernel, sources))
        made = tuple(_Placeholder(self, each, self.new_position()) for each in results)
        self.steps.append(Step(kernel, sources, tuple(each.position for each in made)))
        return made

    def _step(self, function: Function, sources: list[int]) -> int:
        self.steps.append(Step(function, sources, position := self.new_position()))
        return position

    def _plain(self, arg: Any, given: dict[int, _Placeholder]) -> Any:
        """With a plain `Tensor` for each placeholder. It has no array, so it matches no key that holds elements."""
        if type(arg) in (tuple, list):
            return type(arg)(self._plain(each, given) for each in arg)
        if not isinstance(arg, Tensor):
            return arg
        if not isinstance(arg, _Placeholder):
            self.refuse()
        plain = object.__new__(Tensor)
        plain._base = plain._views = None
        plain._type, given[id(plain)] = arg._type, arg
        return plain

    def _operand(self, value: Any, convert: Function | None) -> int:
        """The position of its array. That of a constant is made now."""
        if isinstance(value, _Placeholder):
            position = self._step(Tensor.numpy, [value.position]) if value.is_deferred else value.position
            return position if convert is None else self._step(convert, [position])
        array = value.numpy() if isinstance(value, Tensor) else value
        if np.ndim(array):  # it may be large
            self.refuse()
        with np.errstate(all="ignore"):
            self.constants[position := self.new_position()] = frozen(array if convert is None else convert(array))
        return position


def recorded(function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any]) -> Recording | None:
    """For a call that has just succeeded."""
    recorder = _Recorder()
    args = recorder.placeholders(list(args))
    keywords = {name: recorder.placeholders(each) for name, each in keywords.items()}
    input_count = recorder.count
    try:
        with interpreting(recorder):
            result = function(*args, **keywords)
    except Exception:  # it needs more of a tensor than a placeholder has
        return None
    results = result if type(result) is tuple else (result,)
    if not all(type(each) is _Placeholder and each.position >= input_count for each in results):
        return None
    if recorder.is_refused or len(recorder.contexts) != 1:
        return None
    view = None
    if type(result) is tuple:
        outputs, result_type = tuple(each.position for each in result), tuple(each._type for each in result)
        if len(set(outputs)) < len(outputs) or any(each._base for each in result):  # they share their writes
            return None
    else:
        outputs, result_type = result.position, result._type
        if result._base is not None:
            if not (args and result._base[0] is args[0]):
                return None
            view = result._base[1:]
    replay = replay_of(recorder.steps, recorder.constants, input_count, outputs)
    return Recording(replay, recorder.contexts.pop(), result_type, view)
