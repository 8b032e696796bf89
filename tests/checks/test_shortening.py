"""Short forms of dims and conditions, against plain integer evaluation."""

import itertools

import formulas
import pytest
from hypothesis import given, settings

from primcheck.abstract import parse_condition, parse_dim
from primcheck.abstract.symbolic.printing import reading_cost
from primcheck.checks import Facts
from primcheck.checks.shortening import Shortener

POINTS = [dict(zip("ab", sizes, strict=True)) for sizes in itertools.product((*range(14), 24, 97, 1000), repeat=2)]
PREMISE = "a >= 1 and b <= 97"


def assert_same_and_no_longer(text, term):
    short = Shortener(Facts().given(parse_condition(PREMISE)))(term)
    written, printed = compile(text, "", "eval"), compile(str(short), "", "eval")
    assert reading_cost(short) <= reading_cost(term)
    for sizes in POINTS:
        if formulas.truth(PREMISE, sizes):
            assert formulas.truth(printed, sizes) == formulas.truth(written, sizes)


@settings(max_examples=100)
@given(formulas.dims("ab"))
def test_a_dim_keeps_its_value(text):
    assert_same_and_no_longer(text, parse_dim(text))


@settings(max_examples=100)
@given(formulas.conditions("ab"))
def test_a_condition_keeps_its_truth(text):
    assert_same_and_no_longer(text, parse_condition(text))


@pytest.mark.parametrize(
    ("long", "short"),
    [
        ("n + (max(9 - n, 0) + 1 if n <= 9 else 0)", "max(n, 10)"),
        ("n - max(n - 4, 0)", "min(n, 4)"),
        ("n // 8 if n % 8 == 0 else n // 8 + 1", "(n + 7) // 8"),
    ],
)
def test_a_dim_that_an_exporter_spelled_out_is_put_together_again(long, short):
    assert str(Shortener(Facts())(parse_dim(long))) == short


def test_a_condition_on_a_clamped_slice_is_a_plain_limit():
    facts = Facts().given(parse_condition("t >= 1"))
    assert str(Shortener(facts)(parse_condition("max(min(p + t, 16) - p, 0) == t"))) == "p + t <= 16"


@pytest.mark.parametrize("text", ["(h + 1) * (w + 1)", "(h // 16) * (w // 16) + 1", "b * (h - 2) * (w - 2)"])
def test_a_product_is_printed_as_one(text):
    assert str(parse_dim(text)) == text
