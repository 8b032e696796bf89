"""A GPT-style decoder with a key and value cache. It runs eagerly, and is checked for every length at once.

python examples/gpt.py
primcheck check examples/gpt.py:decoder
"""

import numpy as np

import primcheck as pc
from primcheck import nn, ops

VOCABULARY, POSITIONS, LAYERS, HEADS, HEAD_SIZE = 100, 128, 2, 4, 8
WIDTH = HEADS * HEAD_SIZE
CACHED = pc.AbstractTensor(("batch", HEADS, "past", HEAD_SIZE), "float32")


class Layer(nn.Cell):
    def __init__(self):
        super().__init__()
        self.to_heads = nn.SequentialCell(nn.LayerNorm((WIDTH,)), nn.Dense(WIDTH, 3 * WIDTH))
        self.from_heads = nn.Dense(WIDTH, WIDTH)
        self.feed_forward = nn.SequentialCell(
            nn.LayerNorm((WIDTH,)), nn.Dense(WIDTH, 4 * WIDTH), nn.GELU(), nn.Dense(4 * WIDTH, WIDTH)
        )

    def construct(self, x, cache, is_visible):
        batch, seq, _ = x.shape
        projected = self.to_heads(x).reshape(batch, seq, 3 * HEADS, HEAD_SIZE)
        queries, keys, values = projected.transpose(0, 2, 1, 3).chunk(3, axis=1)
        keys = ops.concat((cache["keys"], keys), axis=2)
        values = ops.concat((cache["values"], values), axis=2)
        scores = ops.where(is_visible, queries @ keys.swapaxes(2, 3) * HEAD_SIZE**-0.5, -np.inf)
        attended = (scores.softmax(-1) @ values).transpose(0, 2, 1, 3).reshape(batch, seq, WIDTH)
        x = x + self.from_heads(attended)
        return x + self.feed_forward(x), {"keys": keys, "values": values}


class Decoder(nn.Cell):
    def __init__(self):
        super().__init__()
        self.tokens, self.positions = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(POSITIONS, WIDTH)
        self.layers = nn.CellList([Layer() for _ in range(LAYERS)])
        self.head = nn.SequentialCell(nn.LayerNorm((WIDTH,)), nn.Dense(WIDTH, VOCABULARY))

    @pc.inputs(tokens=pc.AbstractTensor(("batch", "seq"), "int64"), cache=[{"keys": CACHED, "values": CACHED}] * LAYERS)
    def construct(self, tokens, cache):
        """The logits after each of `tokens`, and the cache with them added."""
        past, seq = cache[0]["keys"].shape[2], tokens.shape[1]
        positions = ops.arange(past, past + seq)
        is_visible = ops.arange(past + seq) <= positions[:, None]
        x = self.tokens(tokens) + self.positions(positions)
        present = []
        for layer, cached in zip(self.layers, cache, strict=True):
            x, cached = layer(x, cached, is_visible)
            present.append(cached)
        return {"logits": self.head(x), "present": present}


decoder = Decoder()


def empty_cache(batch):
    nothing = ops.zeros((batch, HEADS, 0, HEAD_SIZE))
    return [{"keys": nothing, "values": nothing}] * LAYERS


def generate(prompt, count):
    tokens, cache, generated = pc.Tensor([prompt]), empty_cache(1), []
    for _ in range(count):
        outputs = decoder(tokens, cache)
        tokens, cache = outputs["logits"][:, -1:].argmax(-1), outputs["present"]
        generated.append(tokens.item())
    return generated


if __name__ == "__main__":
    print(generate([1, 2, 3], 8))
    print(pc.check(decoder))
