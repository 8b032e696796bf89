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
from ..kernels.registry import BUILT_IN_BACKENDS, Kernel, as_arrays, chosen_device, kernel_for
from ..kernels.specialising import Function, data_positions, frozen, is_body, run_and_specialise, with_constants
from ..primitives.core.conversion import Conversion, plan
from ..primitives.core.literals import literal_array
from ..primitives.core.primitive import Primitive, Result, Rules
from ..primitives.core.signature import bind, operand_name, parameter_of
from .quiet import Runner, quiet_runners
from .tensor import Tensor, type_key

_PACKAGE = __name__.partition(".")[0] + "."


class Parts(NamedTuple):
    """Those of a call with one result of a known shape, for a caller that converts its constants only once."""

    converters: Sequence[Function | None]  # of each argument of the kernel
    kernel: Function
    result: AbstractTensor


class CheckedCall(NamedTuple):
    """What is left of a call whose checks have passed."""

    function: Function  # of the arrays and numbers that do not decide the shape
    new_context: Callable[[], Runner]  # to run it in
    parts: Parts | None
    result_type: str | None  # if the result is one tensor, whose shape does not depend on the data


def first_call(primitive: Primitive, args: Sequence[Any], given: int) -> tuple[Any, CheckedCall | None]:
    """The resulting arrays, and a shortcut for calls with the same key, if that is sound.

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
    function = with_constants(function, {place: frozen(operands[i]) for place, i in enumerate(data) if i not in passed})
    converters = [_converter(steps[index]) for index in passed]
    shape = inferred.shape.static if isinstance(inferred, AbstractTensor) else None
    as_result = as_arrays if shape is None else np.asarray  # NumPy gives a scalar for rank 0
    kernel = function if shape else lambda *arrays: as_result(function(*arrays))
    is_built_in = _is_built_in(kernel_for(primitive, operands))
    return result, CheckedCall(
        _with_conversions(kernel, converters),
        quiet_runners(is_built_in),
        None if shape is None else Parts(converters, kernel, AbstractTensor(shape, result.dtype)),
        None if shape is None else type_key(as_dtype(result.dtype), shape),
    )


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
    needed = [(index, converter) for index, converter in enumerate(converters) if converter is not None]
    if not needed:
        return function

    def convert_and_run(*arguments: Any) -> Any:
        operands = list(arguments)
        for index, converter in needed:
            operands[index] = converter(operands[index])
        return function(*operands)

    return convert_and_run


def _verify(primitive: Primitive, inferred: Result, result: Any) -> None:
    """Later calls trust the rules, so hold them against the kernel once."""
    expected = inferred if isinstance(inferred, tuple) else (inferred,)
    made = result if isinstance(result, tuple) else (result,)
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
