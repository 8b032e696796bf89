"""Runs a mended model against the original. Shapes that fit prove nothing about the elements."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import attrs
import numpy as np
from onnx import ModelProto

from ..abstract import AbstractTensor, Cond, Symbol, all_of, eq, ne
from ..abstract.symbolic.evaluation import Point
from ..checks import CheckError, LoadError
from ..checks.prover.search import find_sizes
from ..formats.onnx.reader import read_model
from ..formats.onnx.tensors import ExternalData
from ..graph import Branch, Graph
from ..graph.executor import execute
from ..graph.inference.analysis import analyse
from ..graph.verdict.sorting import sort_requirements
from ..primitives import Primitive
from .draft import Draft
from .layouts import Joined, size_of
from .samples import StandIns, sample_inputs
from .sizes import Sizes
from .step import node_text

Arrays = dict[str, Any]
Values = Mapping[Symbol, int]

_STACKED = 3  # runs of the original
_MAX_PROBES = 24  # inner values that are compared too, since a saturated output hides a difference
_LARGE_AXIS = 64  # from here on, a smaller size is tried and not a larger one


class CannotRunError(Exception):
    """Nothing can be said of the elements. The message says why."""


class DifferenceError(Exception):
    def __init__(self, message: str, value: str | None = None) -> None:
        super().__init__(message)
        self.value = value


def sizes_text(values: Values) -> str:
    return ", ".join(f"{symbol.name}={size}" for symbol, size in values.items())


class Verifier:
    def __init__(self, original: ModelProto, external: ExternalData, sizes: Sizes) -> None:
        self.stand_ins, self._sizes = StandIns(external), sizes
        self._original = read_model(original, self.stand_ins)
        self.blind_spots: list[str] = []  # what the runs of the last verification could not show

    def verify(self, model: ModelProto, draft: Draft | None) -> list[str]:
        """What has been shown of `model`. Raises DifferenceError or CannotRunError."""
        graphs = self._original.walk()
        if any(
            isinstance(action := node.operation.action, Primitive) and action.is_random
            for each in graphs
            for node in each.nodes
        ):
            raise CannotRunError("the model draws random numbers")
        graph, sizes = read_model(model, self.stand_ins), self._sizes
        names = list(dict.fromkeys([*(_probes(graph, self._original, draft) if draft else ()), *graph.outputs]))
        old, new = attrs.evolve(self._original, outputs=names), attrs.evolve(graph, outputs=names)
        self._compare(old, new, sizes.example, None)
        shown = [
            f"it equals the original at {sizes_text(sizes.example)}" if sizes.example else "it equals the original"
        ]
        if draft is None:
            return shown
        nodes = (node for each in graph.walk() for node in each.nodes)
        self.blind_spots = [
            f"the branches that random inputs do not take, as of {node_text(node)}"
            for node in islice((node for node in nodes if isinstance(node.operation.action, Branch)), 1)
        ]
        if sizes.batch is not None:
            self._compare(old, new, sizes.example, draft)
            count = _STACKED * sizes.exported[sizes.batch]
            shown.append(f"at {sizes.batch.name}={count} it equals {_STACKED} separate runs of the original")
        if (other := self.other_sizes(graph)) is not None:
            try:
                self._compare(new, new, other, draft if sizes.batch else None)
            except CannotRunError as error:
                raise DifferenceError(f"at {sizes_text(other)} it fails: {error}") from None
            shown.append(
                f"it runs at {sizes_text(other)}" + (", and keeps the samples apart there" if sizes.batch else "")
            )
        return shown

    def other_sizes(self, graph: Graph) -> dict[Symbol, int] | None:
        """Sizes that the graph accepts, in which each freed size but the batch has moved by another factor."""
        sizes, moved = self._sizes, [each for each in self._sizes.exported if each is not self._sizes.batch]
        if not moved:
            return None
        ends = sort_requirements(analyse(graph))
        cond: Cond = all_of(graph.premise, *ends.assumptions, *(each.requirement.cond for each in ends.conditions))
        near = dict(sizes.example)
        for number, symbol in enumerate(moved):
            size = sizes.exported[symbol]
            near[symbol] = size * (number % 2 + 2) // (4 if size >= _LARGE_AXIS else 1)
            cond = all_of(cond, ne(symbol.dim, size), symbol.dim >= 2)
        if sizes.batch is not None:
            cond = all_of(cond, eq(sizes.batch.dim, sizes.exported[sizes.batch]))
        found = find_sizes(cond, near, near)
        if found is None:
            raise DifferenceError(f"no other values of {', '.join(each.name for each in moved)} were found to work")
        return {symbol: found[symbol] for symbol in near}

    def agree(self, first: ModelProto, second: ModelProto) -> bool:
        """Whether two ways to mend the model are seen to give the same results away from the exported sizes."""
        graphs = [read_model(model, self.stand_ins) for model in (first, second)]
        try:
            self._compare(graphs[0], graphs[1], self.other_sizes(graphs[0]) or self._sizes.example, None)
        except (CannotRunError, DifferenceError):
            return False
        return True

    def _compare(self, old: Graph, new: Graph, values: Values, stacked: Draft | None) -> None:
        try:
            self._compare_once(old, new, values, stacked, seed=0)
        except DifferenceError:  # a near tie in a TopK or an ArgMax may fall differently once
            self._compare_once(old, new, values, stacked, seed=100)

    def _compare_once(self, old: Graph, new: Graph, values: Values, stacked: Draft | None, seed: int) -> None:
        try:
            samples = [sample_inputs(new, values, seed + number) for number in range(_STACKED if stacked else 1)]
            samples = _sharing_the_rest(new, samples, self._sizes)
            separate = [_run(old, sample) for sample in samples]
        except (CheckError, LoadError, MemoryError) as error:
            raise CannotRunError(_reason(error)) from None
        if not any(_has_numbers(array) for array in separate[0].values()):
            raise CannotRunError("on random inputs, its results are empty or not numbers")
        try:
            together = _run(new, _stack(new, samples, self._sizes))
        except CheckError as error:
            raise DifferenceError(f"it fails: {_reason(error)}", error.diagnostics[0].value) from None
        for name in (name for name in self._original.outputs if stacked and name in stacked.from_data):
            if all(_is_same(run[name], separate[0][name]) for run in separate):
                spot = f"the samples' order in `{name}`, which was the same for all the random inputs"
                self.blind_spots += [spot] if spot not in self.blind_spots else []
        for name, got in together.items():
            parts = [run[name] for run in separate]
            if not (_is_stack_of(got, parts, name, stacked, values) if stacked else _is_close(got, parts[0])):
                reference = f"when {_STACKED} samples are stacked" if stacked else "from the original"
                raise DifferenceError(f"at {sizes_text(values) or 'its sizes'}, `{name}` differs {reference}", name)


def _run(graph: Graph, inputs: Arrays) -> Arrays:
    return execute(graph, inputs, verify=False, progress=None)


def _reason(error: Exception) -> str:
    return error.diagnostics[0].message if isinstance(error, CheckError) else str(error) or "there is too little memory"


def _probes(graph: Graph, original: Graph, draft: Draft) -> list[str]:
    """Float values from all depths of the graph, which both models have, and whose samples can be told apart."""

    def is_comparable(name: str) -> bool:
        dims, sizes = draft.dims(name), draft.sizes
        is_plain = sizes.batch is None or sum(map(sizes.has_batch, dims)) == 1
        return (
            name in draft.from_data
            and draft.tensor(name).dtype.is_float
            and is_plain
            and all(map(sizes.has_value, dims))
        )

    names = [name for name in graph.producers if name in original.producers and is_comparable(name)]
    return names[:: len(names) // _MAX_PROBES + 1]


def _batch_axes(graph: Graph, sizes: Sizes) -> dict[str, int]:
    shapes = {name: x.shape for name, x in graph.inputs.items() if isinstance(x, AbstractTensor) and x.rank}
    return {name: axis for name, shape in shapes.items() for axis, dim in enumerate(shape) if sizes.has_batch(dim)}


def _sharing_the_rest(graph: Graph, samples: list[Arrays], sizes: Sizes) -> list[Arrays]:
    """An input without a batch axis is the same for all samples."""
    batched = _batch_axes(graph, sizes)
    return [{name: (sample if name in batched else samples[0])[name] for name in sample} for sample in samples]


def _stack(graph: Graph, samples: Sequence[Arrays], sizes: Sizes) -> Arrays:
    axes = _batch_axes(graph, sizes).items()
    return samples[0] | {name: np.concatenate([sample[name] for sample in samples], axis) for name, axis in axes}


def _is_stack_of(got: Any, parts: Sequence[Any], name: str, draft: Draft, values: Values) -> bool:
    if not isinstance(got, np.ndarray):
        if got is None or {len(got)} != set(map(len, parts)):
            return all(part is got for part in parts)
        return all(_is_stack_of(item, items, "", draft, values) for item, *items in zip(got, *parts, strict=True))
    grown = [axis for axis in range(got.ndim) if parts[0].ndim == got.ndim and got.shape[axis] != parts[0].shape[axis]]
    if not grown:
        return all(_is_close(got, part) for part in parts)
    axis = grown[0]
    if any(np.delete(part.shape, axis).tolist() != np.delete(got.shape, axis).tolist() for part in parts):
        return False
    outer = _outer_size(draft, name, axis, values) if draft.dims(name) else 1
    if outer is None:  # the samples lie in several places along the axis
        return _is_close(np.sort(got, axis), np.sort(np.concatenate(parts, axis), axis))
    blocks = [np.split(part, outer, axis) for part in parts]
    return _is_close(got, np.concatenate([block for row in zip(*blocks, strict=True) for block in row], axis))


def _outer_size(draft: Draft, name: str, axis: int, values: Values) -> int | None:
    """The product of the factors before the batch, on an axis that has it as one."""
    outer, at = 1, Point(values.__getitem__)
    for factor in draft.layout(name, axis):
        if not draft.sizes.has_value(dim := size_of(factor)):
            return 1
        if draft.sizes.has_batch(dim):
            return outer if not isinstance(factor, Joined) and not isinstance(dim, int) and dim.atom else None
        outer *= at(dim)
    return 1


def _arrays_in(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, list):
        yield from (array for item in value for array in _arrays_in(item))
    elif value is not None:
        yield np.asarray(list(value.values()) if isinstance(value, dict) else value)


def _has_numbers(value: Any) -> bool:
    return any((array == array).any() for array in _arrays_in(value))  # false only of NaN


def _is_same(first: Any, second: Any) -> bool:
    ours, theirs = list(_arrays_in(first)), list(_arrays_in(second))
    return len(ours) == len(theirs) and all(map(np.array_equal, ours, theirs))


def _is_close(got: Any, wanted: Any) -> bool:
    ours, theirs = list(_arrays_in(got)), list(_arrays_in(wanted))
    return len(ours) == len(theirs) and all(map(_are_close, ours, theirs))


def _are_close(got: np.ndarray, wanted: np.ndarray) -> bool:
    if (got.shape, got.dtype) != (wanted.shape, wanted.dtype):
        return False
    if got.dtype.kind not in "fV":
        return bool(np.array_equal(got, wanted))
    tolerance = 1e-3 if got.dtype.itemsize > 2 else 3e-2  # a matrix product sums in another order at another size
    got, wanted = got.astype(np.float64), wanted.astype(np.float64)
    ordinary = np.abs(wanted[np.abs(wanted) < 1e4])  # not the huge numbers of a mask
    scale = ordinary.mean() if ordinary.size else 1
    return bool(np.allclose(got, wanted, tolerance, tolerance * scale, equal_nan=True))
