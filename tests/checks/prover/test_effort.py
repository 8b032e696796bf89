"""Elimination is sound, and searches that lead nowhere do not go on for ever."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from primcheck.abstract import all_of, eq, evaluate, fresh_dim, symbol
from primcheck.abstract.symbolic.dims import range_of
from primcheck.checks import Facts
from primcheck.checks.prover import facts as facts_module
from primcheck.checks.prover.fourier_motzkin import is_infeasible

A, B, C = map(symbol, "abc")
BOX = [dict(zip("abc", sizes, strict=True)) for sizes in itertools.product(range(6), repeat=3)]


@settings(max_examples=200)
@given(st.lists(st.tuples(*[st.integers(-3, 3)] * 3, st.integers(-9, 9)), min_size=1, max_size=6))
def test_rows_that_are_called_infeasible_have_no_solution(coefficients):
    rows = [a * A + b * B + c * C + constant for a, b, c, constant in coefficients] + [5 - A, 5 - B, 5 - C]
    if is_infeasible(rows, range_of):
        assert not any(all(evaluate(row, sizes) >= 0 for row in rows) for sizes in BOX)


def test_elimination_follows_a_chain_and_rounds_to_integers():
    assert is_infeasible([B - A - 1, C - B - 1, A + 1 - C], range_of)
    assert not is_infeasible([B - A - 1, C - B - 1, A + 2 - C], range_of)
    assert is_infeasible([2 * A - 2 * B - 1, 2 * B + 1 - 2 * A], range_of)


def entangled(x, y):
    """Long facts that no sample point meets."""
    means = [(x * y + k) // (x + y + k) >= 1000 + k for k in range(1, 13)]
    return Facts().given(all_of(eq(x * x - 61 * y * y, 1), *means))


def searches_for(claims, facts, monkeypatch):
    searches = []
    with monkeypatch.context() as patch:
        patch.setattr(facts_module, "refute", lambda conds, effort: bool(searches.append(conds)))
        assert not any(map(facts.proves, claims))
    return len(searches)


def test_long_searches_on_lost_sizes_end_and_short_ones_go_on(monkeypatch):
    x, y, u, v, w = (fresh_dim() for _ in range(5))
    facts = entangled(x, y)
    assert 0 < searches_for([x * y >= 10**9 + k for k in range(100)], facts, monkeypatch) <= 40
    assert facts.given(all_of(u > v, v > w)).proves(u >= w + 2)


def test_searches_on_input_sizes_do_not_end_for_that_reason(monkeypatch):
    x, y = symbol("x"), symbol("y")
    assert searches_for([x * y >= 10**9 + k for k in range(100)], entangled(x, y), monkeypatch) == 100


def test_a_limit_that_only_huge_sizes_break_needs_no_search(monkeypatch):
    monkeypatch.setattr(facts_module, "refute", lambda *args: pytest.fail("a sample should have settled it"))
    assert not Facts().given(A + B >= 5).proves(A + B <= 2**31 - 1)


def test_a_bound_that_is_known_already_keeps_the_facts_and_a_tighter_one_is_learned():
    facts = Facts().given(all_of(A >= 2, B <= 9))
    assert facts.given(all_of(A >= 1, B <= 9)) is facts
    assert facts.given(all_of(A >= 1, B <= 8)).bounds(B) == (0, 8)
    assert facts.given(eq(A, 2)).constant(A) == 2
    assert facts.given(A <= 1).is_contradictory
