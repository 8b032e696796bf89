"""Inference through Loop, Scan and MapSequence.

The body is inferred for a symbolic iteration. Each carried size is guessed to stay, to grow linearly or
to settle after one iteration; a guess that the body does not bear out gives way to the next, and at last
to an unknown. What remains is true of every iteration by induction.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial

import attrs

from ...abstract import (
    UNKNOWN,
    Abstract,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Cond,
    Dim,
    DType,
    Expr,
    Predicate,
    Rewriter,
    Shape,
    Span,
    Symbol,
    SymbolKind,
    all_of,
    any_of,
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
from ...abstract.lattice import HIGH, LOW, aligned_slots, dtype_in, from_slots, is_mergeable, slots_of, wider
from ...abstract.slots import Slot
from ...abstract.symbolic.evaluation import Point
from ...abstract.symbolic.monotony import for_all, is_linear
from ...abstract.symbolic.predicates import Compare, conjuncts
from ...checks import AbortRule, At, CheckAndConvert, Facts
from ...primitives.array.sequences import any_item
from ...primitives.propagation.ranges import span_of
from ..ir import Graph, Loop, MapSequence, Scan
from .region_types import doubt_if_one_is_optional, doubt_optional_inputs, require_same_type, require_tensors
from .regions import NOTHING_SURE, Restated, adopt, results_of, run_region, size_errors, truth_of
from .scope import RecordedLimit, Scope, Site, infer_control

_MANY_TURNS = 10**6
# A guess at a bound need only cover the elements.
_COVERS: dict[Slot, Callable[[Dim, Dim], Cond]] = {LOW: operator.le, HIGH: operator.ge}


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
    _guesses: list[dict[Slot, list[Dim]]] = attrs.Factory(list)  # for each carried value, the best first
    limits_inputs_only: bool = False
    _running: Facts = attrs.Factory(Facts)  # what holds if the body runs at all
    # For each carried value, the sizes that the data gave it in the first iteration.
    _data_sizes: list[frozenset[Symbol]] = attrs.Factory(list)

    def solve(self, at_most: Dim | None, starts: Cond | None = None) -> Scope:
        """The body's run at the symbolic iteration, which is less than `at_most`. `starts` is a Loop's first test."""
        known = self.check.facts
        self._running = known if starts is None or known.decide(starts) is False else known.given(starts)
        facts = self._running.given(at_most is None or self.iteration < at_most)
        self.after_one_iteration = self._carried(self._run(0, self.initial)) if self.initial else []
        self._guess()
        while True:
            state = self.state(self.iteration, fresh_dim)
            sizes = (dim for each in self._guesses for slot, (dim, *_) in each.items() if slot[0] in ("size", "length"))
            inputs = self.body_inputs(self.iteration, state)
            inside = facts.given(all_of(*(dim >= 0 for dim in sizes)))
            scope = run_region(self.body, inputs, inside, self.site, limits_inputs_only=self.limits_inputs_only)
            if size_errors(scope) or self._borne_out(scope):
                return scope

    def _went_on(self, scope: Scope) -> Cond:
        """What an iteration knows from the one before it: that its test let the loop go on."""
        test = truth_of(self.check.supposing(True), results_of(scope)[0]) if self.first_carried else None
        if test is None or _made_after(self.iteration, test):
            return True
        return any_of(eq(self.iteration, 0), Rewriter({self._symbol: self.iteration - 1})(test))

    def state(self, iteration: Dim, fresh: Callable[[SymbolKind], Dim]) -> list[Abstract]:
        """The carried values at an iteration. `fresh` makes each size for which no guess is left."""
        at_iteration = Rewriter({self.iteration.atom: iteration})

        def widened(data_sizes: frozenset[Symbol]) -> Dim:
            size = fresh(SymbolKind.DATA if data_sizes else SymbolKind.UNKNOWN)
            self.site.scope.shared.causes |= dict.fromkeys(symbols_of(size), data_sizes)
            return size

        values = []
        for like, guesses, data_sizes in zip(self.initial, self._guesses, self._data_sizes, strict=True):
            slots = {slot: at_iteration(options[0]) for slot, options in guesses.items()}
            values.append(from_slots(like, slots, partial(widened, data_sizes)))
        return values

    def final_state(self, iterations: Dim) -> list[Abstract]:
        check = self.check
        return self.state(
            iterations, lambda kind: check.data_size() if kind is SymbolKind.DATA else check.unknown_size()
        )

    def _run(self, iteration: Dim, state: Sequence[Abstract | None]) -> Scope:
        return run_region(self.body, self.body_inputs(iteration, state), self._running, self.site)

    def _carried(self, scope: Scope) -> list[Abstract]:
        return results_of(scope)[self.first_carried : self.first_carried + len(self.initial)]

    def _guess(self) -> None:
        for before, after in zip(self.initial, self.after_one_iteration, strict=True):
            require_same_type(self.check, "each carried value to keep its dtype", before, after)
            guesses = {}
            data_sizes: set[Symbol] = set()
            starts, thens = aligned_slots(before, after)
            for slot in filter(thens.__contains__, starts):
                start, then = starts[slot], thens[slot]
                made_inside = _made_after(self.iteration, then)
                if slot not in (LOW, HIGH):
                    data_sizes.update(symbol for symbol in made_inside if symbol.kind is SymbolKind.DATA)
                if start == then:
                    guesses[slot] = [start]
                elif slot in (LOW, HIGH) and not made_inside:
                    guesses[slot] = [wider(slot, start, then), start + self.iteration * (then - start)]
                elif is_mergeable(slot, before) and not made_inside:
                    guesses[slot] = [
                        start + self.iteration * self._running.simplify(then - start),
                        select(eq(self.iteration, 0), start, then),
                    ]
            self._guesses.append(guesses)
            self._data_sizes.append(frozenset(data_sizes))

    def _borne_out(self, scope: Scope) -> bool:
        """Whether every guess holds of the next iteration. Those that do not are dropped."""
        next_iteration, holds = Rewriter({self.iteration.atom: self.iteration + 1}), True
        facts = scope.facts.given(self._went_on(scope))
        for guesses, value in zip(self._guesses, self._carried(scope), strict=True):
            actual = slots_of(value)
            for slot, options in list(guesses.items()):
                is_covered = _COVERS.get(slot, eq)
                if slot not in actual or not facts.proves(is_covered(next_iteration(options[0]), actual[slot])):
                    holds = False
                    del options[0]
                    if not options:
                        del guesses[slot]
        return holds

    def restate_limits(self, scope: Scope, iterations: Dim) -> bool:
        """State for every iteration the assumptions that the body took. False if one of them cannot hold."""
        limits = []
        for cond, site in scope.log.limits:
            throughout = for_all(cond, self._symbol, 0, maximum(iterations - 1, 0))
            if throughout is None or throughout is False:
                return False
            # No report can assume that a count which is not an input's is small, so it must hold for any real one.
            if not on_inputs_only(throughout) and not Point(lambda _: _MANY_TURNS)(throughout):
                return False
            limits += [RecordedLimit(part, site) for part in conjuncts(throughout) if isinstance(part, Predicate)]
        scope.log.limits = limits
        return True

    def adopt(self, scope: Scope, runs: Cond | None, iterations: Dim) -> None:
        """Take the body's findings, with each of its requirements stated for every iteration."""
        # The counter rests on the data only if the number of iterations does.
        self.site.scope.shared.causes[self._symbol] = symbols_of(iterations)

        def restate(cond: Predicate) -> Restated:
            first = Rewriter({self._symbol: 0})(cond)
            if runs is None or _made_after(self.iteration, cond):
                return NOTHING_SURE
            throughout = for_all(cond, self._symbol, 0, iterations - 1)
            if throughout is not None and (on_inputs_only(iterations) or self._symbol not in cond.symbols):
                return Restated(implies(runs, throughout))
            return Restated(implies(runs, first), is_whole=False)

        adopt(scope, self.site, self.check, runs, restate)

    @property
    def _symbol(self) -> Symbol:
        (symbol,) = self.iteration.symbols
        return symbol

    def stacked(self, value: Abstract, iterations: Dim, axis: int = 0) -> Abstract:
        """What the slices that the body gives stack up to."""
        if not isinstance(value, AbstractTensor) or value.rank is None:
            if not self.check.proves(iterations <= 1):
                self.check.cannot_check("the slices that it stacks have an unknown rank, and may differ in shape")
            return AbstractTensor(None, dtype_in(value))
        varying = [
            dim
            for dim in value.shape
            if self.iteration.atom in symbols_of(dim)
            or any(each.kind is SymbolKind.UNKNOWN for each in _made_after(self.iteration, dim))
        ]
        if varying:
            self.check.cannot_check("the slices that it stacks may differ in shape")
        elif by_data := [dim for dim in value.shape if _made_after(self.iteration, dim)]:
            self.check.skip("slices of one shape to stack", on=by_data)
        shape = Shape([self.check.unknown_size() if dim in varying else dim for dim in value.shape])
        if not self.check.proves(iterations >= 1):  # a body that does not run has not kept its sizes from below 0
            shape = Shape([dim if self.check.proves(dim >= 0) else maximum(dim, 0) for dim in shape])
        return AbstractTensor(shape.insert(self.check.axis("axis", axis, rank=len(shape) + 1), iterations), value.dtype)


