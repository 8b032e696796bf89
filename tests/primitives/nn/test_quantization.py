import pytest

import primcheck as pc
from primcheck import AbstractTensor
from primcheck.abstract import dtypes
from primcheck.primitives.array.packing import BitCast, DecodeBlocks, Pack, Unpack
from primcheck.primitives.nn.quantization import Dequantize, Quantize


def floats(*dims):
    return AbstractTensor(dims, "float32")


def codes(*dims):
    return AbstractTensor(dims, "uint8")


def test_a_scale_for_each_channel_fixes_their_number():
    report = pc.check(Dequantize(), codes("n", "c"), floats(8))
    assert [c for c in range(12) if report.accepts(n=2, c=c)] == [8]


def test_the_last_block_may_be_short():
    report = pc.check(Quantize(block_size=4), floats(2, "k"), floats(2, 3))
    assert [k for k in range(16) if report.accepts(k=k)] == [9, 10, 11, 12]


def test_one_scale_needs_no_axis():
    assert Quantize(axis=5).infer(floats("n"), floats(1)) == codes("n")


def test_packing_rounds_up_to_whole_words():
    assert Pack(8).infer(codes(2, "n")) == codes(2, "(3 * n + 7) // 8")


@pytest.mark.parametrize(
    ("primitive", "operands", "code"),
    [
        (Quantize(axis=2), (floats(2, 3), floats(3)), "axis-out-of-range"),
        (Quantize(), (floats(2, 3), floats(3), codes(2)), "dim-mismatch"),
        (Quantize(), (floats(2, 3), floats(2, 3)), "rank-mismatch"),
        (Quantize(dtype=dtypes.int8), (floats(2), floats(), codes()), "unsupported-dtype"),
        (Dequantize(), (codes(2), floats(), AbstractTensor((), "int8")), "dtype-mismatch"),
        (BitCast(dtypes.int64), (floats(2),), "dtype-mismatch"),
        (Unpack(8), (codes(2), 8), "dim-mismatch"),
        (DecodeBlocks("q4_0"), (codes(18), (2, 16)), "not-divisible"),
        (DecodeBlocks("q4_0"), (codes(18), (2, 32)), "dim-mismatch"),
    ],
)
def test_refusals(primitive, operands, code):
    with pytest.raises(pc.CheckError) as raised:
        primitive.infer(*operands)
    assert [each.code for each in raised.value.diagnostics] == [code]
