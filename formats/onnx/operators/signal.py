"""Fourier transforms and their windows."""

from __future__ import annotations

from ....abstract import dtypes
from ....primitives.nn.signal import DFT, STFT, CosineWindow, MelWeightMatrix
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
    terms = {
        "HannWindow": (0.5, -0.5),
        "HammingWindow": (node.get("alpha", 25 / 46), -node.get("beta", 21 / 46)),
        "BlackmanWindow": (0.42, -0.5, 0.08),
    }[node.op_type]
    return CosineWindow(terms, node.flag("periodic", True), node.dtype("output_datatype") or dtypes.float32)


@operator("MelWeightMatrix")
def mel_weight_matrix(node: OnnxNode) -> MelWeightMatrix:
    return MelWeightMatrix(node.dtype("output_datatype") or dtypes.float32)
