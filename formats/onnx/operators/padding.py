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


@operator("Pad")
def pad(node: OnnxNode) -> PadND | PadByAttributes:
    if (mode := node["mode"]) not in _MODES:
        raise make_error("invalid-attribute", f"Pad needs `mode` to be one of {', '.join(_MODES)}, but got {mode!r}")
    general = PadND(mode, mirror_once=True)
    if node.version >= 11:
        return general
    return PadByAttributes(general, node["pads" if node.version >= 2 else "paddings"], node["value"])