def _made_after(marker: Expr, dim: Dim | Cond) -> list[Symbol]:
    """The symbols in `dim` that are newer than `marker`, and so belong to one iteration."""
    (mark,) = marker.symbols
    return [symbol for symbol in symbols_of(dim) if symbol.serial > mark.serial]


@infer_control.register
def infer_loop(loop: Loop, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site) -> list[Abstract]:
    count, flag, *initial = operands
    limit = check.integer(count) if isinstance(count, AbstractTensor) else None
    limit = check.data_size() if limit is None and count is not None else limit
    starts = truth_of(check, flag)

    def body_inputs(iteration: Dim, state: Sequence[Abstract | None]) -> list[Abstract | None]:
        return [_single(loop.body, 0, dtypes.int64, iteration), _single(loop.body, 1, dtypes.bool_, 1), *state]

    # If the body has assumed of its counter what cannot hold, it is inferred again without such assumptions.
    for limits_inputs_only in (False, True):
        induction = _Induction(check, site, loop.body, initial, body_inputs, 1, limits_inputs_only=limits_inputs_only)
        scope = induction.solve(limit, starts)
        goes_on, *results = results_of(scope)
        runs = None if starts is None or not on_inputs_only(limit or 0) else all_of(starts, limit is None or limit >= 1)
        if runs is not None and results[len(initial) :] and check.prove_or_assume(runs):
            runs = True
        iterations = _iterations(check, scope, induction.iteration, limit, starts, truth_of(check, goes_on))
        if induction.restate_limits(scope, iterations):
            break
    induction.adopt(scope, runs, iterations)
    final = [UNKNOWN] * len(initial) if size_errors(scope) and runs is True else induction.final_state(iterations)
    _check_loop_types(check, operands, scope)
    # A body may take an optional sequence and give its content, whose type the result then has.
    final = [
        old.content if isinstance(old, AbstractOptional) and not isinstance(new, AbstractOptional) else old
        for old, new in zip(final, results, strict=False)
    ]
    return [*final, *(induction.stacked(value, iterations) for value in results[len(initial) :])]


