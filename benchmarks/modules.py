"""Checking PyTorch modules as they stand, beside torch.export."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean
from typing import Any

import torch
import transformers
from measuring import Row, best_of, cold_best_of, duration

import primcheck as pc

_BODY = {"hidden_size": 64, "num_attention_heads": 4, "intermediate_size": 128, "num_hidden_layers": 4}
_LLAMA_70B = {
    "hidden_size": 8192, "intermediate_size": 28672, "num_hidden_layers": 80, "num_attention_heads": 64,
    "num_key_value_heads": 8, "vocab_size": 128256, "max_position_embeddings": 8192,
}  # fmt: skip
_IDS = pc.AbstractTensor(("batch", "seq"), "int64")


def _model(name: str, **options: Any) -> Any:
    kind = getattr(transformers, name)
    return kind(kind.config_class(**options)).eval()


def _subjects() -> Iterator[tuple[str, Any, pc.AbstractTensor]]:
    image = pc.AbstractTensor(("batch", 3, "height", "width"), "float32")
    layer = torch.nn.TransformerEncoderLayer(64, 4, 128, batch_first=True)
    yield "BERT", _model("BertModel", **_BODY), _IDS
    yield "GPT-2", _model("GPT2LMHeadModel", **_BODY, use_cache=False), _IDS
    yield "Llama", _model("LlamaForCausalLM", **_BODY, use_cache=False), _IDS
    yield "ResNet-50", _model("ResNetModel"), image
    yield "ConvNeXt", _model("ConvNextModel"), image
    yield (
        "nn.TransformerEncoder",
        torch.nn.TransformerEncoder(layer, 4).eval(),
        pc.AbstractTensor(("batch", "seq", 64), "float32"),
    )


def _check(model: Any, x: pc.AbstractTensor) -> None:
    report = pc.check(model, x)
    if report.verdict not in ("valid", "conditional"):  # stopping early would be fast
        raise RuntimeError(str(report))


def _export(model: Any, x: pc.AbstractTensor) -> None:
    sizes = {"batch": 2, "seq": 10, "height": 224, "width": 192}
    example = torch.ones([sizes.get(str(dim), dim) for dim in x.shape], dtype=getattr(torch, str(x.dtype)))
    free = {axis: torch.export.Dim.AUTO for axis, dim in enumerate(x.shape) if not isinstance(dim, int)}
    torch.export.export(model, (example,), dynamic_shapes=(free,))


def torch_modules() -> Iterator[Row]:
    times = {name: best_of(2, partial(_check, model, x), partial(_export, model, x)) for name, model, x in _subjects()}
    ours, theirs = map(geometric_mean, zip(*times.values(), strict=True))
    each = ", ".join(f"{name} {peer / own:.1f}" for name, (own, peer) in times.items())
    work = f"check {len(times)} PyTorch modules, geometric mean"
    yield Row(work, duration(ours), f"torch.export: {duration(theirs)}", f"{theirs / ours:.1f}x faster ({each})")


def large_llama() -> Iterator[Row]:
    with torch.device("meta"):
        model = _model("LlamaForCausalLM", **_LLAMA_70B)
    (cost,) = cold_best_of(3, partial(_check, model, _IDS))
    work = f"check a Llama of {model.num_parameters() / 1e9:.1f} billion parameters on the meta device"
    yield Row(work, f"{duration(cost.seconds)}, {cost.megabytes:.0f} MB", "", "")
