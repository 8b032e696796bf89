"""A GPT-style decoder with a key and value cache. It runs eagerly, and is checked for every length at once.

python examples/gpt.py
primcheck check examples/gpt.py:decoder
"""

import numpy as np

import primcheck as pc
from primcheck import ops

VOCABULARY, POSITIONS, LAYERS, HEADS, HEAD_SIZE = 100, 128, 2, 4, 8
WIDTH = HEADS * HEAD_SIZE

random = np.random.default_rng(0)


def weight(*shape):
    return pc.Tensor(random.normal(0, shape[0] ** -0.5, shape), "float32")


def normalize(x):
    return ops.layer_norm(x, (WIDTH,))


class Layer:
    def __init__(self):
        self.to_heads, self.from_heads = weight(WIDTH, 3 * WIDTH), weight(WIDTH, WIDTH)
        self.widen, self.narrow = weight(WIDTH, 4 * WIDTH), weight(4 * WIDTH, WIDTH)

    def __call__(self, x, cache, is_visible):
        batch, seq, _ = x.shape
        projected = (normalize(x) @ self.to_heads).reshape(batch, seq, 3 * HEADS, HEAD_SIZE)
        queries, keys, values = projected.transpose(0, 2, 1, 3).chunk(3, axis=1)
        keys = ops.concat((cache["keys"], keys), axis=2)
        values = ops.concat((cache["values"], values), axis=2)
        scores = ops.where(is_visible, queries @ keys.swapaxes(2, 3) * HEAD_SIZE**-0.5, -np.inf)
        attended = (scores.softmax(-1) @ values).transpose(0, 2, 1, 3).reshape(batch, seq, WIDTH)
        x = x + attended @ self.from_heads
        x = x + ops.gelu(normalize(x) @ self.widen) @ self.narrow
        return x, {"keys": keys, "values": values}


token_table, position_table = weight(VOCABULARY, WIDTH), weight(POSITIONS, WIDTH)
layers = [Layer() for _ in range(LAYERS)]
CACHED = pc.AbstractTensor(("batch", HEADS, "past", HEAD_SIZE), "float32")


@pc.inputs(tokens=pc.AbstractTensor(("batch", "seq"), "int64"), cache=[{"keys": CACHED, "values": CACHED}] * LAYERS)
def decoder(tokens, cache):
    """The logits after each of `tokens`, and the cache with them added."""
    past, seq = cache[0]["keys"].shape[2], tokens.shape[1]
    positions = ops.arange(past, past + seq)
    is_visible = ops.arange(past + seq) <= positions[:, None]
    x = token_table[tokens] + position_table[positions]
    present = []
    for index, (layer, cached) in enumerate(zip(layers, cache, strict=True)):
        with pc.named(f"layer{index}"):
            x, cached = layer(x, cached, is_visible)
        present.append(cached)
    return {"logits": normalize(x) @ token_table.T, "present": present}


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
