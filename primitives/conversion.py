"""The convert step of a call from Python: arguments become operands of the dtypes that the signature allows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..abstract import Abstract, AbstractTensor, abstract_of
from ..checks import CheckAndConvert
from .base import Primitive
from .literals import LITERALS, abstract_literal, literal_dtype
from .signature import operand_name, parameter_of


def convert(check: CheckAndConvert, primitive: Primitive, args: Sequence[Any]) -> list[Abstract | None]:
    """The operands for bound arguments."""
    signature = primitive.signature
    operands = [
        None
        if arg is None
        else abstract_literal(arg, literal_dtype(signature, args, index))
        if isinstance(arg, LITERALS)
        else abstract_of(arg)
        for index, arg in enumerate(args)
    ]
    check.operands = [(operand_name(signature, index), operand) for index, operand in enumerate(operands)]
    for index, operand in enumerate(operands):
        if isinstance(operand, AbstractTensor) and (allowed := parameter_of(signature, index).dtypes) is not None:
            check.dtype(operand, allowed)
    return operands
