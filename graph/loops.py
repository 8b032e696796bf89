"""Inference through Loop, Scan and MapSequence.

The body is inferred for a symbolic turn. Each carried size is guessed to stay, to grow linearly or
to settle after one turn; a guess that the body does not bear out gives way to the next, and at last
to an unknown. What remains is true of every turn by induction.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import attrs

from ..abstract import (
    UNKNOWN,
    Abstract,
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
    SymbolKind,
    all_of,
    dtypes,
    eq,
    fresh_dim,
    implies,
    is_nameable,
    maximum,
    minimum,
    ne,
    select,
    symbols_of,
)
from ..abstract.predicates import Compare, conjuncts
from ..checks import At, CheckAndConvert, Unknowable
from ..primitives.sequences import any_item
from .control import Loop, MapSequence, Scan
from .model import Graph
from .regions import adopt, require_same_type, results_of, run_region, size_errors, truth_of
from .scope import Scope, Site
from .slots import Slot, dtype_in, from_slots, is_mergeable, paired_slots, slots_of

_RUNNING = AbstractTensor((), dtypes.bool_, elements=(1,))


@attrs.define
class _Induction:
    """Finds the carried values at any turn. `body_inputs` gives the body's inputs for a turn and its state."""

    check: CheckAndConvert
    site: Site
    body: Graph
    initial: Sequence[Abstract | None]
    body_inputs: Callable[[Dim, Sequence[Abstract | None]], Sequence[Abstract | None]]
    first_carried: int  # where the state starts among the body's outputs
    turn: Expr = attrs.Factory(lambda: fresh_dim(SymbolKind.DATA))
    after_one_turn: Sequence[Abstract] = ()
    stops_by_data: bool = True  # if not, a number of turns that has no formula was lost
    _guesses: list[dict[Slot, list[Dim]]] = attrs.Factory(list)  # for each carried value, the best first
    _varies_with_data: bool = False

    def solve(self, at_most: Dim | None) -> Scope:
        """The body's run at the symbolic turn, which is less than `at_most`."""
        facts = self.check.facts.given(at_most is None or self.turn < at_most)
        self.after_one_turn = self._carried(self._run(0, self.initial)) if self.initial else []
        self._guess()
        while True:
            state = self.state(self.turn, self._widened)
            sizes = (dim for each in self._guesses for slot, (dim, *_) in each.items() if slot[0] != "element")
            inputs = self.body_inputs(self.turn, state)
            scope = run_region(self.body, inputs, facts.given(all_of(*(dim >= 0 for dim in sizes))), self.site)
            if size_errors(scope) or self._borne_out(scope):
                return scope

    def state(self, turn: Dim, unknown: Callable[[], Dim]) -> list[Abstract]:
        at_turn = Rewriter({self.turn.atom: turn})
        return [
            from_slots(kind, {slot: at_turn(options[0]) for slot, options in guesses.items()}, unknown)
            for kind, guesses in zip(self.initial, self._guesses, strict=True)
        ]

    def final_state(self, turns: Dim) -> list[Abstract]:
        return self.state(turns, self.check.data_size if self._varies_with_data else self.check.unknown_size)

    def _widened(self) -> Dim:
        return fresh_dim(SymbolKind.DATA if self._varies_with_data else SymbolKind.UNKNOWN)

    def _run(self, turn: Dim, state: Sequence[Abstract | None]) -> Scope:
        return run_region(self.body, self.body_inputs(turn, state), self.check.facts, self.site)

    def _carried(self, scope: Scope) -> list[Abstract]:
        return results_of(scope)[self.first_carried : self.first_carried + len(self.initial)]

    def _guess(self) -> None:
        for before, after in zip(self.initial, self.after_one_turn, strict=True):
            require_same_type(self.check, "each carried value to keep its dtype", before, after)
            guesses = {}
            for slot, (start, then) in paired_slots(before, after).items():
                made_inside = _made_after(self.turn, then)
                self._varies_with_data |= any(each.kind is SymbolKind.DATA for each in made_inside)
                if start == then:
                    guesses[slot] = [start]
                elif is_mergeable(slot, before) and not made_inside:
                    guesses[slot] = [start + self.turn * (then - start), select(eq(self.turn, 0), start, then)]
            self._guesses.append(guesses)

    def _borne_out(self, scope: Scope) -> bool:
        """Whether every guess holds of the next turn. Those that do not are dropped."""
        next_turn, holds = Rewriter({self.turn.atom: self.turn + 1}), True
        for guesses, value in zip(self._guesses, self._carried(scope), strict=True):
            actual = slots_of(value)
            for slot, options in list(guesses.items()):
                if slot not in actual or not scope.facts.proves(eq(actual[slot], next_turn(options[0]))):
                    holds = False
                    del options[0]
                    if not options:
                        del guesses[slot]
        return holds

    def adopt(self, scope: Scope, runs: Cond | None, turns: Dim) -> None:
        """Take the body's findings, with each of its conditions stated for every turn."""
        symbol = self.turn.atom

        def restate(cond: Predicate) -> Cond | None:
            first, last = (Rewriter({symbol: turn})(cond) for turn in (0, turns - 1))
            is_on_data = any(each.kind is SymbolKind.DATA and each is not symbol for each in cond.symbols)
            if not is_on_data and any(each.kind is SymbolKind.UNKNOWN for each in cond.symbols):
                return None
            if not is_nameable(first):
                return implies(turns >= 1, first) if symbol not in cond.symbols or is_on_data else None
            if runs is None or (symbol in cond.symbols and not all(_is_linear(p, self.turn) for p in conjuncts(cond))):
                return None
            # What is linear in the turn holds throughout if it holds at both ends.
            if is_nameable(turns):
                return implies(runs, all_of(first, last))
            return None if symbol in cond.symbols and not self.stops_by_data else implies(runs, first)

        adopt(scope, self.site, self.check, runs, restate)

    def stacked(self, value: Abstract, turns: Dim, axis: int = 0) -> Abstract:
        """What the slices that the body gives stack up to."""
        if not isinstance(value, AbstractTensor) or value.rank is None:
            return AbstractTensor(None, dtype_in(value))
        varying = [
            dim
            for dim in value.shape
            if self.turn.atom in symbols_of(dim)
            or any(each.kind is SymbolKind.UNKNOWN for each in _made_after(self.turn, dim))
        ]
        if varying:
            self.check.cannot_check("the slices that it stacks may differ in shape")
        shape = Shape([self.check.unknown_size() if dim in varying else dim for dim in value.shape])
        return AbstractTensor(shape.insert(self.check.axis("axis", axis, rank=len(shape) + 1), turns), value.dtype)


