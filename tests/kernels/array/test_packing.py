import numpy as np
import pytest
from onnx import helper
from onnx.reference import ReferenceEvaluator

import primcheck as pc
from primcheck.abstract import dtypes
from primcheck.kernels.array.block_formats import DECODERS
from primcheck.primitives.array.packing import BLOCKS, DecodeBlocks, Pack, Unpack


@pytest.mark.parametrize("word", [dtypes.uint8, dtypes.uint32])
@pytest.mark.parametrize(("radix", "group_size"), [(2, 1), (32, 1), (256, 7), (3, 5), (3, 39)])
def test_unpacking_undoes_packing(radix, group_size, word):
    codes = np.random.default_rng(0).integers(0, radix, (43, 2)).astype("uint8")
    words = Pack(radix, group_size, 0, word)(codes)
    np.testing.assert_array_equal(Unpack(radix, group_size, 0)(words, 43), codes)


def test_a_code_that_is_too_large_is_refused():
    with pytest.raises(pc.CheckError) as raised:
        Pack(4)(np.array([1, 4], "uint8"))
    assert raised.value.diagnostics[0].code == "invalid-value"


@pytest.mark.parametrize("name", DECODERS)
def test_blocks_decode_as_in_the_reference(name):
    block = BLOCKS[name]
    data = np.random.default_rng(0).integers(0, 256, 3 * block.bytes).astype("uint8")
    shape = (3, block.elements)
    node = helper.make_node("DequantizePacked", ["x"], ["y"], format=f"gguf:{name}", shape=shape)
    with np.errstate(all="ignore"):
        (expected,) = ReferenceEvaluator(node).run(None, {"x": data})
    np.testing.assert_allclose(DecodeBlocks(name)(data, shape), expected, rtol=1e-6)


def test_a_format_without_a_decoder_is_checked_but_not_run():
    data, decode = np.zeros(50, "uint8"), DecodeBlocks("iq1_s")
    assert decode.infer(data, (256,)) == pc.AbstractTensor((256,), "float32")
    with pytest.raises(pc.NoKernelError):
        decode(data, (256,))
