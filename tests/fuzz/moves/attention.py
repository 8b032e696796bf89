"""Attention, rotary embeddings and caches: the standard operators, and ONNX Runtime's own."""

from .operands import again, free_size, indices, number, total, varied
from .registry import move


def _by_head(b, batch, heads, length, width, is_split):
    return varied(b, [batch, heads, length, width] if is_split else [batch, length, heads * width])


@move(3, nestable=True, since=23)
def attend(b):
    batch, queries, keys = (free_size(b) for _ in range(3))
    shared, is_split = b.between(1, 2), b.maybe()
    heads = shared * b.between(1, 2)
    query = _by_head(b, batch, heads, queries, 2, is_split)
    key, value = (_by_head(b, batch, shared, keys, width, is_split) for width in (2, b.between(1, 2)))
    options = {} if is_split else {"q_num_heads": heads, "kv_num_heads": shared}
    if has_past := b.maybe(0.3):
        past = free_size(b)
        value = key
        options |= {name: varied(b, [batch, shared, past, 2]) for name in ("past_key", "past_value")}
        keys = total(b, past, keys)
    elif b.opset >= 24 and b.maybe():
        options["nonpad_kv_seqlen"] = indices(b, [batch], number(keys) + 1)
    if b.maybe():
        options["attn_mask"] = varied(b, [*b.one_of([], [batch, 1], [1, heads]), queries, keys])
    b.node("Attention", query, key, value, is_causal=b.between(0, 1), outputs=3 if has_past else 1, **options)


@move(3, nestable=True, since=23)
def rotate(b):
    batch, length, is_split = free_size(b), free_size(b), b.maybe()
    x, rotated = _by_head(b, batch, 2, length, 4, is_split), b.one_of(None, None, 2)
    pairs, rows = (rotated or 4) // 2, b.size(number(length) + b.between(0, 3))
    positions = indices(b, [batch, length], number(rows)) if b.maybe(0.8) else None
    table = varied(b, [batch, length, pairs] if positions is None else [rows, pairs])
    options = {"rotary_embedding_dim": rotated, "num_heads": None if is_split else 2, "interleaved": b.between(0, 1)}
    b.node("RotaryEmbedding", x, table, table, positions, **options)


@move(2, nestable=True, since=24)
def write_to_cache(b):
    batch, length, spare = free_size(b), free_size(b), b.between(0, 3)
    cache, update = varied(b, [batch, b.size(number(length) + spare), 2]), varied(b, [batch, length, 2])
    starts = indices(b, [batch], spare + 1) if b.maybe(0.8) else None
    b.node("TensorScatter", cache, update, starts, mode=b.one_of("linear", "linear", "circular"))


def _padding_mask(b, batch, queries, keys):
    match b.between(0, 4):
        case 0:
            return indices(b, [batch], number(keys) + 1, "int32")
        case 1:
            return indices(b, [batch, keys], 2, "int32")
        case 2:
            return indices(b, [batch, queries, keys], 2, "int32")
    return None


def _score_bias(b, batch, heads, queries, keys):
    return varied(b, [b.one_of(batch, 1), b.one_of(heads, 1), queries, keys]) if b.maybe(0.3) else None


@move(0.6, since=11)
def attend_with_projection(b):
    batch, length, past = free_size(b), free_size(b), free_size(b) if b.maybe(0.3) else None
    keys = length if past is None else total(b, past, length)
    x, cache = varied(b, [batch, length, 3]), past and varied(b, [2, batch, 2, past, 2])
    mask, bias = _padding_mask(b, batch, length, keys), None if past else _score_bias(b, batch, 2, length, keys)
    b.vendor("Attention", x, b.weight(3, 12), b.weight(12), mask, cache, bias, num_heads=2, outputs=2 if past else 1)


@move(0.6, since=11)
def attend_with_many_heads(b):
    batch, queries, keys, past = (free_size(b) for _ in range(4))
    query, key, value = (varied(b, [batch, length, 4]) for length in (queries, keys, keys))
    caches = [varied(b, [batch, 2, past, 2]) for _ in range(2 * b.maybe(0.3))]
    keys = total(b, past, keys) if caches else keys
    mask, bias = _padding_mask(b, batch, queries, keys), _score_bias(b, batch, 2, queries, keys)
    operands = query, key, value, b.weight(12) if b.maybe() else None, mask, bias, *caches
    b.vendor("MultiHeadAttention", *operands, num_heads=2, outputs=1 + len(caches))


@move(0.8, since=11)
def attend_in_groups(b):
    batch, length, past = free_size(b, 3), free_size(b, 4), free_size(b) if b.maybe(0.6) else None
    if past and number(batch) > 1:
        length = b.size(1)
    keys = length if past is None else total(b, past, length)
    query, key = varied(b, [batch, length, 32]), varied(b, [batch, length, 16])
    cache = past and varied(b, [batch, 1, past, 16])
    last = b.cast(b.node("Expand", b.node("Sub", again(b, keys), [1]), again(b, batch)), "int32")
    last = last if b.maybe(0.7) else indices(b, [batch], number(keys), "int32")
    rows = number(keys) + b.between(0, 3)
    table = b.shaped([b.size(rows), 8]) if b.maybe() else None
    positions = indices(b, [batch, length], rows) if table and b.maybe() else None
    operands = query, key, key, cache, cache, last, b.cast(b.scalar(keys), "int32"), table, table, positions
    b.vendor("GroupQueryAttention", *operands, num_heads=2, kv_num_heads=1, do_rotary=int(bool(table)), outputs=3)


@move(0.6, nestable=True, since=11)
def rotate_by_position(b):
    batch, length, spare = free_size(b), free_size(b), b.between(0, 3)
    x, rows = _by_head(b, batch, 2, length, 4, b.maybe()), number(length) + spare
    positions = indices(b, [batch, length], rows) if b.maybe(0.7) else indices(b, [1], spare + 1)
    table = b.shaped([b.size(rows), 2])
    b.vendor("RotaryEmbedding", x, positions, table, table)


@move(0.6, since=11)
def embed(b):
    batch, length = free_size(b), free_size(b)
    words, rows = b.between(2, 8), number(length) + b.between(0, 2)
    segments = indices(b, [batch, length], 2, "int32") if b.maybe(0.3) else None
    tables = b.weight(words, 2), b.weight(rows, 2), segments and b.weight(2, 2)
    mask = indices(b, [batch, length], 2, "int32") if b.maybe(0.3) else None
    positions = indices(b, [b.one_of(batch, 1), length], rows, "int32") if b.maybe(0.4) else None
    ids = indices(b, [batch, length], words, "int32")
    b.vendor("EmbedLayerNormalization", ids, segments, *tables, b.weight(2), b.weight(2), mask, positions, outputs=2)
