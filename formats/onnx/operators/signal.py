"""Fourier transforms and their windows."""

from __future__ import annotations

from ....abstract import dtypes
from ....primitives.signal import DFT, STFT, CosineWindow, MelWeightMatrix
from ..table import Lowering, OnnxNode, constant, lower, operator


@operator("DFT")
def dft(node: OnnxNode) -> Lowering:
    primitive = DFT(inverse=node.flag("inverse"), onesided=node.flag("onesided"))
    return lower(primitive, 0, 1, 2 if node.version >= 20 else constant(node["axis"]))


@operator("STFT")
def stft(node: OnnxNode) -> STFT:
    return STFT(onesided=node.flag("onesided", True))


@operator("HannWindow", "HammingWindow", "BlackmanWindow")
def cosine_window(node: OnnxNode) -> CosineWindow:
    kind = node.op_type.removesuffix("Window").lower()
    return CosineWindow(kind, node.flag("periodic", True), node.dtype("output_datatype") or dtypes.float32)


@operator("MelWeightMatrix")
def mel_weight_matrix(node: OnnxNode) -> MelWeightMatrix:
    return MelWeightMatrix(node.dtype("output_datatype") or dtypes.float32)
