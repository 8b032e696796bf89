"""Operators on the boxes of object detectors."""

from __future__ import annotations

from ....checks import make_error
from ....primitives.nn.detection import MaxRoiPool, NonMaxSuppression, RoiAlign
from ..table import OnnxNode, operator


def _choice(node: OnnxNode, name: str, default: object, *others: object) -> object:
    value = node.get(name, default)
    if value != default and value not in others:
        choices = " or ".join(map(repr, (default, *others)))
        raise make_error("invalid-attribute", f"{node.op_type} needs `{name}` to be {choices}, but got {value!r}")
    return value


@operator("NonMaxSuppression")
def non_max_suppression(node: OnnxNode) -> NonMaxSuppression:
    return NonMaxSuppression(centered=_choice(node, "center_point_box", 0, 1) == 1)


@operator("RoiAlign")
def roi_align(node: OnnxNode) -> RoiAlign:
    return RoiAlign(
        output_size=(node["output_height"], node["output_width"]),
        reduction="max" if _choice(node, "mode", "avg", "max") == "max" else "mean",
        sampling_ratio=node["sampling_ratio"],
        spatial_scale=node["spatial_scale"],
        half_pixel=_choice(node, "coordinate_transformation_mode", "output_half_pixel", "half_pixel") == "half_pixel",
    )


@operator("MaxRoiPool")
def max_roi_pool(node: OnnxNode) -> MaxRoiPool:
    return MaxRoiPool(output_size=node["pooled_shape"], spatial_scale=node["spatial_scale"])
