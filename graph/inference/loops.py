"""Inference through Loop, Scan and MapSequence.

The body is inferred for a symbolic iteration. Each carried size is guessed to stay, to grow linearly or
to settle after one iteration; a guess that the body does not bear out gives way to the next, and at last
to an unknown. What remains is true of every iteration by induction.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import attrs

from ...abstract import (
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
    maximum,
    minimum,
    ne,
    on_inputs_only,
    select,
    symbols_of,
)
from ...abstract.lattice import aligned_slots, dtype_in, from_slots, is_mergeable, slots_of
from ...abstract.slots import Slot
from ...abstract.symbolic.predicates import Compare, conjuncts
from ...checks import AbortRule, At, CheckAndConvert
from ...primitives.array.sequences import any_item
from ..ir import Graph, Loop, MapSequence, Scan
from .data_dependence import DataDependence
from .regions import adopt, require_same_type, results_of, run_region, size_errors, truth_of
from .scope import Scope, Site, infer_control

_RUNNING = AbstractTensor((), dtypes.bool_, elements=(1,))


@attrs.define
class _Induction:
    """Finds the carried values at any iteration. `body_inputs` gives the body's inputs for one, and its state."""

    check: CheckAndConvert
    site: Site
    body: Graph
    initial: Sequence[Abstract | None]
    body_inputs: Callable[[Dim, Sequence[Abstract | None]], Sequence[Abstract | None]]
    first_carried: int  # where the state starts among the body's outputs
    iteration: Expr = attrs.Factory(lambda: fresh_dim(SymbolKind.DATA))
    after_one_iteration: Sequence[Abstract] = ()
    stops_by_data: bool = True  # if not, a number of iterations that has no formula was lost
    _guesses: list[dict[Slot, list[Dim]]] = attrs.Factory(list)  # for each carried value, the best first
    _varies_with_data: bool = False

    def solve(self, at_most: Dim | None) -> Scope:
        """The body's run at the symbolic iteration, which is less than `at_most`."""
        facts = self.check.facts.given(at_most is None or self.iteration < at_most)
        self.after_one_iteration = self._carried(self._run(0, self.initial)) if self.initial else []
        self._guess()
        while True:
            state = self.state(self.iteration, self._widened)
            sizes = (dim for each in self._guesses for slot, (dim, *_) in each.items() if slot[0] != "element")
            inputs = self.body_inputs(self.iteration, state)
            scope = run_region(self.body, inputs, facts.given(all_of(*(dim >= 0 for dim in sizes))), self.site)
            if size_errors(scope) or self._borne_out(scope):
                return scope

    def state(self, iteration: Dim, unknown: Callable[[], Dim]) -> list[Abstract]:
        at_iteration = Rewriter({self.iteration.atom: iteration})
        return [
            from_slots(kind, {slot: at_iteration(options[0]) for slot, options in guesses.items()}, unknown)
            for kind, guesses in zip(self.initial, self._guesses, strict=True)
        ]

    def final_state(self, iterations: Dim) -> list[Abstract]:
        return self.state(iterations, self.check.data_size if self._varies_with_data else self.check.unknown_size)

    def _widened(self) -> Dim:
        return fresh_dim(SymbolKind.DATA if self._varies_with_data else SymbolKind.UNKNOWN)

    def _run(self, iteration: Dim, state: Sequence[Abstract | None]) -> Scope:
        return run_region(self.body, self.body_inputs(iteration, state), self.check.facts, self.site)

    def _carried(self, scope: Scope) -> list[Abstract]:
        return results_of(scope)[self.first_carried : self.first_carried + len(self.initial)]

    def _guess(self) -> None:
        for before, after in zip(self.initial, self.after_one_iteration, strict=True):
            require_same_type(self.check, "each carried value to keep its dtype", before, after)
            guesses = {}
            starts, thens = aligned_slots(before, after)
            for slot in filter(thens.__contains__, starts):
                start, then = starts[slot], thens[slot]
                made_inside = _made_after(self.iteration, then)
                self._varies_with_data |= any(each.kind is SymbolKind.DATA for each in made_inside)
                if start == then:
                    guesses[slot] = [start]
                elif is_mergeable(slot, before) and not made_inside:
                    guesses[slot] = [
                        start + self.iteration * (then - start),
                        select(eq(self.iteration, 0), start, then),
                    ]
            self._guesses.append(guesses)

    def _borne_out(self, scope: Scope) -> bool:
        """Whether every guess holds of the next iteration. Those that do not are dropped."""
        next_iteration, holds = Rewriter({self.iteration.atom: self.iteration + 1}), True
        for guesses, value in zip(self._guesses, self._carried(scope), strict=True):
            actual = slots_of(value)
            for slot, options in list(guesses.items()):
                if slot not in actual or not scope.facts.proves(eq(actual[slot], next_iteration(options[0]))):
                    holds = False
                    del options[0]
                    if not options:
                        del guesses[slot]
        return holds

    def adopt(self, scope: Scope, runs: Cond | None, iterations: Dim) -> None:
        """Take the body's findings, with each of its conditions stated for every iteration."""
        symbol = self.iteration.atom

        def restate(cond: Predicate) -> Cond | None:
            first, last = (Rewriter({symbol: iteration})(cond) for iteration in (0, iterations - 1))
            is_on_data = any(each.kind is SymbolKind.DATA and each is not symbol for each in cond.symbols)
            if not is_on_data and any(each.kind is SymbolKind.UNKNOWN for each in cond.symbols):
                return None
            if not on_inputs_only(first):
                return implies(iterations >= 1, first) if symbol not in cond.symbols or is_on_data else None
            if runs is None or (
                symbol in cond.symbols and not all(_is_linear(p, self.iteration) for p in conjuncts(cond))
            ):
                return None
            # What is linear in the iteration holds throughout if it holds at both ends.
            if on_inputs_only(iterations):
                return implies(runs, all_of(first, last))
            return None if symbol in cond.symbols and not self.stops_by_data else implies(runs, first)

        adopt(scope, self.site, self.check, runs, restate)

    def stacked(self, value: Abstract, iterations: Dim, axis: int = 0) -> Abstract:
        """What the slices that the body gives stack up to."""
        if not isinstance(value, AbstractTensor) or value.rank is None:
            return AbstractTensor(None, dtype_in(value))
        varying = [
            dim
            for dim in value.shape
            if self.iteration.atom in symbols_of(dim)
            or any(each.kind is SymbolKind.UNKNOWN for each in _made_after(self.iteration, dim))
        ]
        if varying:
            self.check.cannot_check("the slices that it stacks may differ in shape")
        shape = Shape([self.check.unknown_size() if dim in varying else dim for dim in value.shape])
        return AbstractTensor(shape.insert(self.check.axis("axis", axis, rank=len(shape) + 1), iterations), value.dtype)


