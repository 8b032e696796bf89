"""A U-Net that runs eagerly, and is checked for every image size at once.

python examples/unet.py
primcheck check examples/unet.py:unet
"""

import numpy as np

import primcheck as pc
from primcheck import ops

random = np.random.default_rng(0)


class Conv:
    def __init__(self, channels_in, channels_out, size):
        shape = channels_out, channels_in, size, size
        self.weight = pc.Tensor(random.normal(0, (channels_in * size * size) ** -0.5, shape), "float32")
        self.bias = ops.zeros(channels_out)

    def __call__(self, x):
        return ops.conv2d(x, self.weight, self.bias, pad_mode="same")


class Block:
    def __init__(self, channels_in, channels_out):
        self.first, self.second = Conv(channels_in, channels_out, 3), Conv(channels_out, channels_out, 3)

    def __call__(self, x):
        return ops.relu(self.second(ops.relu(self.first(x))))


down = [Block(3, 8), Block(8, 16), Block(16, 32)]
middle = Block(32, 64)
up = [Block(64 + 32, 32), Block(32 + 16, 16), Block(16 + 8, 8)]
head = Conv(8, 2, 1)


@pc.inputs(image=pc.AbstractTensor(("batch", 3, "height", "width"), "float32"))
def unet(image):
    """Scores for two classes at each pixel. Three halvings must be undone exactly, so sizes are multiples of 8."""
    x, skips = image, []
    for block in down:
        skips.append(block(x))
        x = ops.max_pool2d(skips[-1], 2, 2)
    x = middle(x)
    for block in up:
        x = ops.interpolate(x, size=(2 * x.shape[2], 2 * x.shape[3]))
        x = block(ops.concat((x, skips.pop()), axis=1))
    return {"scores": head(x)}


if __name__ == "__main__":
    print(unet(ops.ones((1, 3, 32, 48)))["scores"].shape)
    print(pc.check(unet))
