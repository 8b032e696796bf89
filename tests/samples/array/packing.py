from primcheck.abstract import dtypes
from primcheck.primitives.array.packing import BitCast, DecodeBlocks, Pack, Unpack
from samples import floats, ints

SAMPLES = [
    (BitCast(dtypes.int32), floats(2, 3).T),
    (Pack(8), ints(2, 7, dtype="uint8")),
    (Pack(3, 5, axis=0, word=dtypes.uint32), ints(23, 2, dtype="uint8", high=3)),
    (Unpack(8), ints(2, 3, dtype="uint8"), 7),
    (Unpack(3, 5, axis=0), ints(2, 4, dtype="uint32"), 23),
    (DecodeBlocks("q4_0"), ints(72, dtype="uint8"), (2, 64)),
    (DecodeBlocks("q6_k", dtypes.float16), ints(210, dtype="uint8"), (256,)),
]
