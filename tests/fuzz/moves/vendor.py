"""ONNX Runtime's own operators, other than those for attention."""

from .indexing import positions
from .operands import free_size, indices, number, varied
from .registry import move


@move(1, nestable=True, since=11)
def fused_layer(b):
    x = b.floats(1, 4)
    width, columns = b.size_like(x, -1), b.size(b.between(1, 3))
    match b.between(0, 5):
        case 0:
            b.vendor(b.one_of("BiasGelu", "FastGelu"), x, b.shaped([width]))
        case 1 if x.rank in (2, 3):
            skip = b.shaped([b.size_like(x, axis) for axis in range(x.rank)])
            op = b.one_of("SkipLayerNormalization", "SkipSimplifiedLayerNormalization")
            b.vendor(op, x, skip, b.shaped([width]), b.shaped([width]) if b.maybe() else None)
        case 2:
            flips = b.between(0, 1)
            b.vendor("FusedMatMul", x, b.shaped([columns, width] if flips else [width, columns]), transB=flips)
        case 3 if x.rank == 2:
            b.vendor("FusedGemm", x, b.shaped([width, columns]), b.shaped([columns]), activation="Relu")
        case 4 if x.rank == 2:
            b.vendor("CDist", x, b.shaped([columns, width]), metric="sqeuclidean")
        case 5 if x.rank == 4:
            b.vendor("FusedConv", x, b.weight(2, x.shape[1], b.between(1, 2), 2), activation="Relu")
        case _:
            b.vendor(b.one_of("Gelu", "QuickGelu"), x)


@move(0.5, since=11)
def quantized_product(b):
    x = b.floats(1, 4)
    width = x.shape[-1]
    if b.maybe():
        b.vendor("DynamicQuantizeMatMul", x, b.weight(width, 2, dtype="uint8"), b.constant(0.5))
    else:
        blocks = -(-width // 16)
        weight, scales = b.weight(2, blocks, 8, dtype="uint8"), b.weight(2 * blocks)
        b.vendor("MatMulNBits", x, weight, scales, K=width, N=2, bits=4, block_size=16)


@move(0.3, since=11)
def gather_quantized(b):
    rows = b.between(2, 6)
    picked = indices(b, [free_size(b)], rows)
    b.vendor(
        "GatherBlockQuantized", b.weight(rows, 16, dtype="uint8"), picked, b.weight(rows, 1), bits=8, block_size=16
    )


@move(1, nestable=True, since=11)
def forerunner(b):
    """Those that became standard operators."""
    x = b.floats(1, 3)
    match b.between(0, 5):
        case 0:
            b.vendor("GatherND", x, b.node("Unsqueeze", positions(b, x, 0), axes=[1]))
        case 1:
            b.vendor("Range", b.scalar(b.size(b.between(-1, 2))), b.scalar(b.any_size()), b.one_of(None, 1, 2))
        case 2:
            b.vendor("Pad", x, b.vector(b.size(b.between(0, 2)) for _ in range(2 * x.rank)))
        case 3:
            b.vendor("ExpandDims", x, b.constant(b.axis(x.rank + 1), "int32"))
        case 4:
            b.vendor("Unique", b.floats(1, 1), outputs=3)
        case _:
            side = free_size(b)
            b.vendor("Trilu", varied(b, [side, number(side)]), b.scalar(b.size(b.between(-1, 1))))