def _made_after(marker: Expr, dim: Dim) -> list[Symbol]:
    """The symbols in `dim` that are newer than `marker`, and so belong to one iteration."""
    (mark,) = marker.symbols
    return [symbol for symbol in symbols_of(dim) if symbol.serial > mark.serial]


def _is_linear(cond: Cond, iteration: Expr) -> bool:
    if not isinstance(cond, Compare) or iteration.atom not in cond.symbols:
        return iteration.atom not in symbols_of(cond)
    holding = [[atom for atom in monomial if iteration.atom in atom.symbols] for monomial in cond.expr.terms]
    return cond.relation != "!=" and all(atoms in ([], [iteration.atom]) for atoms in holding)


@infer_control.register
def infer_loop(loop: Loop, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site) -> list[Abstract]:
    count, flag, *initial = operands
    limit = check.integer(count) if isinstance(count, AbstractTensor) else None
    limit = check.data_size() if limit is None and count is not None else limit
    starts = truth_of(check, flag)

    def body_inputs(iteration: Dim, state: Sequence[Abstract | None]) -> list[Abstract | None]:
        return [AbstractTensor((), dtypes.int64, elements=(iteration,)), _RUNNING, *state]

    induction = _Induction(check, site, loop.body, initial, body_inputs, 1)
    scope = induction.solve(limit)
    goes_on, *results = results_of(scope)
    runs = None if starts is None or not on_inputs_only(limit or 0) else all_of(starts, limit is None or limit >= 1)
    runs = True if runs is not None and results[len(initial) :] and check.prove_or_assume(runs) else runs
    iterations = _iterations(check, scope, induction.iteration, limit, starts, truth_of(check, goes_on))
    induction.stops_by_data = runs is None or DataDependence().reaches(scope, loop.body.outputs[0])
    induction.adopt(scope, runs, iterations)
    final = [UNKNOWN] * len(initial) if size_errors(scope) and runs is True else induction.final_state(iterations)
    # A body may take an optional and give its content, whose type the result then has.
    final = [
        old.content if isinstance(old, AbstractOptional) and not isinstance(new, AbstractOptional) else old
        for old, new in zip(final, results, strict=False)
    ]
    return [*final, *(induction.stacked(value, iterations) for value in results[len(initial) :])]


