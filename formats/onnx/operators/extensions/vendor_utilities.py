"""ONNX Runtime's forerunners of standard operators, and its aids for text and classical models."""

from __future__ import annotations

from .....abstract import dtypes
from .....checks import make_error
from .....primitives import Primitive
from .....primitives.array.creation import Range
from .....primitives.array.indexing import GatherND
from .....primitives.array.layout import Unsqueeze
from .....primitives.array.scattering import Triangle
from .....primitives.array.sorting import Unique
from .....primitives.array.text import Tokenize
from .....primitives.fused import alignment, layers
from .....primitives.fused.combinators import OfRank, WithConstants
from .....primitives.ml.preprocessing import Recode
from .....primitives.nn.vision import GridSample
from ...table import MICROSOFT, Lowering, OnnxNode, lower, operator
from ..padding import general_pad
from .contrib import choice, contrib, is_one, require_at_least

_ANY = frozenset(dtypes.all_dtypes())


@contrib("Range", "start limit delta?", T=dtypes.REALS)
def arange(node: OnnxNode) -> Primitive:
    return Range() if node.has_input(2) else WithConstants(Range(), (1,))


@contrib("Pad", "data pads:int64 value?", T=dtypes.FLOATS)
def pad(node: OnnxNode) -> Primitive:
    return general_pad(node)


@contrib("Trilu", "X k?:int64", T=_ANY)
def trilu(node: OnnxNode) -> Primitive:
    return Triangle(node.flag("upper", True))


@contrib("GatherND", "data indices:I", T=_ANY, I=dtypes.INDICES)
def gather_nd(node: OnnxNode) -> Primitive:
    return GatherND()


@contrib("ExpandDims", "X axis:int32", T=_ANY)
def expand_dims(node: OnnxNode) -> Primitive:
    return Unsqueeze()


@contrib("Unique", "x", outputs=3, required_outputs=3, T=_ANY)
def unique(node: OnnxNode) -> Lowering:
    return lower(OfRank(Unique(sorted=False), 1), results=(0, 2, 3))


@contrib("GridSample", "X Grid", T=_ANY)
def grid_sample(node: OnnxNode) -> Primitive:
    mode = choice(node, "mode", "bilinear", "nearest", "bicubic").removeprefix("bi")
    return GridSample(
        mode=mode, padding_mode=node.get("padding_mode", "zeros"), align_corners=node.flag("align_corners")
    )


@contrib("Inverse", "X", T=dtypes.FLOATS)
def inverse(node: OnnxNode) -> Primitive:
    return layers.InvertMatrices()


@contrib("CDist", "A B", T={dtypes.float32, dtypes.float64})
def cdist(node: OnnxNode) -> Primitive:
    choice(node, "metric", "sqeuclidean", "euclidean")
    return layers.PairwiseDistances()


@contrib("UnfoldTensor", "input", T=_ANY)
def unfold_tensor(node: OnnxNode) -> Primitive:
    return alignment.SlidingWindows(node.get("dim", -1), node["size"], node.get("step", 1))


@contrib("DynamicTimeWarping", "input", T={dtypes.float32})
def dynamic_time_warping(node: OnnxNode) -> Primitive:
    return alignment.CheapestPath()


@contrib("Tokenizer", "X:string")
def tokenizer(node: OnnxNode) -> Primitive:
    require_at_least(node, "mincharnum", 1)
    if not (node.get("separators") or node.get("tokenexp")):
        raise make_error("attribute-type", "Tokenizer needs `separators` or `tokenexp`")
    return Tokenize()


@contrib("MurmurHash3", "X", T=dtypes.REALS | {dtypes.string})
def murmur_hash(node: OnnxNode) -> Primitive:
    return Recode(target=dtypes.uint32 if is_one(node, "positive", 1) else dtypes.int32)


# Nothing about these is decided, so their many inputs are not declared.
@operator("GreedySearch", "Sampling", "BeamSearch", "WhisperBeamSearch", domain=MICROSOFT)
def generate(node: OnnxNode) -> Lowering:
    return lower(layers.Generate(), 0, 1, 4 if "Beam" in node.op_type else None)
