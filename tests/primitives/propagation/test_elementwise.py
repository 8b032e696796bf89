import math

import pytest
from symbolic import check, codes, conditions

from primcheck.abstract import evaluate

FLOAT = "f = Cast <to = 1> (s)  "
BACK = "  y = Cast <to = 7> (g)"


def computed(nodes):
    return check("float[n] x", f"s = Shape(x)  {nodes}")


@pytest.mark.parametrize(
    ("nodes", "formula"),
    [
        ("d = Sub(s, 7)  y = Div(d, 2)", lambda n: int((n - 7) / 2)),
        ("y = Div(s, -3)", lambda n: int(n / -3)),
        ("d = Sub(s, 7)  y = Mod(d, 3)", lambda n: (n - 7) % 3),
        ("d = Sub(s, 7)  y = Mod <fmod = 1> (d, 3)", lambda n: math.fmod(n - 7, 3)),
        ("d = Sub(s, 4)  y = Abs(d)", lambda n: abs(n - 4)),
        ("y = Pow(s, 2)", lambda n: n * n),
        ("t = Less(s, 5)  y = Where(t, s, -1)", lambda n: n if n < 5 else -1),
        (FLOAT + "h = Div(f, 3.0)  g = Ceil(h)" + BACK, lambda n: math.ceil(n / 3)),
        (FLOAT + "g = Mul(f, 1.5)" + BACK, lambda n: n * 3 // 2),
        (FLOAT + "h = Sub(f, 6.0)  g = Div(h, 4.0)" + BACK, lambda n: int((n - 6) / 4)),
    ],
)
def test_a_computed_size_is_exact(nodes, formula):
    (element,) = computed(nodes).outputs["y"].elements
    assert [evaluate(element, {"n": n}) for n in range(1, 14)] == [formula(n) for n in range(1, 14)]


@pytest.mark.parametrize(
    "nodes",
    [
        FLOAT + "g = Mul(f, 1.3)" + BACK,
        FLOAT + "h = Div(f, 7.0)  g = Mul(h, 7.0)" + BACK,
        "g = Cast <to = 3> (s)" + BACK,
        f"y = Add(s, {2**63 - 1})",
    ],
    ids=["rounded scale", "rounded twice", "int8", "overflow"],
)
def test_what_rounding_or_wrapping_could_change_is_unknown(nodes):
    assert computed(nodes).outputs["y"].elements is None


@pytest.mark.parametrize(("to", "limit"), [(1, 2**24), (6, 2**31 - 1)])
def test_narrow_arithmetic_assumes_small_sizes(to, limit):
    report = computed(f"g = Cast <to = {to}> (s)" + BACK)
    assert (report.verdict, list(map(str, report.assumptions))) == ("valid", [f"n <= {limit}"])


def test_a_divisor_must_not_be_zero():
    assert conditions(computed("d = Sub(s, 3)  y = Div([12], d)")) == ["n != 3"]
    assert codes(computed("y = Mod(s, 0)")) == ["invalid-value"]
