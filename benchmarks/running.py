"""Running whole models on one thread, beside ONNX Runtime."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import onnx
from measuring import Row, best_of, compared
from models import resnet18

import primcheck as pc


def _against_runtime(work: str, model: onnx.ModelProto | Path, sizes: dict[str, int]) -> Row:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model if isinstance(model, Path) else model.SerializeToString(), options)
    graph = pc.load(model)
    inputs = pc.random_inputs(graph, sizes)
    ours, theirs = best_of(15, lambda: pc.run(graph, inputs), lambda: session.run(None, inputs))
    return compared(work, ours, "ONNX Runtime", theirs)


def resnet() -> Iterator[Row]:
    yield _against_runtime("run ResNet-18 on one 224 x 224 image", resnet18(), {"batch": 1})


def minilm() -> Iterator[Row]:
    from huggingface_hub import hf_hub_download

    path = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    for tokens in (128, 16):
        yield _against_runtime(f"run MiniLM on {tokens} tokens", path, {"batch_size": 1, "sequence_length": tokens})
