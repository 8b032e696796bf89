import contextlib
import random

import pytest
from onnx import TensorProto, helper

import primcheck as pc
from primcheck.abstract import evaluate, parse_condition, parse_dim


def check_dims(*dims):
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in (("x", dims), ("y", None)))
    return pc.check(helper.make_model(helper.make_graph([helper.make_node("Neg", ["x"], ["y"])], "g", [x], [y])))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("past_sequence_length + n", 3007),
        ("Min(1024, n)", 1024),
        ("Max(1, n - 1)", 2999),
        ("floor(n/7)", 428),
        ("ceiling(n/7)", 429),
        ("floor(n/2 - 1/2) + 1", 1500),
        ("Mod(n, 7)", 4),
        ("((n - 1)//2) + 1", 1500),
        ("n**2", 9_000_000),
    ],
)
def test_expressions_are_understood(text, expected):
    dim = check_dims("n", text).outputs["y"].shape[1]
    assert evaluate(dim, {"n": 3000, "past_sequence_length": 7}) == expected


@pytest.mark.parametrize("name", ["p2o.DynamicDimension.0", "batch size", "batch-size", "höhe", "lambda", "2d", "a[0]"])
def test_an_odd_name_is_one_size_with_an_identifier(name):
    report = check_dims(name, name)
    ((identifier, declared),) = report.symbols.items()
    assert identifier.isidentifier()
    assert declared == name
    assert report.outputs["y"].shape == (identifier, identifier)


@pytest.mark.parametrize("name", ["None", "?", "", "-1", -1, None])
def test_each_anonymous_dim_is_a_size_of_its_own(name):
    assert sorted(check_dims(name, name).symbols.values()) == ["x[0]", "x[1]"]


def test_a_name_is_never_run_as_code(tmp_path):
    check_dims(f"open({str(tmp_path / 'made')!r}, 'w')")
    assert not list(tmp_path.iterdir())


TOKENS = (
    *("n", "m", "a.b", "é", "0", "1", "7", "-1", "0.5", "1e9", "9" * 30, "²", "True", "None", "'", "\0", " ", "\n"),
    *("+", "-", "*", "/", "//", "%", "**", "(", ")", ",", "<", "==", " if ", " else ", " and ", " not ", "[", "."),
    *("Min(", "max(", "floor(", "ceiling(", "Mod(", "Abs("),
)


def random_expression(chance, depth):
    if depth == 0 or chance.random() < 0.1:
        return chance.choice(TOKENS[:8] if chance.random() < 0.93 else TOKENS)
    form = chance.choice(["Min({}, {})", "floor({} / {})", *(f"({{}} {sign} {{}})" for sign in TOKENS[18:25])])
    return form.format(random_expression(chance, depth - 1), random_expression(chance, depth - 1))


def test_any_text_is_a_dim_of_a_model_and_parses_or_is_a_value_error():
    chance = random.Random(0)
    for turn in range(1200):
        soup = "".join(chance.choices(TOKENS, k=chance.randint(1, 8)))
        text = soup if turn % 2 else random_expression(chance, chance.randint(1, 4))
        for parse in parse_dim, parse_condition:
            with contextlib.suppress(ValueError):
                parse(text)
        report = check_dims(text)
        assert report.outputs["y"].rank == 1, text
        assert "internal-error" not in [each.code for each in report.diagnostics], text
