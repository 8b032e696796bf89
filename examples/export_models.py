"""Exports the example models. Needs `torch`, `onnx` and `onnxscript`: python examples/export_models.py"""

import re
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn
from torch.nn import functional

HERE = Path(__file__).resolve().parent


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down1 = nn.Conv2d(3, 4, 3, padding=1)
        self.down2 = nn.Conv2d(4, 8, 3, padding=1)
        self.middle = nn.Conv2d(8, 8, 3, padding=1)
        self.up2 = nn.Conv2d(16, 4, 3, padding=1)
        self.up1 = nn.Conv2d(8, 4, 3, padding=1)
        self.head = nn.Conv2d(4, 2, 1)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        skip1 = self.down1(image).relu()
        skip2 = self.down2(functional.max_pool2d(skip1, 2)).relu()
        x = self.middle(functional.max_pool2d(skip2, 2)).relu()
        x = functional.interpolate(x, scale_factor=2)
        x = self.up2(torch.cat([x, skip2], 1)).relu()
        x = functional.interpolate(x, scale_factor=2)
        x = self.up1(torch.cat([x, skip1], 1)).relu()
        return self.head(x)


class Encoder(nn.Module):
    """One BERT-style layer with a table of 128 positions."""

    def __init__(self, width: int = 16, heads: int = 2) -> None:
        super().__init__()
        self.heads = heads
        self.tokens, self.positions = nn.Embedding(100, width), nn.Embedding(128, width)
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        batch, seq = ids.shape
        x = self.tokens(ids) + self.positions(torch.arange(seq))
        q, k, v = self.qkv(x).reshape(batch, seq, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        scores = (q @ k.transpose(2, 3) / q.shape[-1] ** 0.5).softmax(-1)
        x = self.norm1(x + self.out((scores @ v).transpose(1, 2).flatten(2)))
        return self.norm2(x + self.mlp(x))


class VisionTransformer(nn.Module):
    """One layer over 16 patches and a class token."""

    def __init__(self, width: int = 16, heads: int = 2) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, width, 8, stride=8)
        self.token, self.positions = nn.Parameter(torch.randn(1, 1, width)), nn.Parameter(torch.randn(1, 17, width))
        self.layer = nn.TransformerEncoderLayer(width, heads, 2 * width, batch_first=True)
        self.head = nn.Linear(width, 10)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        x = self.patches(image).flatten(2).transpose(1, 2)
        x = torch.cat([self.token.expand(x.shape[0], -1, -1), x], 1) + self.positions
        logits: torch.Tensor = self.head(self.layer(x)[:, 0])
        return logits


def export(module: nn.Module, example: torch.Tensor, axes: dict[int, str], output: str) -> onnx.ModelProto:
    program = torch.onnx.export(module.eval(), (example,), dynamic_shapes=(axes,), output_names=[output], dynamo=True)
    model: onnx.ModelProto = program.model_proto
    del model.graph.value_info[:], model.graph.metadata_props[:]
    for info in (*model.graph.input, *model.graph.output, *model.graph.initializer):
        del info.metadata_props[:]
    for node in model.graph.node:
        keep_own_source_line(node)
    return model


def keep_own_source_line(node: onnx.NodeProto) -> None:
    """The exporter records absolute paths. Keep only this file's frames, under a relative one."""
    trace = "\n".join(entry.value for entry in node.metadata_props if entry.key == "pkg.torch.onnx.stack_trace")
    frames = re.findall(r'File "[^"]*export_models\.py"(, line .*\n.*)', trace)
    del node.metadata_props[:]
    if frames:
        text = "\n".join(f'File "examples/export_models.py"{frame}' for frame in frames)
        node.metadata_props.add(key="pkg.torch.onnx.stack_trace", value=text)


def with_two_faults(unet: onnx.ModelProto) -> onnx.ModelProto:
    """What graph surgery leaves behind: a convolution that lost its padding, and a weight converted alone."""
    model = onnx.ModelProto()
    model.CopyFrom(unet)
    middle = next(node for node in model.graph.node if "middle.weight" in node.input)
    next(attribute for attribute in middle.attribute if attribute.name == "pads").ints[:] = [0, 1, 0, 1]
    head = next(tensor for tensor in model.graph.initializer if tensor.name == "head.weight")
    head.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(head).astype(np.float16), head.name))
    return model


def main() -> None:
    torch.manual_seed(0)
    unet = export(UNet(), torch.zeros(2, 3, 32, 48), {0: "batch", 2: "height", 3: "width"}, "mask")
    onnx.save(unet, HERE / "unet.onnx")
    onnx.save(with_two_faults(unet), HERE / "unet_broken.onnx")
    encoder = export(Encoder(), torch.zeros(2, 7, dtype=torch.int64), {0: "batch", 1: "seq"}, "hidden")
    onnx.save(encoder, HERE / "encoder.onnx")
    onnx.save(export(VisionTransformer(), torch.zeros(1, 3, 32, 32), {}, "logits"), HERE / "vit.onnx")


if __name__ == "__main__":
    main()
