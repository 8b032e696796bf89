"""Exports a case to ONNX, with its sizes dynamic."""

from __future__ import annotations

import io
import warnings
from typing import Any

import onnx
import torch
from models import Case


def _first_tensor(result: Any) -> Any:
    """Caches and the like cannot be exported."""
    return result if isinstance(result, torch.Tensor) else _first_tensor(result[0])


class _ByPosition(torch.nn.Module):  # type: ignore[misc]  # PyTorch is optional, and so untyped
    def __init__(self, model: Any, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *inputs: Any) -> Any:
        return _first_tensor(self.model(**dict(zip(self.names, inputs, strict=True))))


def exported(case: Case) -> onnx.ModelProto:
    """By the TorchScript exporter, which takes a second or two for a model."""
    torch.manual_seed(0)
    names, file = list(case.inputs), io.BytesIO()
    model = _ByPosition(case.build(), names).eval()
    axes = {
        name: {axis: str(dim) for axis, dim in enumerate(x.shape) if not isinstance(dim, int)}
        for name, x in case.inputs.items()
    }
    example = tuple(map(torch.from_numpy, case.feeds(case.usual_sizes()).values()))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model, example, file, input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False)
    return onnx.load_from_string(file.getvalue())
