"""The convert step of a call from Python: arguments become operands of the dtypes that the signature allows."""

from __future__ import annotations

import reprlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from ...abstract import UNKNOWN, Abstract, AbstractTensor, DType, abstract_of, dtypes, unknown_dtype
from ...checks import At, CheckAndConvert, CheckError
from .literals import abstract_literal, flatten, is_number, natural_dtype, plain
from .promotion import level, promote, promote_with_number
from .signature import Operand, Signature, Takes, operand_name, parameter_of

_KIND_NAMES = {Takes.TENSOR: "a tensor", Takes.NUMBER: "a number", Takes.TUPLE: "a tuple of numbers"}


class Conversion(NamedTuple):
    """How one argument becomes an operand."""

    operand: Abstract | None  # as the rules get it; None if it is left out
    literal: Any = None  # the number, dim or nested tuple of them, if the argument is not a tensor
    cast_to: DType | None = None  # set if the argument is a tensor of another dtype than the operand's


def convert(check: CheckAndConvert, signature: Signature, args: Sequence[Any]) -> list[Abstract | None]:
    """The operands for bound arguments."""
    return [step.operand for step in plan(check, signature, args)]


def plan(check: CheckAndConvert, signature: Signature, args: Sequence[Any]) -> list[Conversion]:
    """How to convert each of the bound arguments. Faults go to `check`, which also learns the operands' names.

    An argument that is refused gives an operand that is unknown in the refused respect.
    """
    steps = [_classify(check, signature, index, arg) for index, arg in enumerate(args)]
    _name_operands(check, signature, steps)
    targets = _target_dtypes(check, signature, steps)
    steps = [_converted(check, step, dtype) for step, dtype in zip(steps, targets, strict=True)]
    _name_operands(check, signature, steps)
    for index, step in enumerate(steps):
        allowed = parameter_of(signature, index).dtypes
        x = step.operand
        if isinstance(x, AbstractTensor) and allowed is not None and check.dtype(x, allowed) is not x.dtype:
            if step.literal is None:
                check.diagnostics[-1] = attrs.evolve(check.diagnostics[-1], help="convert it with `.astype(...)`")
            steps[index] = _without_dtype(step)
            if parameter_of(signature, index).promote:  # its fellows have the same fault
                steps = [_without_dtype(each) for each in steps]
                break
    _name_operands(check, signature, steps)
    return steps


def _name_operands(check: CheckAndConvert, signature: Signature, steps: Sequence[Conversion]) -> None:
    check.operands = [(operand_name(signature, index), step.operand) for index, step in enumerate(steps)]


def _without_dtype(step: Conversion) -> Conversion:
    if not isinstance(step.operand, AbstractTensor):
        return step
    return Conversion(AbstractTensor(step.operand.shape, unknown_dtype), step.literal)


def _classify(check: CheckAndConvert, signature: Signature, index: int, argument: Any) -> Conversion:
    """The argument as it is, if the parameter takes its kind. A literal has no elements yet."""
    parameter = parameter_of(signature, index)
    if argument is None:
        return Conversion(None)
    takes: Takes = Takes.TENSOR if parameter.takes is Takes.DTYPE else parameter.takes
    value = argument if isinstance(argument, np.generic) and Takes.NUMBER not in takes else plain(argument)
    if isinstance(value, tuple) or (is_number(value) and not isinstance(value, np.generic)):
        try:
            shape, items = flatten(value)
        except CheckError:
            shape, items = (), [None]
        if (Takes.TUPLE if shape else Takes.NUMBER) in takes and all(map(is_number, items)):
            return Conversion(AbstractTensor(shape, natural_dtype(value)), value)
    elif Takes.TENSOR in takes and (operand := _tensor_of(value)) is not None:
        return Conversion(operand)
    wanted = " or ".join(name for kind, name in _KIND_NAMES.items() if kind in takes)
    message = f"{check.subject} needs `{operand_name(signature, index)}` to be {wanted}, but got {_describe(value)}"
    could_wrap = Takes.TENSOR in takes and all(map(is_number, value if isinstance(value, tuple) else [value]))
    check.report("argument-kind", message, help="wrap it in `primcheck.Tensor(...)`" if could_wrap else None)
    return Conversion(UNKNOWN)


