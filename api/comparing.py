"""`diff`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from ..graph import Graph
from ..graph.inference.setting import Setting
from ..graph.verdict.comparison import Comparer
from ..graph.verdict.contract import Contract, UnknownSizeError
from ..report import Report
from ..report.comparison import Comparison
from .checking import check_setting, setting_of
from .loading import Source, load


def diff(
    old: Graph | Source,
    new: Graph | Source,
    *,
    dims: Mapping[str, int | range | tuple[int, ...]] | None = None,
    assume: str | Iterable[str] = (),
    inputs: Mapping[str, object] | None = None,
    values: Mapping[str, object] | None = None,
    target: str | None = None,
    by_position: bool = False,
) -> Comparison:
    """Whether `new` takes every input that `old` took, and gives outputs of the same types. No values are compared.

    Each is a graph, a path or an `onnx.ModelProto`. `dims`, `assume`, `inputs` and `values` are as for `check`, in the
    old model's names, and narrow the inputs that are compared. Two ONNX models have their inputs and outputs paired
    by name, unless `by_position` is set. Any others have them paired by position.
    """
    relations = [assume] if isinstance(assume, str) else list(assume)
    old_graph, new_graph = (each if isinstance(each, Graph) else load(each) for each in (old, new))
    setting, sizes, terms = setting_of(old_graph, dims, inputs, values)

    def contract_of(setting: Setting) -> Contract:
        try:
            return Contract(setting, sizes, relations, terms)
        except UnknownSizeError as error:
            raise ValueError(f"sizes go by their names in the old model, and {error}") from None

    by_position = by_position or not old_graph.format == new_graph.format == "onnx"
    comparer = Comparer(
        setting, new_graph, lambda each: check_setting(each, target), contract_of, by_position=by_position
    )
    old_path, new_path = (os.fspath(each) if isinstance(each, str | os.PathLike) else None for each in (old, new))
    return comparer.run(Comparison, Report.of(*comparer.old, old_path), Report.of(*comparer.new, new_path))
