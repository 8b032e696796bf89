from mindspore import nn, ops


class Classifier(nn.Cell):
    def __init__(self, classes):
        super().__init__()
        self.features = nn.SequentialCell(nn.Conv2d(3, 8, 3), nn.ReLU(), nn.MaxPool2d(2, 2))
        self.head = nn.Dense(8, classes)

    def construct(self, x):
        x = ops.pixel_unshuffle(self.features(x), 2)[:, ::4]
        return self.head(x.mean((2, 3)))
