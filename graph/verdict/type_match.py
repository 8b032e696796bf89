"""When a value has the type that is wanted of it, as a condition on the input sizes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...abstract import (
    UNKNOWN,
    Abstract,
    AbstractMap,
    AbstractOptional,
    AbstractScalar,
    AbstractSequence,
    AbstractTensor,
    AbstractTuple,
    Cond,
    Dim,
    DType,
    Rewriter,
    SymbolKind,
    all_of,
    eq,
    on_inputs_only,
    symbols_of,
    unknown_dtype,
)
from ...abstract.symbolic.dims import named_symbol


class Match(NamedTuple):
    cond: Cond = True  # what is known to be needed
    is_complete: bool = True  # whether that is enough, since nothing is unknown
    rests_on_data: bool = False  # whether the data decides some size on both sides, which is taken to match


_OPEN = Match(is_complete=False)


def all_match(matches: Iterable[Match]) -> Match:
    found = list(matches)
    return Match(
        all_of(*(each.cond for each in found)),
        all(each.is_complete for each in found),
        any(each.rests_on_data for each in found),
    )


def match_types(wanted: Abstract, actual: Abstract) -> Match:
    if UNKNOWN in (wanted, actual):
        return _OPEN
    match wanted, actual:
        case AbstractTensor(), AbstractTensor():
            shapes = (None if x.rank is None else x.shape.dims for x in (wanted, actual))
            return all_match([match_dtypes(wanted.dtype, actual.dtype), match_shapes(*shapes)])
        case AbstractScalar(), AbstractScalar():
            return match_dtypes(wanted.dtype, actual.dtype)
        case AbstractSequence(), AbstractSequence():
            return _match_sequences(wanted, actual)
        case AbstractTuple(), AbstractTuple() if len(wanted.items) == len(actual.items):
            return all_match(map(match_types, wanted.items, actual.items))
        case AbstractOptional(), AbstractOptional():
            is_known = None not in (wanted.present, actual.present)
            presence = Match(wanted.present == actual.present, True) if is_known else Match(rests_on_data=True)
            return all_match([presence, match_types(wanted.content, actual.content)])
        case AbstractMap(), AbstractMap() if (wanted.count is None) == (actual.count is None):
            count = match_dims(wanted.count or 0, actual.count or 0)
            return all_match([match_dtypes(wanted.key, actual.key), match_dtypes(wanted.value, actual.value), count])
    return Match(wanted == actual)


def match_dtypes(wanted: DType, actual: DType) -> Match:
    return _OPEN if unknown_dtype in (wanted, actual) else Match(wanted is actual)


def match_shapes(wanted: Sequence[Dim] | None, actual: Sequence[Dim] | None) -> Match:
    if wanted is None or actual is None:
        return _OPEN
    return all_match(map(match_dims, wanted, actual)) if len(wanted) == len(actual) else Match(False)


def match_dims(wanted: Dim, actual: Dim) -> Match:
    if any(each.kind is SymbolKind.UNKNOWN for dim in (wanted, actual) for each in symbols_of(dim)):
        return _OPEN
    if on_inputs_only(wanted):
        return Match(on_inputs_only(actual) and eq(wanted, actual))
    return Match(rests_on_data=True) if _form(wanted) == _form(actual) else _OPEN


def _form(dim: Dim) -> Dim:
    """`dim` with one name for all the data's sizes, so that a count differs from a count that is cut off."""
    counts = (each for each in symbols_of(dim) if each.kind is SymbolKind.DATA)
    return Rewriter(dict.fromkeys(counts, named_symbol("count", SymbolKind.DATA).dim))(dim)


def _match_sequences(wanted: AbstractSequence, actual: AbstractSequence) -> Match:
    whole = [match_dtypes(wanted.dtype, actual.dtype), match_dims(wanted.length, actual.length)]
    if wanted.items is not None and actual.items is not None:
        return all_match([*whole, *map(match_types, wanted.items, actual.items)])
    if wanted.shared is None or actual.shared is None:
        return all_match([*whole, Match(rests_on_data=True) if wanted.shared == actual.shared else _OPEN])
    for first, second in zip(wanted.shared, actual.shared, strict=False):
        if first is None or second is None:  # the items may differ on this axis
            whole.append(Match(rests_on_data=True) if first is second else _OPEN)
        else:
            whole.append(match_dims(first, second))
    return all_match([*whole, Match(len(wanted.shared) == len(actual.shared))])
