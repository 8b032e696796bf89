"""Types as a runtime's kernels spell them: `float`, `seq(int64)`, `optional(seq(double))`."""

from __future__ import annotations

import re

from ....abstract import Abstract, AbstractMap, AbstractOptional, AbstractSequence, AbstractTensor, unknown_dtype
from ..tensors import DTYPES, TYPE_NAMES, dtype_named
from ..types import has_element_type

_NAMES = {DTYPES[code]: name for code, name in TYPE_NAMES.items()}


def type_name(value: Abstract) -> str | None:
    """None if the type is not known."""
    if isinstance(value, AbstractTensor):
        return None if value.dtype is unknown_dtype else _NAMES.get(value.dtype)
    if not has_element_type(value):
        return None
    match value:
        case AbstractSequence():
            return f"seq({_NAMES.get(value.dtype)})"
        case AbstractOptional():
            return f"optional({type_name(value.content)})"
        case AbstractMap():
            one = f"map({_NAMES.get(value.key)},{_NAMES.get(value.value)})"
            return one if value.count is None else f"seq({one})"
    return None


def shown(name: str) -> str:
    """With the dtypes as reports name them."""
    return re.sub(
        r"\w+", lambda word: word[0] if (dtype := dtype_named(word[0])) is unknown_dtype else dtype.name, name
    )
