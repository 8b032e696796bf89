"""Operators that rearrange, sample and crop images."""

from __future__ import annotations

from ....checks import make_error
from ....primitives.nn.vision import (
    AffineGrid,
    BlockMove,
    CenterCropPad,
    Col2Im,
    DeformConv,
    DepthToSpace,
    GridSample,
    ImageDecoder,
    SpaceToDepth,
)
from ..table import OnnxNode, operator
from .convolution import conv_attributes, window_attributes


@operator("DepthToSpace", "SpaceToDepth")
def block_move(node: OnnxNode) -> BlockMove:
    if (mode := node.get("mode", "DCR")) not in ("DCR", "CRD"):
        raise make_error("invalid-attribute", f"{node.op_type} needs `mode` to be DCR or CRD, but got {mode!r}")
    kind = DepthToSpace if node.op_type == "DepthToSpace" else SpaceToDepth
    return kind(node["blocksize"], channels_first=mode == "CRD")


@operator("GridSample")
def grid_sample(node: OnnxNode) -> GridSample:
    mode = node["mode"]
    if node.version < 20 and mode not in ("bilinear", "nearest", "bicubic"):
        message = f"GridSample needs `mode` to be bilinear, nearest or bicubic before opset 20, but got {mode!r}"
        raise make_error("invalid-attribute", message)
    mode = mode.removeprefix("bi") if node.version < 20 else mode
    return GridSample(mode=mode, padding_mode=node["padding_mode"], align_corners=node.flag("align_corners"))


@operator("AffineGrid")
def affine_grid(node: OnnxNode) -> AffineGrid:
    return AffineGrid(align_corners=node.flag("align_corners"))


@operator("Col2Im")
def col2im(node: OnnxNode) -> Col2Im:
    return Col2Im(**window_attributes(node))


@operator("DeformConv")
def deform_conv(node: OnnxNode) -> DeformConv:
    return DeformConv(**conv_attributes(node), offset_group=node["offset_group"])


@operator("CenterCropPad")
def center_crop_pad(node: OnnxNode) -> CenterCropPad:
    return CenterCropPad(node.get("axes", ()))


@operator("ImageDecoder")
def image_decoder(node: OnnxNode) -> ImageDecoder:
    return ImageDecoder(node["pixel_format"])