def _check_loop_types(check: CheckAndConvert, operands: Sequence[Abstract | None], body: Scope) -> None:
    (count, flag, *initial), (goes_on, *results) = operands, results_of(body)
    require_tensors(check, "its trip count", [count])
    require_tensors(check, "its condition", [flag, goes_on])
    require_tensors(check, "each slice that it stacks", results[len(initial) :])
    is_bool = dtype_in(goes_on) in (dtypes.bool_, dtypes.unknown_dtype)
    check.require(is_bool, "unsupported-dtype", "its body to give a bool condition", got=goes_on)
    doubt_optional_inputs(check, body)
    for before, after in zip(initial, results, strict=False):
        if not isinstance(after, AbstractSequence):
            doubt_if_one_is_optional(check, before, after)


def _single(body: Graph, position: int, dtype: DType, element: Dim) -> AbstractTensor:
    """A loop's counter or condition. Runtimes pass it as a vector to a body that declares it so."""
    declared = list(body.inputs.values())[position : position + 1]
    is_vector = any(isinstance(each, AbstractTensor) and each.rank == 1 for each in declared)
    return AbstractTensor((1,) if is_vector else (), dtype, elements=(element,))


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
    if not isinstance(goes_on, Compare) or goes_on.relation != ">=" or not is_linear(goes_on.expr, *iteration.symbols):
        return None
    start = Rewriter({iteration.atom: 0})(goes_on.expr)
    fall = start - Rewriter({iteration.atom: 1})(goes_on.expr)
    if _made_after(iteration, start) or not isinstance(fall, int) or fall < 1:
        return None
    return maximum(start // fall + 1, 0)


@infer_control.register
def infer_scan(scan: Scan, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site) -> list[Abstract]:
    require_tensors(check, "each input", operands)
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
        slices.append(_any_slice(x, axis))
    iterations = check.unknown_size() if iterations is None else iterations

    def body_inputs(iteration: Dim, state: Sequence[Abstract | None]) -> list[Abstract | None]:
        return [*state, *slices]

    for limits_inputs_only in (False, True):
        initial = operands[:count]
        induction = _Induction(check, site, scan.body, initial, body_inputs, 0, limits_inputs_only=limits_inputs_only)
        scope = induction.solve(iterations)
        if induction.restate_limits(scope, iterations):
            break
    induction.adopt(scope, check.prove_or_assume(iterations >= 1) or iterations >= 1, iterations)
    require_tensors(check, "each result of its body", results_of(scope))
    doubt_optional_inputs(check, scope)
    for before, after in zip(operands, induction.after_one_iteration, strict=False):
        if isinstance(before, AbstractTensor) and isinstance(after, AbstractTensor) and not size_errors(scope):
            with check.on_the_side():
                is_kept = before.ndim == after.ndim and all_of(*map(eq, before.shape, after.shape))
                if scan.may_change_once and after.shape.static is not None:
                    if not check.proves(implies(eq(iterations, 1), is_kept)):
                        check.cannot_check("a state may change its shape, which the runtime may allow in one iteration")
                    is_kept = implies(ne(iterations, 1), is_kept)
                needs = "each state to keep its shape"
                check.require(check.unless_empty([iterations], is_kept), "dim-mismatch", needs, got=(before, after))
    stacked = zip(results_of(scope)[count:], scan.output_axes, strict=True)
    return [
        *induction.final_state(iterations),
        *(induction.stacked(value, iterations, axis) for value, axis in stacked),
    ]


def _any_slice(x: AbstractTensor, axis: int) -> AbstractTensor:
    result, span = AbstractTensor(x.shape.remove(axis), x.dtype), span_of(x)
    return result if span is None else result.within(Span(span.low, span.high))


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
    require_tensors(check, "each input that is no sequence", items)
    require_tensors(check, "each result of its body", results_of(scope))
    doubt_optional_inputs(check, scope)
    runs = ne(length, 0)

    def restate(cond: Predicate) -> Restated:
        """A size that was made for one item stands for the sizes of them all."""
        return NOTHING_SURE if _made_after(marker, cond) else Restated(implies(runs, cond))

    adopt(scope, site, check, runs if on_inputs_only(runs) else None, restate)

    def collected(item: Abstract) -> AbstractSequence:
        dims = item.shape.dims if isinstance(item, AbstractTensor) and item.rank is not None else None
        shared = None if dims is None else tuple(None if _made_after(marker, dim) else dim for dim in dims)
        return AbstractSequence(dtype_in(item), length, common=shared)

    return [collected(item) for item in results_of(scope)]
