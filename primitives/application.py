"""Applies a primitive's rules to abstract operands. Unknown ranks and failures are handled here, not in the rules."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from ..abstract import (
    ANY_RANK,
    UNKNOWN,
    Abstract,
    AbstractMap,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    DType,
    RankLimitError,
    UnknownRankError,
    abstract_of,
    map_dims,
)
from ..checks import At, CheckAndConvert, Unknowable, error_from
from .base import Composite, Primitive, Result, interpreting
from .conversion import convert
from .literals import LITERALS, abstract_literal, literal_dtype
from .signature import bind, parameter_of

T = TypeVar("T")
Operands: TypeAlias = "Sequence[Abstract | None]"
# Adds the elements that the kernel can work out to a result. This layer cannot reach the kernels itself.
Fold: TypeAlias = "Callable[[Primitive, Operands, Result], Result]"

_KIND_NAMES = {
    AbstractTensor: "a tensor",
    AbstractSequence: "a sequence",
    AbstractOptional: "an optional",
    AbstractMap: "a map",
}


class Rules:
    """The interpreter that infers. Findings go to `check`."""

    def __init__(self, check: CheckAndConvert, fold: Fold | None = None) -> None:
        self.check, self.fold = check, fold

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Result:
        """A call from a composite's body."""
        bound = bind(self.check.subject, primitive.signature, args, keywords)
        operands = [
            abstract_literal(arg, literal_dtype(primitive.signature, bound, index))
            if isinstance(arg, LITERALS)
            else None if arg is None else abstract_of(arg)
            for index, arg in enumerate(bound)
        ]  # fmt: skip
        return self.infer(primitive, operands)

    def infer(self, primitive: Primitive, operands: Operands) -> Result:
        check = self.check
        if not self._kinds_fit(primitive, operands):
            return UNKNOWN
        result: Result | None
        if isinstance(primitive, Composite):
            result = self._attempt(self._run_body, primitive, operands)
        else:
            result = self._attempt(primitive.infer_result, check, *operands)
        if result is not None:
            return result
        dtypes = self._attempt(primitive.infer_type, check, *operands)
        if dtypes is None:
            return UNKNOWN
        has_rule = not isinstance(primitive, Composite)
        shapes: Any = self._attempt(primitive.infer_shape, check, *operands) if has_rule else None
        if isinstance(dtypes, DType):
            result = AbstractTensor(ANY_RANK if shapes is None else shapes, dtypes)
        else:
            pairs = zip([ANY_RANK] * len(dtypes) if shapes is None else shapes, dtypes, strict=True)
            result = tuple(AbstractTensor(shape, dtype) for shape, dtype in pairs)
        if shapes is None or check.failed:
            return result
        result = self._attempt(primitive.infer_value, check, result, *operands, quietly=True) or result
        return self.fold(primitive, operands, result) if self.fold else result

    def _run_body(self, composite: Composite, operands: Operands) -> Result:
        composite.require(self.check, *operands)
        with interpreting(self):
            result: Result = composite.body(*operands)
        return result

    def _attempt(self, rule: Callable[..., T], *args: Any, quietly: bool = False) -> T | None:
        """What the rule returns, or None if it cannot go on."""
        try:
            return rule(*args)
        except Unknowable:
            pass
        except UnknownRankError:
            if not quietly:
                self.check.cannot_check("an input has an unknown rank")
        except RankLimitError as error:
            self.check.report("rank-mismatch", f"{self.check.subject} cannot make its result: {error}")
        except (ArithmeticError, LookupError, ValueError, TypeError):
            # After a refuted requirement a rule may be working with nonsense; the fault is already on record.
            if not self.check.failed:
                raise
        return None

    def _kinds_fit(self, primitive: Primitive, operands: Operands) -> bool:
        for index, operand in enumerate(operands):
            kind = parameter_of(primitive.signature, index).kind
            if operand is None or isinstance(operand, kind):
                continue
            if operand == UNKNOWN:
                self.check.cannot_check("an input is unknown")
            else:
                wanted = " or ".join(
                    _KIND_NAMES.get(k, k.__name__) for k in (kind if isinstance(kind, tuple) else (kind,))
                )
                needs = "{} to be {}", self.check.name_of(operand), wanted
                self.check.require(False, "argument-kind", *needs, got=operand, at=[At(operand)])
            return False
        return True


def infer_call(primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Result:
    """Convert, check and infer one call on its own, raising CheckError if it is refused."""
    check = CheckAndConvert(subject=primitive.name)
    operands = convert(check, primitive, bind(primitive.name, primitive.signature, args, keywords))
    result = Rules(check).infer(primitive, operands)
    if check.failed:
        raise error_from(check.diagnostics)
    if isinstance(result, tuple):
        return tuple(map_dims(each, check.simplify) for each in result)
    return map_dims(result, check.simplify)
