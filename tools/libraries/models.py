"""Small models of transformers, MONAI and diffusers with random weights, and the inputs of each."""

from __future__ import annotations

import importlib
import random
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

import primcheck as pc

_TOKEN = 7  # a word of every vocabulary here, and no padding


class Case(NamedTuple):
    build: Callable[[], Any]
    inputs: Mapping[str, pc.AbstractTensor]  # by keyword
    step: int = 1  # half of the sizes that are tried are multiples of this
    limit: int = 48  # of each size
    usual: int = 16  # a size that works, for an export

    def sizes(self, count: int) -> Iterator[dict[str, int]]:
        """All sizes at 1, and then seeded random ones."""
        names = sorted({str(dim) for x in self.inputs.values() for dim in x.shape if not isinstance(dim, int)})
        draw = random.Random(0)
        yield dict.fromkeys(names, 1)
        for index in range(count - 1):
            step = self.step if index % 2 else 1
            yield {
                name: draw.randint(1, 3) if name == "batch" else draw.randrange(step, self.limit + 1, step)
                for name in names
            }

    def usual_sizes(self) -> dict[str, int]:
        return {name: 2 if name == "batch" else self.usual for name in next(self.sizes(1))}

    def feeds(self, sizes: Mapping[str, int]) -> dict[str, np.ndarray[Any, Any]]:
        draw, feeds = np.random.default_rng(0), {}
        for name, x in self.inputs.items():
            shape = [dim if isinstance(dim, int) else sizes[str(dim)] for dim in x.shape]
            token = 1 if "mask" in name else _TOKEN
            elements = draw.standard_normal(shape) if x.dtype and x.dtype.is_float else np.full(shape, token)
            feeds[name] = elements.astype(str(x.dtype))
        return feeds


def _built(package: str, name: str, /, *args: Any, **options: Any) -> Callable[[], Any]:
    return lambda: getattr(importlib.import_module(package), name)(*args, **options).eval()


def _transformers(name: str, **options: Any) -> Callable[[], Any]:
    def build() -> Any:
        kind = getattr(importlib.import_module("transformers"), name)
        return kind(kind.config_class(**options)).eval()

    return build


def _monai(name: str, /, *args: Any, **options: Any) -> Callable[[], Any]:
    return _built("monai.networks.nets", name, *args, **options)


def _floats(*shape: int | str) -> pc.AbstractTensor:
    return pc.AbstractTensor(shape, "float32")


def _image(channels: int) -> pc.AbstractTensor:
    return _floats("batch", channels, "height", "width")


_IDS, _TIME = pc.AbstractTensor(("batch", "seq"), "int64"), pc.AbstractTensor(("batch",), "int64")
_TOKENS = {"input_ids": _IDS, "attention_mask": _IDS}
_PAIR = {**_TOKENS, "decoder_input_ids": pc.AbstractTensor(("batch", "target"), "int64")}
_PIXELS = {"pixel_values": _image(3)}
_VOLUME = _floats("batch", 1, "depth", "height", "width")
_BODY: dict[str, Any] = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 24}
_TEXT = {**_BODY, "vocab_size": 60, "max_position_embeddings": 36, "pad_token_id": 0}
_GROUPED = {**_TEXT, "num_key_value_heads": 1, "head_dim": 8}
_HALVES = {"layers": 1, "attention_heads": 2, "ffn_dim": 24}
_BOTH: dict[str, Any] = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in _HALVES.items()}
_BOTH |= {"vocab_size": 60, "d_model": 16, "pad_token_id": 0}
_BLOCKS = {"down_block_types": ("DownEncoderBlock2D",) * 2, "up_block_types": ("UpDecoderBlock2D",) * 2}
_CODER: dict[str, Any] = {**_BLOCKS, "block_out_channels": (8, 8), "norm_num_groups": 4}

