"""A U-Net that runs eagerly, and is checked for every image size at once.

python examples/unet.py
primcheck check examples/unet.py:unet
"""

import primcheck as pc
from primcheck import nn, ops


def block(channels_in, channels_out):
    return nn.SequentialCell(
        nn.Conv2d(channels_in, channels_out, 3), nn.ReLU(), nn.Conv2d(channels_out, channels_out, 3), nn.ReLU()
    )


class UNet(nn.Cell):
    def __init__(self):
        super().__init__()
        self.down = nn.CellList([block(3, 8), block(8, 16), block(16, 32)])
        self.pool = nn.MaxPool2d(2, 2)
        self.middle = block(32, 64)
        self.up = nn.CellList([block(64 + 32, 32), block(32 + 16, 16), block(16 + 8, 8)])
        self.head = nn.Conv2d(8, 2, 1)

    @pc.inputs(image=pc.AbstractTensor(("batch", 3, "height", "width"), "float32"))
    def construct(self, image):
        """Scores for two classes at each pixel. Three halvings must be undone exactly, so sizes are multiples of 8."""
        x, skips = image, []
        for down in self.down:
            skips.append(down(x))
            x = self.pool(skips[-1])
        x = self.middle(x)
        for up in self.up:
            x = ops.interpolate(x, size=(2 * x.shape[2], 2 * x.shape[3]))
            x = up(ops.concat((x, skips.pop()), axis=1))
        return {"scores": self.head(x)}


unet = UNet()

if __name__ == "__main__":
    print(unet(ops.ones((1, 3, 32, 48)))["scores"].shape)
    print(pc.check(unet))