def _tensor_of(value: Any) -> Abstract | None:
    try:
        return abstract_of(value)
    except TypeError:
        return None


def _describe(value: Any) -> str:
    if isinstance(value, tuple) and any(hasattr(item, "shape") for item in value):
        return "a sequence that holds tensors"
    return f"the tensor {_tensor_of(value)}" if hasattr(value, "shape") else reprlib.repr(value)


def _target_dtypes(check: CheckAndConvert, signature: Signature, steps: Sequence[Conversion]) -> list[DType | None]:
    """The dtype that each operand takes; None for one that is absent or no tensor."""
    parameters = [parameter_of(signature, index) for index in range(len(steps))]
    promoted = [step for step, parameter in zip(steps, parameters, strict=True) if parameter.promote]
    common = _common_dtype(check, promoted)
    targets: list[DType | None] = []
    for step, parameter in zip(steps, parameters, strict=True):
        if not isinstance(step.operand, AbstractTensor):
            targets.append(None)
        elif parameter.promote:
            targets.append(_allowed_dtype(parameter, common))
        elif step.literal is None:
            targets.append(_allowed_dtype(parameter, step.operand.dtype))
        else:
            targets.append(_literal_dtype(parameter, step.operand.dtype))
    for index, parameter in enumerate(parameters):
        if parameter.like is not None and steps[index].literal is not None:
            targets[index] = targets[[each.name for each in signature].index(parameter.like)] or targets[index]
    return targets


def _common_dtype(check: CheckAndConvert, steps: Sequence[Conversion]) -> DType:
    tensors = [step.operand for step in steps if step.literal is None and isinstance(step.operand, AbstractTensor)]
    numbers = [step.operand for step in steps if step.literal is not None and isinstance(step.operand, AbstractTensor)]
    ordered = [*tensors, *numbers]
    common = ordered[0].dtype if ordered else unknown_dtype
    for position, x in enumerate(ordered[1:], start=1):
        promoted = (promote if position < len(tensors) else promote_with_number)(common, x.dtype)
        if promoted is None:
            other = x.dtype if position < len(tensors) else "a Python number"
            message = f"{check.subject} cannot promote {common} and {other} to one dtype"
            places = [At(ordered[0], None, "dtype"), At(x, None, "dtype")]
            check.report("dtype-mismatch", message, places, help="give them one dtype with `.astype(...)`")
            return unknown_dtype
        common = promoted
    return common


def _allowed_dtype(parameter: Operand, dtype: DType) -> DType:
    other = parameter.others_to
    if other is None or parameter.dtypes is None or dtype in parameter.dtypes:
        return dtype
    widens = level(dtype) < level(other) or promote(dtype, other) is other
    return other if widens or (other is dtypes.bool_ and dtype in dtypes.NUMBERS) else dtype


def _literal_dtype(parameter: Operand, natural: DType) -> DType:
    """A literal has no width of its own, and an int may stand for a float."""
    if parameter.dtypes is None or natural in parameter.dtypes:
        return natural
    usual = (dtypes.int32, dtypes.float32, dtypes.float64) if natural.is_integer else (dtypes.float64,)
    fitting = [dtype for dtype in usual if dtype in parameter.dtypes and natural is not dtypes.bool_]
    return fitting[0] if fitting else natural


def _converted(check: CheckAndConvert, step: Conversion, dtype: DType | None) -> Conversion:
    x = step.operand
    if dtype is None or not isinstance(x, AbstractTensor):
        return step
    if step.literal is not None:
        try:
            return step._replace(operand=abstract_literal(step.literal, dtype))
        except CheckError as error:
            message = f"{check.subject} cannot convert {reprlib.repr(step.literal)} to {dtype}, which does not hold it"
            check.report("invalid-value", message, help=error.diagnostics[0].help)
            return step._replace(operand=AbstractTensor(x.shape, dtype))
    if dtype is x.dtype:
        return step
    if dtype.is_integer:  # promotion only widens, so the elements stay what they were
        return Conversion(AbstractTensor(x.shape, dtype, elements=x.elements, spans=x.spans), cast_to=dtype)
    return Conversion(AbstractTensor(x.shape, dtype), cast_to=dtype)
