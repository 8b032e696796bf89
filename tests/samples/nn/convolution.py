from primcheck import ops
from primcheck.primitives.nn.convolution import Conv, ConvTranspose
from samples import floats

SAMPLES = [
    (Conv(pads=(1, 0, 2, 1), strides=(2, 1)), floats(2, 4, 7, 6), floats(5, 4, 3, 3), floats(5)),
    (Conv(group=2, dilations=2, same="lower"), floats(1, 4, 9), floats(6, 2, 3)),
    (
        Conv(kernel_shape=(1, 1), strides=(2, 2)),
        floats(2, 3, 5, 4, dtype="float16"),
        floats(6, 3, 1, 1, dtype="float16"),
    ),
    (Conv(pads=(4, 0)), floats(1, 2, 6), floats(4, 2, 3)),
    (
        ConvTranspose(strides=(2, 3), output_padding=(1, 0), pads=(1, 0, 0, 1)),
        floats(1, 2, 4, 5),
        floats(2, 6, 3, 3),
        floats(6),
    ),
    (ConvTranspose(strides=2, same="upper", group=2), floats(1, 4, 5), floats(4, 2, 3)),
    (ConvTranspose(strides=2), floats(1, 2, 4), floats(2, 5, 3), None, (10,)),
    (ops.Conv2D(4, 3, pad_mode="same", stride=2), floats(1, 2, 5, 6), floats(4, 2, 3, 3)),
    (ops.Conv3D(4, 2, pad_mode="pad", pad=1), floats(1, 3, 5, 5, 5), floats(4, 3, 2, 2, 2)),
    (ops.Conv2DTranspose(2, 3, "pad", 1, stride=2), floats(1, 2, 4, 4), floats(2, 5, 3, 3), (1, 5, 8, 7)),
    (ops.Conv3DTranspose(3, 4, 2, stride=2), floats(1, 3, 5, 5, 5), floats(3, 4, 2, 2, 2)),
]
