"""The dim algebra against plain integer evaluation."""

import itertools
import pickle

import formulas
import pytest
from hypothesis import given, settings

from primcheck.abstract import Rewriter, eq, evaluate, exact_quotient, negate, parse_condition, parse_dim, symbol
from primcheck.abstract.symbolic.dims import named_symbol, range_of

POINTS = [dict(zip("abc", sizes, strict=True)) for sizes in itertools.product((0, 1, 2, 7, 24), repeat=3)]


@settings(max_examples=200)
@given(formulas.dims())
def test_a_dim_keeps_its_value_when_built_printed_and_bounded(text):
    dim = parse_dim(text)
    written, printed = compile(text, "", "eval"), compile(str(dim), "", "eval")
    low, high = range_of(dim)
    for sizes in POINTS:
        value = formulas.truth(written, sizes)
        assert evaluate(dim, sizes) == formulas.truth(printed, sizes) == value
        assert low <= value <= high


@settings(max_examples=200)
@given(formulas.conditions())
def test_a_condition_keeps_its_truth_when_built_printed_and_negated(text):
    cond = parse_condition(text)
    written, printed = compile(text, "", "eval"), compile(str(cond), "", "eval")
    for sizes in POINTS:
        holds = formulas.truth(written, sizes)
        assert evaluate(cond, sizes) == formulas.truth(printed, sizes) == holds
        assert evaluate(negate(cond), sizes) != holds


@given(formulas.dims(), formulas.dims("bc", 3))
def test_substitution_commutes_with_evaluation(text, replacement):
    value = parse_dim(f"max({replacement}, 0)")
    substituted = Rewriter({named_symbol("a"): value})(parse_dim(text))
    for sizes in POINTS[:25]:
        assert evaluate(substituted, sizes) == formulas.truth(text, sizes | {"a": evaluate(value, sizes)})


@given(formulas.dims(leaves=4), formulas.dims(leaves=4))
def test_a_product_divides_exactly_by_its_factor(left, right):
    a, b = parse_dim(left), parse_dim(right)
    assert exact_quotient(a * b, b) == (None if b == 0 else a)


@pytest.mark.parametrize(
    ("text", "simplest"),
    [
        ("(a + b) * 2 - b - b", "2 * a"),
        ("((h - 3) // 2 + 1 - 3) // 2 + 1", "(h + 1) // 4 - 1"),
        ("h + (7 - h % 7) % 7", "7 * ((h + 6) // 7)"),
        ("h % 8 + 8 * (h // 8)", "h"),
        ("b * t * 24 // (b * 8)", "3 * t"),
        ("min(min(a, 5), 9)", "min(a, 5)"),
        ("max(max(n - 2, 0) - 2, 0)", "max(n - 4, 0)"),
        ("a if a > b else b", "max(a, b)"),
        ("floor(h/2 + 1/2)", "(h + 1) // 2"),
        ("h % 8", "h % 8"),
        ("308 % (h + 1)", "308 % (h + 1)"),
    ],
)
def test_equal_formulas_become_one_object(text, simplest):
    assert parse_dim(text) is parse_dim(simplest)
    assert str(parse_dim(text)) == simplest


@pytest.mark.parametrize(
    ("text", "simplest"),
    [("(n - 10) // 5 + 1 >= 3", "n >= 20"), ("2 * (h // 2) == h", "h % 2 == 0"), ("a + b - t == 0", "t == a + b")],
)
def test_conditions_read_as_a_person_writes_them(text, simplest):
    assert str(parse_condition(text)) == simplest


def test_constants_collapse_to_int():
    assert type(symbol("n") + 3 - symbol("n")) is int


def test_an_open_comparison_has_no_truth_value():
    with pytest.raises(TypeError, match="depends on sizes"):
        bool(symbol("n") > 3)


def test_pickling_keeps_identity():
    dim = parse_dim("min(a // 2, b) + (1 if a == b or a < 3 else c)")
    assert pickle.loads(pickle.dumps(dim)) is dim


@pytest.mark.parametrize(("one", "other"), [(-1, -2), (3, 2**63 - 1), (-4, -(2**63))])
def test_numbers_with_one_hash_give_terms_that_can_be_ordered(one, other):
    n = symbol("n")
    for left, right in (one // n, other // n), (one * n // (n + 7), other * n // (n + 7)):
        assert left * right is right * left
        assert eq(left, right) is eq(right, left)
