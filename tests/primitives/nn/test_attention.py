import pytest

import primcheck as pc
from primcheck import AbstractTensor
from primcheck.abstract import Span, symbol
from primcheck.primitives.nn.attention import Attention, RotaryEmbedding, TensorScatter
from primcheck.primitives.nn.linear_attention import CausalConvWithState, LinearAttention

QUERY, KEY = ("b", 4, "t", 8), ("b", 2, "t", 8)


def tensors(*shapes):
    return [AbstractTensor(shape, "float32") for shape in shapes]


def test_the_cache_grows_by_the_new_keys():
    query, key, past = tensors(("b", "t", 32), ("b", "t", 16), ("b", 2, "p", 8))
    output, keys, _, scores = Attention(4, 2, scores="product").infer(query, key, key, None, past, past)
    assert output.shape == ("b", "t", 32)
    assert keys.shape == ("b", 2, "p + t", 8)
    assert scores.shape == ("b", 4, "t", "p + t")


@pytest.mark.parametrize("short_mask", [False, True])
def test_a_mask_fits_the_keys_or_may_be_shorter(short_mask):
    attend = Attention(short_mask=short_mask)
    report = pc.check(lambda q, k, mask: attend(q, k, k, mask), *tensors(QUERY, KEY, ("t", "m")))
    assert [report.accepts(b=1, t=5, m=m) for m in (4, 5, 6)] == [short_mask, True, False]


@pytest.mark.parametrize(
    ("op", "shapes", "code"),
    [
        (Attention(), [QUERY, ("b", 3, "t", 8), ("b", 3, "t", 8)], "not-divisible"),
        (Attention(), [QUERY, ("b", 2, "t", 6), KEY], "dim-mismatch"),
        (Attention(q_num_heads=2), [QUERY, KEY, KEY], "dim-mismatch"),
        (Attention(), [("b", "t", 32)] * 3, "invalid-attribute"),
        (Attention(), [QUERY, KEY, KEY, (), KEY], "arity"),
        (RotaryEmbedding(), [QUERY, ("b", "t", 8), ("b", "t", 4)], "dim-mismatch"),
        (TensorScatter(), [(2, 4, 8), (2, 5, 8)], "dim-mismatch"),
        (TensorScatter(0), [(2, 4), (2, 4)], "invalid-attribute"),
        (LinearAttention(2, 2, update_rule="gated"), [("b", "t", 8)] * 3, "arity"),
        (CausalConvWithState(2), [("b", 3, "t"), (3, 1, 4), (3,), ("b", 3, 3)], "dim-mismatch"),
    ],
)
def test_a_fault_is_reported_once(op, shapes, code):
    with pytest.raises(pc.CheckError) as raised:
        op.infer(*tensors(*shapes))
    assert [diagnostic.code for diagnostic in raised.value.diagnostics] == [code]


def test_a_rotary_table_limits_the_length():
    positions = AbstractTensor(("b", "t"), "int64", spans=(Span(0, symbol("t") - 1, True),))
    report = pc.check(lambda *operands: RotaryEmbedding()(*operands), *tensors(QUERY, (512, 4), (512, 4)), positions)
    assert report.accepts(b=1, t=512)
    assert not report.accepts(b=1, t=513)
