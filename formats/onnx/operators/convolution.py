"""Conv and ConvTranspose, and the attributes that every windowed operator has."""

from __future__ import annotations

from typing import Any

from ....checks import Diagnostic, make_error
from ....primitives.nn.convolution import Conv, ConvTranspose
from ..table import Lowering, OnnxNode, constant, lower, operator

_SAME = {"": None, "NOTSET": None, "VALID": None, "SAME_UPPER": "upper", "SAME_LOWER": "lower"}


def window_attributes(node: OnnxNode) -> dict[str, Any]:
    """The keyword arguments of a `Sliding` primitive."""
    auto_pad, pads = node.get("auto_pad", "NOTSET"), node.get("pads", ())
    if auto_pad not in _SAME:
        choices = ", ".join(filter(None, _SAME))
        raise make_error(
            "invalid-attribute", f"{node.op_type} needs `auto_pad` to be one of {choices}, but got {auto_pad!r}"
        )
    if auto_pad not in ("", "NOTSET") and any(pads):
        node.findings.append(
            Diagnostic("nonstandard", f"{node.op_type} has both `auto_pad` and `pads`, which is ignored")
        )
        pads = ()
    return {
        "strides": node.get("strides", ()),
        "dilations": node.get("dilations", ()),
        "pads": pads,
        "same": _SAME[auto_pad],
    }


def conv_attributes(node: OnnxNode) -> dict[str, Any]:
    """The keyword arguments of a `Convolving` primitive."""
    if node.get("auto_pad", "NOTSET") not in ("", "NOTSET") and "pads" in node.attributes:
        raise make_error("invalid-attribute", f"{node.op_type} needs either `auto_pad` or `pads`, and not both")
    return {**window_attributes(node), "group": node.get("group", 1), "kernel_shape": node.get("kernel_shape", ())}


@operator("Conv")
def conv(node: OnnxNode) -> Conv:
    return Conv(**conv_attributes(node))


@operator("ConvTranspose")
def conv_transpose(node: OnnxNode) -> Lowering:
    primitive = ConvTranspose(**conv_attributes(node), output_padding=node.get("output_padding", ()))
    return lower(primitive, 0, 1, 2, constant(node.get("output_shape") or None))
