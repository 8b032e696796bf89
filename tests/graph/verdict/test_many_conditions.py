"""Models with a condition for each node or input: the answer stays exact, and the text stays short."""

import math

import pytest
from symbolic import check, model

import primcheck as pc

SCREEN = 30  # lines


def chain_of_reshapes(divisors):
    steps = (f"x{index + 1} = Reshape(x{index}, [-1, {divisor}])" for index, divisor in enumerate(divisors))
    return model("float[n] x0", "  ".join(steps) + f"  y = Identity(x{len(divisors)})")


def test_many_divisors_come_down_to_their_prime_powers():
    divisors = range(2, 122)
    report, least = pc.check(chain_of_reshapes(divisors)), math.lcm(*divisors)
    assert len(report.conditions) == 30  # the primes up to 121
    assert all(eval(each.expr, {"n": least}) for each in report.conditions)
    for prime in (2, 11, 113):
        assert not all(eval(each.expr, {"n": least // prime}) for each in report.conditions)
    assert len(str(report).splitlines()) <= SCREEN


def test_a_contract_on_many_divisors_names_only_a_few_that_it_breaks():
    report = pc.check(chain_of_reshapes(range(2, 122)), dims={"n": (1, 1000)})
    assert report.contract.status == "violated"
    assert max(map(len, str(report).splitlines())) < 400


@pytest.mark.parametrize(("node", "takes_one"), [("Concat <axis = 1>", False), ("Sum", True)])
def test_each_unnamed_batch_axis_is_held_to_the_others(node, takes_one):
    names = [f"x{index}" for index in range(60)]
    report = check(", ".join(f"float[?, 4] {name}" for name in names), f"y = {node} ({', '.join(names)})")
    threes = {f"{name}_0": 3 for name in names}
    assert report.accepts(**threes)
    assert not report.accepts(**threes | {"x41_0": 2})
    assert report.accepts(**threes | {"x41_0": 1}) == takes_one
    assert len(str(report).splitlines()) <= SCREEN


def test_the_text_counts_the_outputs_that_it_leaves_out():
    made = chain_of_reshapes(range(2, 42))
    for index in range(1, 41):
        made.graph.output.add(name=f"x{index}")
    assert "35 more" in str(pc.check(made))
