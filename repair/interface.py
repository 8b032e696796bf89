"""Keeps what callers know of a model's inputs and outputs through a repair, and says what could not be kept."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator

from onnx import ModelProto, TensorShapeProto, ValueInfoProto

from .protos import reads_of


def _dims(info: ValueInfoProto) -> list[TensorShapeProto.Dimension]:
    return list(info.type.tensor_type.shape.dim)


def keep_output_names(before: ModelProto, after: ModelProto, stale: Collection[str | None]) -> Iterator[str]:
    """Give the outputs' dynamic axes their old names back, where those claim nothing that has become false."""
    inputs = {dim.dim_param for model in (before, after) for info in model.graph.input for dim in _dims(info)}
    inner = {dim.dim_param for info in after.graph.value_info for dim in _dims(info)}
    places: dict[str, list[TensorShapeProto.Dimension]] = defaultdict(list)
    for old, new in zip(before.graph.output, after.graph.output, strict=True):
        pairs = list(zip(_dims(old), _dims(new), strict=False)) if old.name not in stale else []
        for was, now in pairs:
            # A formula is not a name, and may have been true of the exported sizes only.
            if was.dim_param.isidentifier() and was.dim_param not in inputs | inner:
                places[was.dim_param].append(now)
        if any(was.HasField("dim_value") and now.WhichOneof("value") is None for was, now in pairs):
            yield f"the output `{old.name}` no longer declares all its sizes, since some could not be inferred"
    taken = {dim.dim_param for info in after.graph.output for dim in _dims(info)}
    for name, dims in places.items():
        is_one_size = len(dims) == 1 or (dims[0].dim_param and all(dim == dims[0] for dim in dims))
        if is_one_size and name not in taken and not dims[0].HasField("dim_value"):
            for dim in dims:
                dim.dim_param = name


def idle_inputs(before: ModelProto, after: ModelProto) -> Iterator[str]:
    """An input with a default may have been one of the constants that were replaced."""
    was_read, is_read = ({name for node in each.graph.node for name in reads_of(node)} for each in (before, after))
    for info in after.graph.input:
        if info.name in was_read - is_read:
            yield f"the input `{info.name}` no longer has an effect, since its default was replaced by computed sizes"
