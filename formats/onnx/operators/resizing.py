"""Resize, and Upsample, which it replaced."""

from __future__ import annotations

from ....abstract import dtypes
from ....primitives.nn.resizing import Resize
from ..table import Lowering, OnnxNode, constant, lower, operator


@operator("Resize")
def resize(node: OnnxNode) -> Resize | Lowering:
    if node.version < 11:
        return lower(Resize(mode=node["mode"], coordinates="asymmetric", rounding="ceil_if_shrinking"), 0, None, 1)
    return Resize(
        mode=node["mode"],
        coordinates=node["coordinate_transformation_mode"],
        rounding=node["nearest_mode"],
        axes=node.get("axes", ()),
        aspect=node.get("keep_aspect_ratio_policy", "stretch"),
        antialias=node.flag("antialias"),
        cubic_coefficient=node["cubic_coeff_a"],
        exclude_outside=node.flag("exclude_outside"),
        extrapolation_value=node["extrapolation_value"],
    )


@operator("Upsample")
def upsample(node: OnnxNode) -> Lowering:
    primitive = Resize(mode=node["mode"], coordinates="asymmetric", rounding="floor", enlarges_only=True)
    return lower(primitive, 0, None, 1 if node.version >= 9 else constant(node["scales"], dtypes.float32))
