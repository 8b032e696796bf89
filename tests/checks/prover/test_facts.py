"""Every proof is true, and the ones that real models need are found."""

import itertools

import formulas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from primcheck.abstract import all_of, evaluate, implies, negate, parse_condition, parse_dim
from primcheck.abstract.symbolic.dims import named_symbol
from primcheck.checks import Facts
from primcheck.checks.prover.periodic_sets import solve
from primcheck.checks.prover.refutation import refute
from primcheck.checks.prover.search import find_sizes

POINTS = [dict(zip("ab", sizes, strict=True)) for sizes in itertools.product((*range(14), 16, 24, 57), repeat=2)]


def facts_of(*texts):
    facts = Facts()
    for text in texts:
        facts = facts.given(parse_condition(text))
    return facts


@settings(max_examples=200)
@given(st.lists(formulas.conditions("ab", 3), max_size=3), formulas.conditions("ab"), formulas.dims("ab"))
def test_proofs_simplifications_and_bounds_hold_wherever_the_facts_do(known, claim, text):
    facts, dim = facts_of(*known), parse_dim(text)
    answer, simple, (low, high) = facts.decide(parse_condition(claim)), facts.simplify(dim), facts.bounds(dim)
    premise = compile(" and ".join([*known, "True"]), "", "eval")
    for sizes in (each for each in POINTS if formulas.truth(premise, each)):
        assert not facts.is_contradictory
        assert answer in (None, formulas.truth(claim, sizes))
        assert low <= evaluate(simple, sizes) == evaluate(dim, sizes) <= high


@settings(max_examples=200)
@given(st.lists(formulas.conditions("ab", 3), min_size=1, max_size=3))
def test_what_is_refuted_has_no_solution_and_what_is_found_is_one(texts):
    cond = all_of(*map(parse_condition, texts))
    if refute([cond]):
        assert not any(evaluate(cond, sizes) for sizes in POINTS)
    if (found := find_sizes(cond)) is not None:
        assert evaluate(cond, {symbol.name: size for symbol, size in found.items()})


@settings(max_examples=200)
@given(formulas.conditions("a", 5), st.integers(0, 9), st.sampled_from([12, 70, 400, float("inf")]))
def test_a_condition_on_one_size_is_solved_and_described_exactly(text, low, high):
    sizes = solve(parse_condition(text), named_symbol("a"), (low, high))
    described = sizes and sizes.describe()
    written = compile(text, "", "eval")
    for a in (each for each in (*range(420), 100_003, 10**9) if sizes and low <= each <= high):
        holds = formulas.truth(written, {"a": a})
        assert (a in sizes) == holds
        assert described is None or evaluate(described, {"a": a}) == holds


@settings(max_examples=60)
@given(formulas.conditions("ab", 2), formulas.conditions("ab", 2))
def test_z3_finds_no_counterexample_to_a_proof(known, claim):
    z3 = pytest.importorskip("z3")
    if facts_of(known).proves(parse_condition(claim)):
        solver = z3.Solver()
        solver.set("rlimit", 200_000)
        solver.add(as_z3(z3, negate(implies(parse_condition(known), parse_condition(claim)))))
        solver.add(z3.Int("a") >= 0, z3.Int("b") >= 0)
        assert solver.check() != z3.sat


def as_z3(z3, term):
    def of(part):
        return as_z3(z3, part)

    match type(term).__name__:
        case "bool":
            return z3.BoolVal(term)
        case "int":
            return z3.IntVal(term)
        case "Symbol":
            return z3.Int(term.name)
        case "Expr":
            return z3.Sum([z3.Product([of(c), *map(of, monomial)]) for monomial, c in term.terms.items()])
        case "FloorDiv":  # the formulas divide only by what is positive, where z3 rounds down too
            return of(term.numerator) / of(term.denominator)
        case "Extremum":
            best, *others = map(of, term.parts)
            for other in others:
                best = z3.If((other > best) == term.is_max, other, best)
            return best
        case "Select":
            return z3.If(of(term.test), of(term.then), of(term.otherwise))
        case "Junction":
            return (z3.And if term.is_all else z3.Or)([of(part) for part in term.parts])
    return {">=": of(term.expr) >= 0, "==": of(term.expr) == 0, "!=": of(term.expr) != 0}[term.relation]


@pytest.mark.parametrize(
    ("known", "claim"),
    [
        ([], "min(x, k) <= k"),
        ([], "max(a, b) + min(a, b) == a + b"),
        ([], "7 * ((h + 6) // 7) >= h"),
        (["h % 8 == 0"], "2 * (h // 2) == h"),
        (["h % 8 == 0", "w % 4 == 0"], "4 * b * (h // 2) * (w // 2) == b * h * w"),
        (["total == past + seq"], "total - seq >= 0"),
        (["seq <= 512"], "min(seq, 512) == seq"),
        (["b >= 1"], "b * t >= t"),
        (["a == b or a == 1", "a >= 2"], "a == b"),
        (["n <= a * b", "a <= 3", "b <= 5"], "n <= 15"),
    ],
)
def test_proofs_that_models_need(known, claim):
    assert facts_of(*known).proves(parse_condition(claim))


def test_a_fact_stays_in_the_scope_that_learned_it():
    outer, claim = Facts(), parse_condition("n <= 9")
    assert outer.given(parse_condition("n <= 4")).proves(claim)
    assert outer.decide(claim) is None