def _made_after(marker: Expr, dim: Dim) -> list[Symbol]:
    """The symbols in `dim` that are newer than `marker`, and so belong to one turn. Fresh names sort by age."""
    (mark,) = marker.symbols
    return [each for each in symbols_of(dim) if each.kind is not SymbolKind.INPUT and each.name > mark.name]


def _is_linear(cond: Cond, turn: Expr) -> bool:
    if not isinstance(cond, Compare) or turn.atom not in cond.symbols:
        return turn.atom not in symbols_of(cond)
    holding = [[atom for atom in monomial if turn.atom in atom.symbols] for monomial in cond.expr.terms]
    return cond.relation != "!=" and all(atoms in ([], [turn.atom]) for atoms in holding)


def infer_loop(loop: Loop, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site) -> list[Abstract]:
    count, flag, *initial = operands
    limit = check.integer(count) if isinstance(count, AbstractTensor) else None
    limit = check.data_size() if limit is None and count is not None else limit
    starts = truth_of(check, flag)

    def body_inputs(turn: Dim, state: Sequence[Abstract | None]) -> list[Abstract | None]:
        return [AbstractTensor((), dtypes.int64, elements=(turn,)), _RUNNING, *state]

    induction = _Induction(check, site, loop.body, initial, body_inputs, 1)
    scope = induction.solve(limit)
    goes_on, *results = results_of(scope)
    runs = None if starts is None or not is_nameable(limit or 0) else all_of(starts, limit is None or limit >= 1)
    runs = True if runs is not None and results[len(initial) :] and check.holds(runs) else runs
    turns = _turns(check, scope, induction.turn, limit, starts, truth_of(check, goes_on))
    induction.stops_by_data = runs is None or _reads_data(scope, loop.body.outputs[0], initial)
    induction.adopt(scope, runs, turns)
    final = [UNKNOWN] * len(initial) if size_errors(scope) and runs is True else induction.final_state(turns)
    # A body may take an optional and give its content, whose type the result then has.
    final = [
        old.content if isinstance(old, AbstractOptional) and not isinstance(new, AbstractOptional) else old
        for old, new in zip(final, results, strict=False)
    ]
    return [*final, *(induction.stacked(value, turns) for value in results[len(initial) :])]


def _turns(
    check: CheckAndConvert, body: Scope, turn: Expr, limit: Dim | None, starts: Cond | None, goes_on: Cond | None
) -> Dim:
    """How many times the body runs."""
    limits = [] if limit is None else [maximum(limit, 0)]
    if goes_on is not None and not body.facts.proves(goes_on):
        stop = _last_turn(turn, goes_on)
        limits, goes_on = ([*limits, stop + 1], True) if stop is not None else (limits, None)
    if starts is not None and goes_on is not None and limits:
        return check.simplify(select(starts, minimum(*limits), 0))
    at_most = minimum(*limits) if limits else None
    runs_once = starts is not None and check.proves(all_of(starts, at_most is None or at_most >= 1))
    return check.data_size(at_most, at_least=int(runs_once))


