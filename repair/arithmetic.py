"""Nodes that compute sizes, and the tensors that follow from them, when the model runs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from itertools import groupby

from ..abstract import Dim, DType, Expr, Symbol
from ..abstract.symbolic.dims import Atom
from ..abstract.symbolic.division import FloorDiv
from ..abstract.symbolic.evaluation import atoms_in
from ..formats.onnx.tensors import ELEMENT_TYPES
from .choices import ConflictError
from .draft import Draft


def size(draft: Draft, dim: Dim) -> str:
    """An int64 vector that holds `dim`.

    It is worked out from the inputs' shapes where it can be. A Shape of an inner value would keep a runtime from
    fusing the nodes on both sides of that value.
    """
    if isinstance(dim, int):
        return draft.constant([dim])
    if dim in draft.homes and (isinstance(dim.atom, Symbol) or not _is_arithmetic(draft, dim)):
        name, axis = draft.homes[dim]
        return draft.add("Gather", draft.add("Shape", name), draft.constant([axis]))
    terms = []
    for monomial, coefficient in dim.terms.items():
        factors = [_atom(draft, atom) for atom in monomial]
        if coefficient != 1 or not factors:
            factors.append(draft.constant([coefficient]))
        terms.append(reduce(partial(draft.add, "Mul"), factors))
    return reduce(partial(draft.add, "Add"), terms)


def _is_arithmetic(draft: Draft, dim: Expr) -> bool:
    atoms = atoms_in(dim)
    return all(atom.dim in draft.homes if isinstance(atom, Symbol) else _is_division(draft, atom) for atom in atoms)


def _is_division(draft: Draft, atom: Atom) -> bool:
    """Whether Div computes it. That rounds towards zero, and `//` rounds down."""
    return isinstance(atom, FloorDiv) and draft.scope.facts.proves(atom.numerator >= 0)


def _atom(draft: Draft, atom: Atom) -> str:
    if isinstance(atom, FloorDiv) and _is_division(draft, atom):
        return draft.add("Div", size(draft, atom.numerator), size(draft, atom.denominator))
    if atom.dim in draft.homes:
        return size(draft, atom.dim)
    if isinstance(atom, FloorDiv):
        numerator, denominator = size(draft, atom.numerator), size(draft, atom.denominator)
        remainder = draft.add("Mod", numerator, denominator, since=10)
        return draft.add("Div", draft.add("Sub", numerator, remainder), denominator)
    raise ConflictError(f"the size {atom} is needed, and no value has it")


def vector(draft: Draft, dims: Sequence[Dim]) -> str:
    parts = []
    for is_constant, run in groupby(dims, lambda dim: isinstance(dim, int)):
        if is_constant:
            parts.append(draft.constant([dim for dim in run if isinstance(dim, int)]))
        else:
            parts += [size(draft, dim) for dim in run]
    if len(parts) > 1:
        return draft.add("Concat", *parts, axis=0)
    return parts[0] if parts else draft.constant([])


def reshaped(draft: Draft, name: str, dims: Sequence[Dim]) -> str:
    if draft.dims(name) == tuple(dims):
        return name
    symbolic = [dim for dim in dims if isinstance(dim, Expr)]
    target = [-1 if isinstance(dim, Expr) else dim for dim in dims] if len(symbolic) == 1 else dims
    return draft.add("Reshape", name, vector(draft, target))


def expanded(draft: Draft, name: str, dims: Sequence[Dim]) -> str:
    return name if draft.dims(name) == tuple(dims) else draft.add("Expand", name, vector(draft, dims), since=8)


def cast(draft: Draft, name: str, dtype: DType) -> str:
    return name if draft.tensor(name).dtype is dtype else draft.add("Cast", name, to=ELEMENT_TYPES[dtype])


def positions(draft: Draft, count: Dim, axis: int, rank: int) -> str:
    """The int64 numbers from 0 up to `count`, along one axis of a tensor of this rank."""
    limit = reshaped(draft, size(draft, count), [])
    numbers = draft.add("Range", draft.constant(0), limit, draft.constant(1), since=11)
    return reshaped(draft, numbers, [count if each == axis else 1 for each in range(rank)])
