import pytest
from onnx_text import model_of

import primcheck as pc
from primcheck.testing import assert_valid

VECTOR = pc.AbstractTensor(("n",), "float32")


def pairs(x):
    return x.reshape(-1, 2)


def test_a_valid_function_gives_its_report():
    assert assert_valid(lambda x: -x, VECTOR).outputs["output"] == VECTOR


def test_a_condition_fails_with_the_report_as_the_message():
    with pytest.raises(AssertionError, match="n % 2 == 0"):
        assert_valid(pairs, VECTOR)


@pytest.mark.parametrize("options", [{"allow_conditions": True}, {"dims": {"n": range(2, 9, 2)}}, {"assume": "n == 4"}])
def test_a_condition_can_be_allowed_or_met(options):
    assert assert_valid(pairs, VECTOR, **options).diagnostics == ()


def test_a_broken_contract_fails_even_if_conditions_are_allowed():
    with pytest.raises(AssertionError):
        assert_valid(pairs, VECTOR, dims={"n": range(2, 9)}, allow_conditions=True)


def test_an_undecided_verdict_fails():
    with pytest.raises(AssertionError, match="unknown-operator"):
        assert_valid(model_of("g (float[n] x) => (y) { y = com.example.Unheard(x) }"), allow_conditions=True)


def test_strict_fails_on_a_warning():
    stale = model_of("g (float[3] x) => (float[4] y) { y = Neg(x) }")
    assert_valid(stale)
    with pytest.raises(AssertionError, match="declared-shape"):
        assert_valid(stale, strict=True)
