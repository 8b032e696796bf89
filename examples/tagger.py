from mindspore import nn, ops


class Tagger(nn.Cell):
    def __init__(self, tags):
        super().__init__()
        self.words, self.positions = nn.Embedding(1000, 16), nn.Embedding(512, 16)
        self.head = nn.Dense(16, tags)

    def construct(self, tokens):
        places = self.positions(ops.arange(tokens.shape[1]))
        return self.head(self.words(tokens) + places)
