"""The whole of an eager call: convert, check, infer, run. What a repeat of it still has to do is kept."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..abstract import Abstract, AbstractTensor, DType, as_dtype, unknown_dtype
from ..abstract.conformance import Conformance
from ..abstract.dtypes import exact_array
from ..abstract.elements import MAX_ELEMENTS
from ..checks import CheckAndConvert, error_from, make_error
from ..kernels.registry import BUILT_IN_BACKENDS, Kernel, chosen_device, kernel_for
from ..kernels.replays import Function, Step, replay_of, with_constants
from ..kernels.specialising import data_positions, frozen, giving_arrays, is_body, run_and_specialise
from ..primitives.core.conversion import Conversion, plan
from ..primitives.core.literals import literal_array
from ..primitives.core.primitive import Primitive, Result, Rules
from ..primitives.core.signature import bind, operand_name, parameter_of
from .quiet import Runner, quiet_runners
from .tensor import Tensor, type_key

_PACKAGE = __name__.partition(".")[0] + "."


class Parts(NamedTuple):
    """Those of a call whose results have known shapes, for a caller that converts its constants only once."""

    converters: Sequence[Function | None]  # of each argument of the kernel
    kernel: Function
    result: AbstractTensor | tuple[AbstractTensor, ...]


class CheckedCall(NamedTuple):
    """What is left of a call whose checks have passed."""

    function: Function  # of the arrays and numbers that do not decide the shape
    new_context: Callable[[], Runner]  # to run it in
    parts: Parts | None
    result_type: str | tuple[str, ...] | None  # if the results are tensors whose shapes do not depend on the data


def first_call(primitive: Primitive, args: Sequence[Any], given: int) -> tuple[Any, CheckedCall | None]:
    """The resulting arrays, and what later calls with the same key have to do, if it is sound to skip their checks.

    The arguments are plain, and are `given` many once a sequence of operands is spread out.
    """
    bound = bind(primitive.name, primitive.signature, args)
    deciding = [parameter_of(primitive.signature, index).decides_shape for index in range(len(bound))]
    check, steps, inferred = _check(primitive, bound, deciding)
    is_repeatable = not check.lacked_values and all(map(_is_small_key, steps, deciding))
    if check.lacked_values:  # a rule reads elements that are not part of the key
        check, steps, inferred = _check(primitive, bound, [True] * len(bound))

    with np.errstate(all="ignore"):
        operands = [_operand(argument, step) for argument, step in zip(bound, steps, strict=True)]
        result, function = run_and_specialise(primitive, operands, replay=is_repeatable and not check.new_symbols)
    _verify(primitive, inferred, result)
    for notice in check.diagnostics:
        _warn(str(notice))
    if check.diagnostics or not is_repeatable:
        return result, None

    # The interpreter passes on the tensors and the numbers that it was given. Any other data are constant.
    data = data_positions(primitive, operands)
    passed = [i for i in data if i < given and isinstance(bound[i], Tensor | int | float | complex)]
    constants = {place: frozen(operands[index]) for place, index in enumerate(data) if index not in passed}
    function = giving_arrays(with_constants(function, constants, len(data)), result)
    converters = [_converter(steps[index]) for index in passed]
    new_context = quiet_runners(_is_built_in(kernel_for(primitive, operands)))
    shapes = [each.shape.static if isinstance(each, AbstractTensor) else None for each in _as_tuple(inferred)]
    if None in shapes or isinstance(result, tuple) != isinstance(inferred, tuple):
        return result, CheckedCall(_with_conversions(function, converters), new_context, None, None)
    made = tuple(AbstractTensor(each.shape, each.dtype) for each in _as_tuple(result))
    types = tuple(type_key(as_dtype(each.dtype), each.shape) for each in _as_tuple(result))
    parts = Parts(converters, function, made if isinstance(result, tuple) else made[0])
    result_type = types if isinstance(result, tuple) else types[0]
    return result, CheckedCall(_with_conversions(function, converters), new_context, parts, result_type)


def _as_tuple(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def _check(
    primitive: Primitive, bound: Sequence[Any], readable: Sequence[bool]
) -> tuple[CheckAndConvert, list[Conversion], Result]:
    """Convert, check and infer, reading the values of the `readable` arguments only."""
    check = CheckAndConvert(subject=primitive.name)
    arguments = [
        AbstractTensor(arg.shape, arg.dtype) if isinstance(arg, Tensor) and not is_readable else arg
        for arg, is_readable in zip(bound, readable, strict=True)
    ]
    steps = plan(check, primitive.signature, arguments)
    if check.failed:
        raise error_from(check.diagnostics)
    operands: list[Abstract | None] = [
        step.operand.bare() if isinstance(step.operand, AbstractTensor) and not is_readable else step.operand
        for step, is_readable in zip(steps, readable, strict=True)
    ]
    check.operands = [(operand_name(primitive.signature, index), each) for index, each in enumerate(operands)]
    inferred = Rules(check).infer(primitive, operands)
    if check.failed:
        raise error_from(check.diagnostics)
    return check, steps, inferred


def _is_small_key(step: Conversion, decides_shape: bool) -> bool:
    """Whether the cache can afford to keep what this argument adds to the key."""
    if not isinstance(step.operand, AbstractTensor) or not (decides_shape or step.literal is not None):
        return True
    return bool(step.operand.shape.size <= MAX_ELEMENTS) and step.operand.dtype.kind != "string"


def _operand(argument: Any, step: Conversion) -> Any:
    converter = _converter(step)
    value = argument.numpy() if isinstance(argument, Tensor) else argument
    return value if converter is None else converter(value)


def _converter(step: Conversion) -> Function | None:
    """What makes the operand from an array or a literal; None if it is one already."""
    if step.literal is not None and isinstance(step.operand, AbstractTensor):
        return partial(_literal_array, step.operand.dtype)
    return None if step.cast_to is None else partial(np.asarray, dtype=step.cast_to.numpy)


def _literal_array(dtype: DType, literal: Any) -> np.ndarray:
    try:
        return exact_array(literal, dtype)
    except (OverflowError, ValueError):
        return literal_array(literal, dtype)  # which explains the refusal


def _with_conversions(function: Function, converters: Sequence[Function | None]) -> Function:
    count = len(converters)
    steps = [Step(convert, [index], index) for index, convert in enumerate(converters) if convert is not None]
    return replay_of([*steps, Step(function, list(range(count)), count)], {}, count, count)


def _verify(primitive: Primitive, inferred: Result, result: Any) -> None:
    """Later calls trust the rules, so hold them against the kernel once."""
    expected, made = _as_tuple(inferred), _as_tuple(result)
    if len(expected) == len(made) and all(map(Conformance().fits, expected, made)):
        return
    if isinstance(inferred, AbstractTensor) and inferred.rank is None and inferred.dtype is unknown_dtype:
        return
    found = [AbstractTensor(x.shape, x.dtype) if isinstance(x, np.ndarray) else type(x).__name__ for x in made]
    message = f"the kernel of {primitive.name} returned {found}, but its rules infer {list(expected)}"
    raise make_error("invalid-value", message, help="`primcheck.testing.check_rules` holds one against the other")


def _is_built_in(kernel: Kernel) -> bool:
    """A body counts if the backend is built in too, since it calls that backend's kernels."""
    if is_body(kernel):
        return chosen_device.get().backend in BUILT_IN_BACKENDS
    return getattr(kernel.function, "__module__", "").startswith(_PACKAGE)


def _warn(notice: str) -> None:
    """Attribute the warning to the caller's line."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(notice, stacklevel=level)