def _iterations(
    check: CheckAndConvert, body: Scope, iteration: Expr, limit: Dim | None, starts: Cond | None, goes_on: Cond | None
) -> Dim:
    """How many times the body runs."""
    limits = [] if limit is None else [maximum(limit, 0)]
    if goes_on is not None and not body.facts.proves(goes_on):
        stop = _last_iteration(iteration, goes_on)
        limits, goes_on = ([*limits, stop + 1], True) if stop is not None else (limits, None)
    if starts is not None and goes_on is not None and limits:
        return check.simplify(select(starts, minimum(*limits), 0))
    at_most = minimum(*limits) if limits else None
    runs_once = starts is not None and check.proves(all_of(starts, at_most is None or at_most >= 1))
    return check.data_size(at_most, at_least=int(runs_once))


def _last_iteration(iteration: Expr, goes_on: Cond) -> Dim | None:
    """The first iteration at which a condition such as `iteration + 1 < n` fails."""
    if goes_on is False:
        return 0
    if not isinstance(goes_on, Compare) or goes_on.relation != ">=" or not _is_linear(goes_on, iteration):
        return None
    start = Rewriter({iteration.atom: 0})(goes_on.expr)
    fall = start - Rewriter({iteration.atom: 1})(goes_on.expr)
    if not on_inputs_only(start) or not isinstance(fall, int) or fall < 1:
        return None
    return maximum(start // fall + 1, 0)


@infer_control.register
def infer_scan(scan: Scan, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site) -> list[Abstract]:
    count = len(operands) - len(scan.input_axes)
    slices: list[Abstract] = []
    iterations: Dim | None = None
    source: list[At] = []
    for x, named in zip(operands[count:], scan.input_axes, strict=True):
        if not isinstance(x, AbstractTensor) or x.rank is None:
            check.cannot_check("an input has an unknown rank")
            slices.append(AbstractTensor(None, dtype_in(x)))
            continue
        axis = check.axis("scan_input_axes", named, rank=x.ndim, of=x)
        source = [*source[:1], At(x, axis)]
        iterations = (
            x.shape[axis]
            if iterations is None
            else check.equal(iterations, x.shape[axis], "lengths to scan", at=source)
        )
        slices.append(AbstractTensor(x.shape.remove(axis), x.dtype))
    iterations = check.unknown_size() if iterations is None else iterations
    induction = _Induction(check, site, scan.body, operands[:count], lambda iteration, state: [*state, *slices], 0)
    scope = induction.solve(iterations)
    induction.adopt(scope, check.prove_or_assume(iterations >= 1) or iterations >= 1, iterations)
    for before, after in zip(operands, induction.after_one_iteration, strict=False):
        if isinstance(before, AbstractTensor) and isinstance(after, AbstractTensor) and not size_errors(scope):
            with check.on_the_side():
                is_kept = before.ndim == after.ndim and all_of(*map(eq, before.shape, after.shape))
                needs = "each state to keep its shape"
                check.require(check.unless_empty([iterations], is_kept), "dim-mismatch", needs, got=(before, after))
    stacked = zip(results_of(scope)[count:], scan.output_axes, strict=True)
    return [
        *induction.final_state(iterations),
        *(induction.stacked(value, iterations, axis) for value, axis in stacked),
    ]


@infer_control.register
def infer_map(
    action: MapSequence, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site
) -> list[Abstract]:
    first = operands[0]
    if not isinstance(first, AbstractSequence):
        check.require(first == UNKNOWN, "argument-kind", "its first input to be a sequence", got=first)
        raise AbortRule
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
        runs if on_inputs_only(runs) else None,
        lambda cond: implies(runs, cond) if on_inputs_only(cond) else True,
    )

    def collected(item: Abstract) -> AbstractSequence:
        dims = item.shape.dims if isinstance(item, AbstractTensor) and item.rank is not None else None
        shared = None if dims is None else tuple(None if _made_after(marker, dim) else dim for dim in dims)
        return AbstractSequence(dtype_in(item), length, common=shared)

    return [collected(item) for item in results_of(scope)]
