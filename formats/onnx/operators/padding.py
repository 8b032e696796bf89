"""Pad."""

from __future__ import annotations

from typing import Any

import attrs

from ....checks import make_error
from ....primitives.array.padding import PadND
from ....primitives.core.primitive import Composite
from ....primitives.core.signature import Operand
from ..table import OnnxNode, operator

_MODES = ("constant", "reflect", "edge", "wrap")


@attrs.frozen
class PadByAttributes(Composite):
    """Pad before opset 11. Its fill value is a number, which takes the dtype of the input."""

    general: PadND
    pads: tuple[int, ...]
    value: float

    signature = (Operand("data"),)

    def body(self, data: Any) -> Any:
        return self.general(data, self.pads, self.value)


def general_pad(node: OnnxNode) -> PadND:
    if (mode := node.get("mode", "constant")) not in _MODES:
        raise make_error("invalid-attribute", f"Pad needs `mode` to be one of {', '.join(_MODES)}, but got {mode!r}")
    return PadND(mode, mirror_once=True)


@operator("Pad")
def pad(node: OnnxNode) -> PadND | PadByAttributes:
    general = general_pad(node)
    if node.version >= 11:
        return general
    return PadByAttributes(general, node["pads" if node.version >= 2 else "paddings"], node["value"])
