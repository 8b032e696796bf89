"""What was left as it is, and is most likely meant to be, but might have followed a freed size."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from math import prod, sqrt

from onnx import NodeProto

from ..abstract import Dim, product
from ..graph import Node
from ..primitives.nn.pooling import Pooling
from .axes import is_named_batch
from .coincidences import ORDINARY_WINDOW, SCALING, is_among, small_constants, varying_sizes
from .draft import Draft
from .step import node_text

_WITH_NUMBERS = SCALING | {"Add", "Sub", "Clip", "Min", "Max", "Less", "Greater", "OneHot", "Trilu", "Gemm"}
_PADDING = "that the uneven pads of {} are not SAME padding, which is another at odd sizes"


def doubts(draft: Draft) -> Iterator[str]:
    """Each kind is said once, since a model's layers repeat."""
    said: dict[object, str] = {}
    formulas = _formulas(draft)
    for proto, node in zip(draft.protos, draft.graph.nodes, strict=True):
        if node.name.startswith(draft.original.prefix) or all(map(draft.is_constant, node.outputs)):
            continue
        where = node_text(node)
        for name, number in _numbers(draft, proto, node):
            if formula := next((text for text, value in formulas.items() if is_among(number, [value])), None):
                said.setdefault(formula, f"that `{name}` in {where} follows from {formula} only by chance")
        varying = varying_sizes(draft, draft.dims(node.inputs[0])) if node.inputs else {}
        if varying and _pads_unevenly(draft, proto):
            said.setdefault(_PADDING, _PADDING.format(where))
        if _tiles_an_axis(draft, node, varying):
            said.setdefault(Pooling, f"that {where} was not a pooling to a fixed size, whose window would vary")
    yield from (*said.values(), *draft.guesses.values())
    yield from _of_equal_sizes(draft)
    yield from _of_the_batch(draft)


def _formulas(draft: Draft) -> dict[str, float]:
    """What a source model may have computed from its sizes, and the exported values. The plainest come first."""
    sizes, inputs = draft.sizes, [draft.dims(name) for name in draft.graph.inputs]
    areas = (product([dim for dim in dims if sizes.varies_otherwise(dim)]) for dims in inputs)
    counts = varying_sizes(draft, [*(dim for dims in inputs for dim in dims), *areas])
    every = counts | varying_sizes(draft, draft.homes)
    formulas: dict[str, float] = {str(dim): size for dim, size in every.items() if size > ORDINARY_WINDOW}
    if sizes.batch is not None and sizes.exported[sizes.batch] > ORDINARY_WINDOW:
        formulas[sizes.batch.name] = sizes.exported[sizes.batch]
    for dim, size in counts.items():
        if size > 2 * ORDINARY_WINDOW:  # factors of 2 and 3 are everywhere
            formulas.setdefault(str(dim - 1), size - 1)
            formulas |= {f"the square root of {dim}": sqrt(size), f"the ratio of {dim} to {dim - 1}": size / (size - 1)}
    return formulas


def _numbers(draft: Draft, proto: NodeProto, node: Node) -> list[tuple[str, float]]:
    if node.operation.name not in _WITH_NUMBERS:
        return []
    return [*small_constants(draft, node), *((each.name, each.f) for each in proto.attribute if each.name == "alpha")]


def _pads_unevenly(draft: Draft, proto: NodeProto) -> bool:
    """Whether it has a stride, and more padding on one side, of its own or from a Pad before it."""
    pads, strides = (
        [n for each in proto.attribute if each.name == key for n in each.ints] for key in ("pads", "strides")
    )
    if max(strides, default=1) == 1:
        return False
    before = draft.producer(proto.input[0])
    if before is not None and before.operation.name == "Pad" and before.inputs[1:]:
        amounts = draft.tensor(before.inputs[1]).value
        pads = pads if amounts is None else amounts.tolist()
    return pads[: len(pads) // 2] != pads[len(pads) // 2 :]


def _tiles_an_axis(draft: Draft, node: Node, varying: dict[Dim, int]) -> bool:
    """An adaptive pooling is exported as windows side by side. Those of 2 are ordinary, unless one covers the axis."""
    pool = node.operation.action
    if not isinstance(pool, Pooling) or prod(pool.kernel_shape) == 1:
        return False
    axes = zip(
        pool.kernel_shape, pool.strides or [1] * len(pool.kernel_shape), draft.dims(node.inputs[0])[2:], strict=False
    )
    return any(
        dim in varying
        and (window == varying[dim] or (window == stride > ORDINARY_WINDOW and varying[dim] % window == 0))
        for window, stride, dim in axes
    )


def _of_equal_sizes(draft: Draft) -> Iterator[str]:
    """A Reshape to `[h, w]` and one to `[w, h]` are the same where the two are equal."""
    sizes = varying_sizes(draft, (symbol.dim for symbol in draft.sizes.exported))
    if any(node.operation.name == "Reshape" for node in draft.original.graph.nodes):
        for (first, size), (second, other) in combinations(sizes.items(), 2):
            if size == other:
                yield f"that no Reshape takes {first} for {second}: both were {size}, and they are kept in their order"


def _of_the_batch(draft: Draft) -> Iterator[str]:
    if (batch := draft.sizes.batch) is None:
        return
    if not is_named_batch(batch):
        yield f"that `{batch.name}` counts independent samples: it was taken for a batch, since it is a first axis"
    for name in filter(draft.is_constant, draft.original.graph.outputs):
        yield f"that the constant output `{name}` is the same at every `{batch.name}`"
