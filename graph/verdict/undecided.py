"""Says why a verdict is undecided: where inference lost a value, and what the caller could give to get it back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ...abstract import AbstractTensor, Symbol, SymbolKind, dims_in
from ...checks import Diagnostic
from ..inference.analysis import Analysis
from ..inference.data_dependence import Elements, Subject, deciding_inputs, sources_of
from ..inference.scope import Finding, Site
from .placing import placed, title

_MAX_NOTES = 5
_MAX_OPTIONS = 4  # in the advice


def undecided_notes(
    analysis: Analysis, reasons: Sequence[tuple[Site, str]], lost: Mapping[Site, Sequence[Subject]]
) -> list[Diagnostic]:
    """One for each loss, at the first node that it leaves unchecked. `lost` has what each node would need."""
    search = _LossSearch(analysis)
    found: dict[object, tuple[Site, str, Site | None]] = {}
    for site, reason in reasons:
        if any(each.code == "undecided-branch" for each in site.node.operation.findings):
            continue  # a way that a trace could not follow has said why
        loss = search.first_loss(lost.get(site, ()))
        found.setdefault((loss or site).node, (site, reason, loss))
    advice = _way_to_a_decision(analysis, [loss for _, _, loss in found.values()])
    notes = []
    for site, reason, loss in list(found.values())[:_MAX_NOTES]:
        message = f"cannot tell whether {site.node.operation.name} works: {reason}"
        if loss is not None:
            message += f"; it was lost at {title(loss)}"
        note = Diagnostic("undecided", message, origins=(loss.node.value,) if loss else (), help=advice)
        notes.append(placed(Finding(note, site), None))
    return notes


class _LossSearch:
    """Goes back from what is unknown, to a node that knew all that it needed and still has an unknown result."""

    def __init__(self, analysis: Analysis) -> None:
        self._data, self._causes = analysis.data, analysis.scope.shared.causes
        self._losses: dict[Subject, Site | None] = {}

    def first_loss(self, subjects: Sequence[Subject]) -> Site | None:
        passed: dict[Subject, None] = {}
        loss = None
        while unknown := [each for each in subjects if each not in passed and self._is_lost(each)]:
            subject = min(unknown, key=_age)
            if subject in self._losses:
                loss = self._losses[subject]
                break
            passed[subject] = None
            loss, subjects = self._maker(subject), list(self._sources(subject))
        self._losses |= dict.fromkeys(passed, loss)
        return loss

    def _is_lost(self, subject: Subject) -> bool:
        if isinstance(subject, Symbol):
            is_unknown = subject.kind in (SymbolKind.DATA, SymbolKind.UNKNOWN)
        elif isinstance(x := subject.abstract, AbstractTensor) and x.is_known:
            is_unknown = any(self._is_lost(symbol) for dim in dims_in(x) for symbol in dim.symbols)
        else:
            is_unknown = x is not None
        return is_unknown and not self._data.reaches([subject])

    def _maker(self, subject: Subject) -> Site | None:
        if isinstance(subject, Symbol):
            cause = self._causes.get(subject)
            return cause if isinstance(cause, Site) else None
        node = subject.scope.graph.producers.get(subject.name)
        return Site(subject.scope, node) if node else None

    def _sources(self, subject: Subject) -> Iterator[Subject]:
        if isinstance(subject, Elements):
            yield from sources_of(subject, self._causes)
        elif (site := self._maker(subject)) is not None:
            yield from (Elements(site.scope, name) for name in deciding_inputs(site.node))
            yield from _symbols_read(site)


def _age(subject: Subject) -> int:
    """Values come first, and then the oldest size, so that the same model always gets the same answer."""
    return subject.serial if isinstance(subject, Symbol) else -1


def _symbols_read(site: Site) -> Iterator[Symbol]:
    for name in site.node.reads:
        if (x := site.scope.values[name]) is not None:
            yield from (symbol for dim in dims_in(x) for symbol in dim.symbols)


def _way_to_a_decision(analysis: Analysis, losses: Sequence[Site | None]) -> str | None:
    """What the caller has left open, and could give."""
    graph = analysis.graph
    if any(weight.is_lost for weight in graph.weights.values()):
        return "put the model's data file where the model says that it is"
    inputs = {name: x for name in graph.inputs if isinstance(x := analysis.scope.values[name], AbstractTensor)}
    if shapeless := next((name for name, x in inputs.items() if x.rank is None), None):
        return f"give the shape of `{shapeless}` with `--input`"
    sizes = dict.fromkeys(each for x in inputs.values() for dim in dims_in(x) for each in dim.symbols)
    free = [size for size in sizes if size.name in graph.symbols]
    read = [set(_symbols_read(loss)).intersection(free) if loss else set() for loss in losses]
    if all(read):  # the other sizes may stay free
        free = [size for size in free if any(size in each for each in read)]
    if not free:
        return None
    options = " ".join(f"--dim {size.name}=N" for size in free[:_MAX_OPTIONS])
    more = ", and so on" if len(free) > _MAX_OPTIONS else ""
    return f"check the sizes that you need, with `{options}`{more}"
