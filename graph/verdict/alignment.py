"""Gives a new model the inputs of an old one, axis by axis, so that both are checked in the old one's sizes."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import attrs

from ...abstract import (
    UNKNOWN,
    Abstract,
    AbstractMap,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Cond,
    Dim,
    Expr,
    Predicate,
    Rewriter,
    Shape,
    Symbol,
    all_of,
    dims_in,
    eq,
    map_dims,
    on_inputs_only,
    symbol,
    symbols_of,
    unknown_dtype,
)
from ...abstract.symbolic.dims import named_symbol
from ...checks import Diagnostic
from ..inference.setting import Setting
from ..inputs import stated_part
from ..ir import Graph


class Axis(NamedTuple):
    """An axis of an input that both models have."""

    input: str  # as the new model calls it
    position: int
    old: Dim
    new: Dim  # as the new model declares it


class Fit(NamedTuple):
    """What the new model's declarations need of the old one's sizes."""

    cond: Cond | None  # None if that is unknown
    reason: str  # follows "the new model"


class Alignment(NamedTuple):
    setting: Setting  # of the new model
    fits: list[Fit]
    findings: list[Diagnostic]  # the inputs that differ at every size
    doubts: list[str]  # what could not be compared


def align(old: Setting, new: Graph, pairs: Mapping[str, str]) -> Alignment:
    """`pairs` has the new name of each input that callers of the old model give."""
    given = {**old.graph.inputs, **old.inputs}
    axes, findings, doubts = list[Axis](), [], []
    fed: dict[str, Abstract] = {}
    for name, new_name in pairs.items():
        was, now = _unwrapped(given[name], new.inputs[new_name]), new.inputs[new_name]
        takes = _takes(now, was)
        change = f"the input `{name}` was {given[name]}, and is now {now}"
        if takes is None:
            doubts.append(change)
        elif not takes:
            findings.append(Diagnostic("input-changed", change))
        if type(was) is type(now) and _has_same_rank(was, now):
            axes += _axes(new_name, was, now)
            fed[new_name] = was

    solved = _solved(axes)
    symbols = dict(old.graph.symbols)
    in_old_sizes = Rewriter(solved | _own_sizes(new, solved, symbols))
    inputs: dict[str, Abstract] = {}
    for name, declared in new.inputs.items():
        if name in fed:
            inputs[name] = _fed(fed[name], map_dims(declared, in_old_sizes))
        elif isinstance(declared, AbstractOptional) and name not in pairs.values():
            inputs[name] = AbstractOptional(map_dims(declared.content, in_old_sizes), present=False)
        elif any(dims_in(declared)):
            inputs[name] = new.weights[name].abstract if name in new.weights else map_dims(declared, in_old_sizes)

    fits = [_fit(axis, axes, solved) for axis in axes]
    for part in stated_part(new.premise, new.inputs.values()):
        fits.append(Fit(in_old_sizes(part) if part.symbols <= solved.keys() else None, f"is only for {part}"))
    graph = copy.copy(new)
    graph.symbols, graph.premise = symbols, old.graph.premise
    flags = {flag: pairs[name] for flag, name in old.flags.items() if pairs.get(name) in fed}
    setting = Setting(graph, inputs, flags=flags)
    return Alignment(setting, [fit for fit in fits if fit.cond is not True], findings, doubts)


def _unwrapped(was: Abstract, now: Abstract) -> Abstract:
    """What a caller gave for an input, as the new model sees it if it has made that input optional."""
    is_newly_optional = isinstance(now, AbstractOptional) and not isinstance(was, AbstractOptional)
    return AbstractOptional(was, present=True) if is_newly_optional else was


def _dims(value: Abstract) -> tuple[Dim | None, ...] | None:
    match value:
        case AbstractTensor() if value.rank is not None:
            return value.shape.dims
        case AbstractSequence():
            return value.shared
        case AbstractOptional():
            return _dims(value.content)
    return None


def _has_same_rank(was: Abstract, now: Abstract) -> bool:
    before, after = _dims(was), _dims(now)
    return after is None or (before is not None and len(before) == len(after))


def _takes(now: Abstract, was: Abstract) -> bool | None:
    """Whether an input takes what it used to, but for the sizes of a tensor. None if the old type does not tell."""
    if now == UNKNOWN or was == UNKNOWN:
        return True if now == UNKNOWN else None
    match was, now:
        case AbstractOptional(), AbstractOptional():
            return _takes(now.content, was.content)
        case AbstractMap(), AbstractMap():
            return (was.key, was.value, was.count is None) == (now.key, now.value, now.count is None)
        case (
            AbstractTensor(dtype=old) | AbstractSequence(dtype=old),
            AbstractTensor(dtype=new) | AbstractSequence(dtype=new),
        ):
            before, after = _dims(was), _dims(now)
            if type(was) is not type(now) or (unknown_dtype not in (old, new) and old is not new):
                return False
            if (before is None and after is not None) or (old is unknown_dtype and new is not unknown_dtype):
                return None
            # The items of a sequence may have differed on an axis that is now fixed.
            is_fixed_anew = (a is None and b is not None for a, b in zip(before or (), after or (), strict=False))
            return _has_same_rank(was, now) and not any(is_fixed_anew)
    return was == now


def _axes(name: str, was: Abstract, now: Abstract) -> Iterator[Axis]:
    for index, (old, new) in enumerate(zip(_dims(was) or (), _dims(now) or (), strict=False)):
        if old is not None and new is not None:
            yield Axis(name, index, old, new)


def _solved(axes: list[Axis]) -> dict[Symbol, Dim]:
    """Each size of the new model in those of the old: from an axis that is that size, or else is linear in it."""
    solved: dict[Symbol, Dim] = {}
    pending = sorted((axis for axis in axes if isinstance(axis.new, Expr)), key=lambda axis: not _is_lone(axis.new))
    while True:
        count = len(solved)
        for axis in pending:
            unknown = symbols_of(axis.new) - solved.keys()
            if len(unknown) == 1 and isinstance(axis.new, Expr):
                (size,) = unknown
                factor = axis.new.terms.get((size,), 0)
                rest = axis.new - factor * size.dim
                if factor > 0 and size not in symbols_of(rest):
                    solved[size] = (axis.old - Rewriter(solved)(rest)) // factor
        if len(solved) > count:
            continue
        # What both models spell alike needs no solving, however it is made.
        alike = (axis for axis in pending if axis.new == axis.old and symbols_of(axis.new).isdisjoint(solved))
        if (same := next(alike, None)) is None:
            return solved
        solved |= {size: size.dim for size in symbols_of(same.new)}


def _is_lone(dim: Dim) -> bool:
    return isinstance(dim, Expr) and isinstance(dim.atom, Symbol)


def _own_sizes(new: Graph, solved: Mapping[Symbol, Dim], symbols: dict[str, str]) -> dict[Symbol, Dim]:
    """New names for the sizes that only the new model has, which are added to `symbols`."""
    renamed: dict[Symbol, Dim] = {}
    for identifier, declared in new.symbols.items():
        if (size := named_symbol(identifier)) not in solved:
            while identifier in symbols:
                identifier += "_"
            symbols[identifier] = declared
            renamed[size] = symbol(identifier)
    return renamed


def _fed(was: Abstract, declared: Abstract) -> Abstract:
    """What the new model is given: the old input, with the dtype and the fixed sizes that it declares."""
    match was, declared:
        case AbstractOptional(), AbstractOptional():
            return attrs.evolve(was, content=_fed(was.content, declared.content))
        case AbstractTensor(), AbstractTensor():
            dtype = was.dtype if declared.dtype is unknown_dtype else declared.dtype
            shape = was.shape
            if declared.rank is not None:
                shape = Shape([b if isinstance(b, int) else a for a, b in zip(shape, declared.shape, strict=True)])
            return was if (shape, dtype) == (was.shape, was.dtype) else AbstractTensor(shape, dtype)
        # Each model has a symbol of its own for a length, by which it knows that the data decides that.
        case AbstractSequence(), AbstractSequence() if _takes(declared, was):
            return was if was.items is not None else attrs.evolve(was, length=declared.length)
    return was if declared == UNKNOWN else declared


def _fit(axis: Axis, axes: list[Axis], solved: Mapping[Symbol, Dim]) -> Fit:
    place = f"axis {axis.position} of `{axis.input}`"
    if isinstance(axis.new, int):
        return Fit(eq(axis.old, axis.new) if on_inputs_only(axis.old) else None, f"has {place} fixed at {axis.new}")
    first = next(each for each in axes if each.new == axis.new)
    reason = f"declares {place} as `{axis.new}`"
    if first is not axis:
        reason += f", which ties it to axis {first.position} of `{first.input}`"
    if not axis.new.symbols <= solved.keys():
        return Fit(None, reason)
    cond = all_of(eq(axis.old, Rewriter(solved)(axis.new)), *(solved[size] >= 0 for size in axis.new.symbols))
    return Fit(None if isinstance(cond, Predicate) and not on_inputs_only(cond) else cond, reason)
