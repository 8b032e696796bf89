"""Takes a term apart into the cases of its `min`, `max` and `if`."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...abstract.symbolic.dims import Expr, Term
from ...abstract.symbolic.evaluation import Rewriter, atoms_in
from ...abstract.symbolic.piecewise import Extremum, Select
from ...abstract.symbolic.predicates import Compare, Junction
from .samples import Mask, Samples

_MAX_CASES = 24
_MAX_BOUNDARIES = 16


class Cases(NamedTuple):
    forms: dict[Any, Mask]  # what the term becomes in a case, and at which samples
    boundaries: list[Expr]  # the dims whose signs tell the cases apart, or decide a condition


def cases_of(term: Term, samples: Samples) -> Cases:
    """The commonest cases. This adds samples at their boundaries, where the rarer ones are found."""
    samples.add_boundaries(_met_by(term, samples).boundaries)
    return _met_by(term, samples)


def _met_by(term: Term, samples: Samples) -> Cases:
    forms: dict[Any, Mask] = {}
    compared = _compared(term)
    pending: list[tuple[Any, Mask]] = [(term, samples.all)]
    for _ in range(4 * _MAX_CASES):
        if not pending or len(forms) == _MAX_CASES:
            break
        pending.sort(key=lambda case: case[1].bit_count())
        form, left = pending.pop()
        atom = next((atom for atom in atoms_in(form) if isinstance(atom, Extremum | Select)), None)
        if atom is None:
            forms[form] = forms.get(form, 0) | left
            compared += _compared(form)
            continue
        for guard, value in atom.cases():
            compared += _compared(guard)
            if taken := left & samples.where(guard):
                pending.append((Rewriter({atom: value})(form), taken))
                left &= ~taken
    boundaries = sorted(dict.fromkeys(compared), key=lambda dim: dim.complexity)
    distinct = [dim for index, dim in enumerate(boundaries) if -dim not in boundaries[:index]]
    return Cases(forms, distinct[:_MAX_BOUNDARIES])


def _compared(term: Term | int) -> list[Expr]:
    if isinstance(term, Junction):
        return [dim for part in term.parts for dim in _compared(part)]
    return [term.expr] if isinstance(term, Compare) else []
