"""Conditions on remainders are merged and solved without trying sizes, and mean the same afterwards."""

import math
import random

import pytest

from primcheck.abstract import all_of, eq, evaluate, parse_condition
from primcheck.abstract.symbolic.dims import named_symbol
from primcheck.checks import Facts
from primcheck.checks.prover.congruences import as_congruence
from primcheck.checks.prover.periodic_sets import solve
from primcheck.checks.prover.search import find_sizes

N = named_symbol("n")
SIZES = range(400)


def random_condition(chance):
    scale, shift, modulus = chance.choice([1, 1, 1, 2, 3, -1]), chance.randrange(-4, 5), chance.randrange(2, 10)
    linear = f"({scale} * n + {shift})"
    forms = [
        f"{linear} % {modulus} == {chance.randrange(modulus)}",
        f"n % {modulus} == 0",
        f"{modulus} * ({linear} // {modulus}) == n",
        f"{linear} // {chance.randrange(2, 4)} % {modulus} == 0",
        f"n % {modulus} != {chance.randrange(modulus)}",
        f"n >= {chance.randrange(40)}",
        f"n <= {chance.randrange(40, 300)}",
    ]
    return chance.choice(forms)


def sizes_where(*texts):
    """By Python's own arithmetic."""
    code = compile(" and ".join(texts), "", "eval")
    return [n for n in SIZES if eval(code, {"n": n})]


@pytest.mark.parametrize("seed", range(4))
def test_merged_remainders_leave_the_same_sizes_and_prove_only_what_is_true(seed):
    chance = random.Random(seed)
    for _ in range(60):
        claim, *known = (random_condition(chance) for _ in range(chance.randrange(2, 6)))
        expected = sizes_where(*known)
        if congruence := as_congruence(parse_condition(claim)):
            assert [n for n in SIZES if evaluate(congruence.cond, {"n": n})] == sizes_where(claim)
        sizes = solve(all_of(*map(parse_condition, known)), N)
        assert [n for n in SIZES if n in sizes] == expected
        if (described := sizes.describe()) is not None:
            assert [n for n in SIZES if evaluate(described, {"n": n})] == expected
        facts = Facts()
        for text in known:
            facts = facts.given(parse_condition(text))
        assert not (facts.is_contradictory and expected)
        if (answer := facts.decide(parse_condition(claim))) is not None:
            assert sizes_where(claim, *known) == (expected if answer else [])


def test_a_period_too_long_for_a_float_is_still_exact():
    divisors = range(2, 800)
    whole = all_of(N.dim >= 1, *(eq(N.dim % divisor, 0) for divisor in divisors))
    facts = Facts().given(whole)
    assert facts.decide(eq(N.dim % (797 * 787), 0)) is True
    assert facts.decide(eq(N.dim % 797, 1)) is False
    assert facts.decide(eq(N.dim % 809, 0)) is None
    assert find_sizes(whole) == {N: math.lcm(*divisors)}


def test_remainders_that_disagree_are_a_contradiction():
    assert Facts().given(parse_condition("a * b % 6 == 1 and a * b % 4 == 2")).is_contradictory