CASES = {
    "albert": Case(_transformers("AlbertForMaskedLM", **_TEXT, embedding_size=8), _TOKENS),
    "distilbert": Case(_transformers("DistilBertForQuestionAnswering", **_TEXT, hidden_dim=24), _TOKENS),
    "electra": Case(_transformers("ElectraForPreTraining", **_TEXT, embedding_size=8), _TOKENS),
    "mpnet": Case(_transformers("MPNetModel", **_TEXT), _TOKENS),
    "gpt_neox": Case(_transformers("GPTNeoXForCausalLM", **_TEXT), _TOKENS),
    "gptj": Case(_transformers("GPTJForCausalLM", **_TEXT, rotary_dim=4), {"input_ids": _IDS}),
    "opt": Case(_transformers("OPTForCausalLM", **_TEXT, ffn_dim=24), _TOKENS),
    "bloom": Case(_transformers("BloomForCausalLM", **_TEXT), _TOKENS),
    "falcon": Case(_transformers("FalconForCausalLM", **_TEXT), _TOKENS),
    "phi": Case(_transformers("PhiForCausalLM", **_TEXT), {"input_ids": _IDS, "labels": _IDS}),
    "qwen3": Case(_transformers("Qwen3ForCausalLM", **_GROUPED), _TOKENS),
    "gemma2": Case(_transformers("Gemma2ForCausalLM", **_GROUPED, sliding_window=6), {"input_ids": _IDS}),
    "clip_text": Case(_transformers("CLIPTextModel", **_TEXT), _TOKENS),
    "pegasus": Case(_transformers("PegasusModel", **_BOTH, max_position_embeddings=30), _PAIR),
    "whisper": Case(
        _transformers("WhisperModel", **_BOTH, num_mel_bins=6, max_source_positions=8, max_target_positions=30),
        {"input_features": _floats("batch", 6, "frames"), "decoder_input_ids": _IDS},
        step=16,
    ),
    "hubert": Case(
        _transformers("HubertModel", **_BODY, conv_dim=(8, 8), conv_kernel=(10, 3), conv_stride=(5, 2)),
        {"input_values": _floats("batch", "samples")},
        usual=40,
    ),
    "resnet": Case(_transformers("ResNetModel", embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1]), _PIXELS),
    "mobilenet_v2": Case(_transformers("MobileNetV2Model", depth_multiplier=0.25), _PIXELS),
    "segformer": Case(_transformers("SegformerForSemanticSegmentation", depths=[1] * 4), _PIXELS, limit=70, usual=64),
    "beit": Case(_transformers("BeitModel", **_BODY, image_size=16, patch_size=8), _PIXELS, step=8),
    "segresnet": Case(_monai("SegResNet", 2, 8, 1, 2, blocks_down=(1, 1, 1), blocks_up=(1, 1)), {"x": _image(1)}, 4),
    "vnet": Case(_monai("VNet", 2, 1, 2, dropout_dim=2), {"x": _image(1)}, step=16),
    "unetr": Case(_monai("UNETR", 1, 2, 32, 4, 16, 24, 2, spatial_dims=2), {"x_in": _image(1)}, step=16, usual=32),
    "highresnet": Case(_monai("HighResNet", 2), {"x": _image(1)}),
    "autoencoder_3d": Case(_monai("AutoEncoder", 3, 1, 1, (4, 8), (2, 2)), {"x": _VOLUME}, limit=12),
    "unet_plus_plus": Case(_monai("BasicUNetPlusPlus", 2, features=(4,) * 6), {"x": _image(1)}, step=16, usual=32),
    "autoencoder_kl": Case(_built("diffusers", "AutoencoderKL", **_CODER), {"sample": _image(3)}, limit=20),
    "vq_model": Case(_built("diffusers", "VQModel", **_CODER), {"sample": _image(3)}, limit=20),
    "transformer_2d": Case(
        _built("diffusers", "Transformer2DModel", 2, 4, 8, norm_num_groups=4, cross_attention_dim=6),
        {"hidden_states": _image(8), "encoder_hidden_states": _floats("batch", "context", 6)},
        limit=12,
    ),
    "sd3": Case(
        _built("diffusers", "SD3Transformer2DModel", 8, 2, 4, 2, 4, 2, 6, 8, 10, 4, 8),
        {
            "hidden_states": _image(4),
            "encoder_hidden_states": _floats("batch", "context", 6),
            "pooled_projections": _floats("batch", 10),
            "timestep": _TIME,
        },
        limit=22,
    ),
}
