"""`run`, and what goes with it: made-up inputs, and the memory that a run needs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..eager import Tensor
from ..graph import Graph, executor
from ..graph.executor import MemoryEstimate, Progress
from ..kernels import current_device, use_backend
from .loading import Source, load


def run(
    subject: Graph | Source,
    inputs: Sequence[object] | Mapping[str, object] | Tensor | np.ndarray = (),
    *,
    verify: bool = False,
    backend: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Tensor | Any]:
    """Run a graph, a path or an `onnx.ModelProto` on inputs that are given by position or by name.

    Each output is a Tensor, a list of them for a sequence, or None for an absent optional. A graph
    keeps its analysis and its loaded weights from one run to the next, so `load` a file that runs often.

    `verify` holds every actual shape and dtype against the inferred one. `backend` is by default the
    one that `use_backend` has chosen. `progress(done, total)` is called after each node.
    """
    graph, device = _graph_of(subject), current_device()
    backend = backend or device.backend
    with use_backend(backend, device.number if backend == device.backend else 0):
        outputs = executor.execute(graph, inputs, verify=verify, progress=progress)
    return {name: _wrapped(value) for name, value in outputs.items()}


def random_inputs(
    subject: Graph | Source, sizes: Mapping[str, int] | None = None, seed: int = 0
) -> dict[str, np.ndarray | Any]:
    """Arrays for the inputs that have no default. A size that is not given gets a small value that works."""
    return executor.random_inputs(_graph_of(subject), sizes or {}, seed)


def estimate_memory(subject: Graph | Source, sizes: Mapping[str, int] | None = None) -> MemoryEstimate:
    """The bytes of the weights, and the peak bytes of the activations at these sizes. Nothing is run or loaded."""
    return executor.estimate_memory(_graph_of(subject), sizes or {})


def _graph_of(subject: Graph | Source) -> Graph:
    return subject if isinstance(subject, Graph) else load(subject)


def _wrapped(value: Any) -> Any:
    if isinstance(value, list):
        return [_wrapped(item) for item in value]
    return Tensor(value) if isinstance(value, np.ndarray) else value
