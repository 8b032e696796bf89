"""Runs branches, loops, scans and calls, given a way to run the graphs inside them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from ...abstract import Abstract, AbstractTensor, dtypes, unknown_dtype
from ...checks import make_error
from ..ir import Branch, Call, Control, Graph, Loop, MapSequence, Scan
from .runtime_values import describe

RunGraph: TypeAlias = Callable[[Graph, Sequence[Any]], list[Any]]
# Gives what inference says of each result. No iteration at all leaves nothing else to take a shape from.
InferResults: TypeAlias = Callable[[], Sequence[Abstract]]


def run_control(action: Control, operands: Sequence[Any], run: RunGraph, infer: InferResults) -> list[Any]:
    match action:
        case Branch():
            return run(action.then if _only_element(operands[0], "the condition") else action.otherwise, ())
        case Call():
            return run(action.body, [*operands, *[None] * (len(action.body.inputs) - len(operands))])
        case Loop():
            return _loop(action, operands, run, infer)
        case Scan():
            return _scan(action, operands, run, infer)
        case MapSequence():
            return _map_sequence(action, operands, run)
    raise make_error("no-kernel", f"{type(action).__name__} cannot be run")


def _only_element(array: np.ndarray, what: str) -> Any:
    if array.size != 1:
        raise make_error("rank-mismatch", f"{what} must hold one element, but is {describe(array)}")
    return array.item()


def _loop(loop: Loop, operands: Sequence[Any], run: RunGraph, infer: InferResults) -> list[Any]:
    trips, condition = (operands[index] if index < len(operands) else None for index in range(2))
    carried = list(operands[2:])
    condition = np.array(True) if condition is None else condition
    counter = next(iter(loop.body.inputs.values()))
    counter_shape = (1,) if isinstance(counter, AbstractTensor) and counter.rank == 1 else ()
    count = len(carried)
    slices: list[list[np.ndarray]] = [[] for _ in loop.body.outputs[1 + count :]]
    for iteration in itertools.count() if trips is None else range(_only_element(trips, "the trip count")):
        if not _only_element(condition, "the condition"):
            break
        condition, *results = run(loop.body, [np.full(counter_shape, iteration, np.int64), condition, *carried])
        carried = results[:count]
        for parts, part in zip(slices, results[count:], strict=True):
            parts.append(part)
    return carried + [_stacked(parts, 0, infer, count + index) for index, parts in enumerate(slices)]


def _scan(scan: Scan, operands: Sequence[Any], run: RunGraph, infer: InferResults) -> list[Any]:
    count = len(operands) - len(scan.input_axes)
    state = list(operands[:count])
    scanned = [
        np.moveaxis(x, axis, 0)[:: -1 if is_reversed else 1]
        for x, axis, is_reversed in zip(operands[count:], scan.input_axes, scan.input_reversed, strict=True)
    ]
    slices: list[list[np.ndarray]] = [[] for _ in scan.output_axes]
    for iteration in range(_shared_length(scanned, "the scanned inputs")):
        results = run(scan.body, [*state, *(x[iteration, ...] for x in scanned)])
        for before, after in zip(state, results, strict=False):
            if isinstance(before, np.ndarray) and before.shape != after.shape:
                got = f"{describe(before)} and {describe(after)}"
                raise make_error("dim-mismatch", f"Scan needs each state to keep its shape, but got {got}")
        state = results[:count]
        for parts, part in zip(slices, results[count:], strict=True):
            parts.append(part)
    return state + [
        _stacked(parts[::-1] if scan.output_reversed[index] else parts, scan.output_axes[index], infer, count + index)
        for index, parts in enumerate(slices)
    ]


def _map_sequence(action: MapSequence, operands: Sequence[Any], run: RunGraph) -> list[Any]:
    length = _shared_length([each for each in operands if isinstance(each, list)], "the sequences")
    iterations = [
        run(action.body, [each[iteration] if isinstance(each, list) else each for each in operands])
        for iteration in range(length)
    ]
    return [[results[index] for results in iterations] for index in range(len(action.body.outputs))]


def _shared_length(values: Sequence[Any], what: str) -> int:
    lengths = [len(value) for value in values]
    if len(set(lengths)) != 1:
        raise make_error("dim-mismatch", f"{what} must have one length, but have {lengths}")
    return lengths[0]


def _stacked(parts: list[np.ndarray], axis: int, infer: InferResults, position: int) -> np.ndarray:
    if not parts:
        return _empty(infer()[position], axis)
    for iteration, part in enumerate(parts):
        if part.shape != parts[0].shape:
            shapes = f"{describe(parts[0])} in one iteration and {describe(part)} {iteration} iterations later"
            raise make_error("dim-mismatch", f"the slices of output {position} must have one shape, but are {shapes}")
    return np.stack(parts, axis)


def _empty(inferred: Abstract, axis: int) -> np.ndarray:
    if not isinstance(inferred, AbstractTensor):
        inferred = AbstractTensor(None, unknown_dtype)
    dtype = dtypes.float32 if inferred.dtype is unknown_dtype else inferred.dtype
    shape = inferred.shape.set(axis, 0) if inferred.rank else (0,)
    return np.empty([dim if isinstance(dim, int) else 0 for dim in shape], dtype.numpy)
