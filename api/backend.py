"""The standard `onnx.backend` interface. Pass this module wherever a backend is wanted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, cast

import numpy as np
import onnx
from onnx import helper
from onnx.backend import base

from ..abstract import as_dtype
from ..checks import CheckError, LoadError
from ..formats.onnx.table import canonical_domain
from ..formats.onnx.tensors import ELEMENT_TYPES
from ..graph import Graph, executor
from ..kernels import current_device
from .loading import load

__all__ = ["Backend", "PreparedModel", "is_compatible", "prepare", "run_model", "run_node", "supports_device"]


if TYPE_CHECKING:

    class Outputs(tuple[Any, ...]):
        """What `namedtupledict` makes: a tuple whose items can be picked by name too."""

        def __getitem__(self, key: SupportsIndex | slice | str) -> Any: ...


class PreparedModel(base.BackendRep):
    """A model that has been checked, with its weights loaded."""

    def __init__(self, graph: Graph, verify: bool = False) -> None:
        self._graph, self._verify = graph, verify
        self._outputs = base.namedtupledict("Outputs", graph.outputs)
        executor.prepare(graph, current_device().backend)

    def run(self, inputs: Any, **kwargs: Any) -> Outputs:
        """The outputs as arrays, which can be picked by position or by name."""
        outputs = executor.execute(self._graph, inputs, verify=self._verify, progress=None)
        return cast("Outputs", self._outputs(*(outputs[name] for name in self._graph.outputs)))


class Backend(base.Backend):
    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.upper() in ("CPU", "CPU:0")

    @classmethod
    def is_compatible(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> bool:
        """Whether the model has no errors, and a kernel for each of its operators."""
        try:
            return cls.supports_device(device) and cls.prepare(model, device) is not None
        except (CheckError, LoadError):
            return False

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> PreparedModel:
        """Takes `verify=True`, as `primcheck.run` does."""
        if not cls.supports_device(device):
            raise ValueError(f"primcheck runs on the device 'CPU', but got {device!r}")
        return PreparedModel(load(model), kwargs.get("verify", False))

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Sequence[tuple[np.dtype[Any], tuple[int, ...]]] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Run one node, in the newest opset or in `opset_version`."""
        given = inputs if isinstance(inputs, Mapping) else dict(zip(filter(None, node.input), inputs, strict=True))
        outputs = [onnx.ValueInfoProto(name=name) for name in node.output if name]
        graph = helper.make_graph([node], "node", [_declaration(*pair) for pair in given.items()], outputs)
        opsets = {"": onnx.defs.onnx_opset_version(), "ai.onnx.ml": onnx.defs.onnx_ml_opset_version()}
        domain = canonical_domain(node.domain)
        opsets[domain] = kwargs.get("opset_version", opsets.get(domain, 1))
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid(*pair) for pair in opsets.items()])
        return cls.prepare(model, device, **kwargs).run(given)


def _declaration(name: str, value: Any) -> onnx.ValueInfoProto:
    if isinstance(value, list) and value and isinstance(value[0], np.ndarray):
        return helper.make_tensor_sequence_value_info(name, ELEMENT_TYPES[as_dtype(value[0].dtype)], None)
    array = np.asarray(value)
    return helper.make_tensor_value_info(name, ELEMENT_TYPES[as_dtype(array.dtype)], array.shape)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