def _reads_data(body: Scope, name: str, initial: Sequence[Abstract | None]) -> bool:
    """Whether a value of a loop's body rests on elements from outside that are not known."""
    graph = body.graph
    sources = {output: node.reads for node in graph.nodes for output in node.outputs}
    sources |= {old: (new,) for old, new in zip(list(graph.inputs)[2:], graph.outputs[1:], strict=False)}
    starts = dict(zip(list(graph.inputs)[2:], initial, strict=True))
    pending, seen = [name], {"", name}
    while pending:
        name = pending.pop()
        if _is_followed(body.values.get(name)):
            continue
        if not sources.get(name) or not _is_followed(starts.get(name)):
            return True
        pending += set(sources[name]) - seen
        seen.update(sources[name])
    return False


def _is_followed(value: Abstract | None) -> bool:
    if not isinstance(value, AbstractTensor):
        return value is None
    return value.elements is not None and None not in value.elements


def _last_turn(turn: Expr, goes_on: Cond) -> Dim | None:
    """The first turn at which a condition such as `turn + 1 < n` fails."""
    if goes_on is False:
        return 0
    if not isinstance(goes_on, Compare) or goes_on.relation != ">=" or not _is_linear(goes_on, turn):
        return None
    start = Rewriter({turn.atom: 0})(goes_on.expr)
    fall = start - Rewriter({turn.atom: 1})(goes_on.expr)
    if not is_nameable(start) or not isinstance(fall, int) or fall < 1:
        return None
    return maximum(start // fall + 1, 0)


def infer_scan(scan: Scan, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site) -> list[Abstract]:
    count = len(operands) - len(scan.input_axes)
    slices: list[Abstract] = []
    turns: Dim | None = None
    source: list[At] = []
    for x, named in zip(operands[count:], scan.input_axes, strict=True):
        if not isinstance(x, AbstractTensor) or x.rank is None:
            check.cannot_check("an input has an unknown rank")
            slices.append(AbstractTensor(None, dtype_in(x)))
            continue
        axis = check.axis("scan_input_axes", named, rank=x.ndim, of=x)
        source = [*source[:1], At(x, axis)]
        turns = x.shape[axis] if turns is None else check.equal(turns, x.shape[axis], "lengths to scan", at=source)
        slices.append(AbstractTensor(x.shape.remove(axis), x.dtype))
    turns = check.unknown_size() if turns is None else turns
    induction = _Induction(check, site, scan.body, operands[:count], lambda turn, state: [*state, *slices], 0)
    scope = induction.solve(turns)
    induction.adopt(scope, check.holds(turns >= 1) or turns >= 1, turns)
    for before, after in zip(operands, induction.after_one_turn, strict=False):
        if isinstance(before, AbstractTensor) and isinstance(after, AbstractTensor) and not size_errors(scope):
            with check.on_the_side():
                is_kept = before.ndim == after.ndim and all_of(*map(eq, before.shape, after.shape))
                needs = "each state to keep its shape"
                check.require(check.unless_empty([turns], is_kept), "dim-mismatch", needs, got=(before, after))
    stacked = zip(results_of(scope)[count:], scan.output_axes, strict=True)
    return [*induction.final_state(turns), *(induction.stacked(value, turns, axis) for value, axis in stacked)]


def infer_map(
    action: MapSequence, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site
) -> list[Abstract]:
    first = operands[0]
    if not isinstance(first, AbstractSequence):
        check.require(first == UNKNOWN, "argument-kind", "its first input to be a sequence", got=first)
        raise Unknowable
    length = first.length
    for other in operands[1:]:
        length = check.equal(length, other.length, "lengths") if isinstance(other, AbstractSequence) else length
    marker = fresh_dim()
    items = [any_item(check, each) if isinstance(each, AbstractSequence) else each for each in operands]
    scope = run_region(action.body, items, check.facts, site)
    runs = ne(length, 0)
    adopt(
        scope,
        site,
        check,
        runs if is_nameable(runs) else None,
        lambda cond: implies(runs, cond) if is_nameable(cond) else True,
    )

    def collected(item: Abstract) -> AbstractSequence:
        dims = item.shape.dims if isinstance(item, AbstractTensor) and item.rank is not None else None
        shared = None if dims is None else tuple(None if _made_after(marker, dim) else dim for dim in dims)
        return AbstractSequence(dtype_in(item), length, common=shared)

    return [collected(item) for item in results_of(scope)]
