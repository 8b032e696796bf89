"""BitCast, Pack, Unpack and DequantizePacked."""

from __future__ import annotations

from ....abstract import dtypes
from ....checks import make_error
from ....primitives import Primitive
from ....primitives.array.packing import BitCast, DecodeBlocks, Pack, Unpack
from ..table import Lowering, OnnxNode, constant, lower, operator


@operator("BitCast")
def bit_cast(node: OnnxNode) -> Primitive:
    return BitCast(node.dtype("to"))


def _radix_and_group_size(node: OnnxNode) -> tuple[int, int]:
    if "bits" not in node.attributes:
        return node["radix"], node["group_size"]
    if "radix" in node.attributes or "group_size" in node.attributes or not 1 <= node["bits"] <= 8:
        raise make_error(
            "invalid-attribute", f"{node.op_type} needs either `bits` in [1, 8], or `radix` and `group_size`"
        )
    return 1 << node["bits"], 1


@operator("Pack")
def pack(node: OnnxNode) -> Primitive:
    return Pack(*_radix_and_group_size(node), node["axis"], node.dtype("output_type", takes_zero=True) or dtypes.uint8)


@operator("Unpack")
def unpack(node: OnnxNode) -> Primitive:
    return Unpack(*_radix_and_group_size(node), node["axis"])


@operator("DequantizePacked")
def dequantize_packed(node: OnnxNode) -> Lowering:
    family, _, name = node["format"].partition(":")
    if family != "gguf":
        raise make_error(
            "invalid-attribute", f"DequantizePacked needs a `format` like gguf:q4_0, not {node['format']!r}"
        )
    return lower(
        DecodeBlocks(name, node.dtype("output_dtype", takes_zero=True) or dtypes.float32), 0, constant(node["shape"])
    )
