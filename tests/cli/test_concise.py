import re
from pathlib import Path

import onnx
import pytest
from small_models import HEADER, MODELS, named, parse

LINE = re.compile(r"(.+?):(\d+):(\d+): (error|warning|note)\[([\w-]+)\]: (.+)")


@pytest.fixture
def concise(primcheck):
    def run(*arguments):
        result = primcheck("check --format concise", *arguments)
        found = [LINE.fullmatch(line).groups() for line in result.out.splitlines()]
        return result.status, [(file, int(line), int(column), *rest) for file, line, column, *rest in found]

    return run


def test_a_binary_model_is_placed_at_its_start_and_names_the_node(concise):
    status, [line] = concise("valid.onnx", "invalid.onnx")
    assert (status, line[:5]) == (1, ("invalid.onnx", 1, 1, "error", "dim-mismatch"))
    assert line[5].endswith("(node /head)")


@pytest.mark.parametrize("suffix", ["onnxtxt", "textproto", "json"])
def test_a_text_model_is_placed_at_the_output_of_the_node(concise, suffix):
    path = Path(f"my model.{suffix}")
    if suffix == "onnxtxt":
        path.write_text(HEADER + "# y = nothing\n" + MODELS["invalid"])
    else:
        onnx.save(parse("invalid"), path)
    _, [(file, line, column, *_)] = concise(str(path))
    text = path.read_text().splitlines()
    assert file == str(path)
    assert text[line - 1][column - 1 :].startswith("y = MatMul" if suffix == "onnxtxt" else '"y"')
    assert "MatMul" in "".join(text[line - 1 : line + 3])


def test_a_name_that_two_graphs_define_is_not_guessed(concise):
    Path("two.onnxtxt").write_text(
        HEADER
        + """g (float[2, 3] x, bool c) => (float[] y) { y = If(c) <
            then_branch = a () => (float[] t) { t = Relu(x) },
            else_branch = b () => (float[] t) { t = Concat<axis = 5>(x, x) }> }"""
    )
    _, lines = concise("two.onnxtxt")
    assert lines
    assert 3 not in [each[1] for each in lines]


def test_python_is_placed_at_the_expression_in_characters(concise):
    faulty = "    é = 'é'; return x + ops.matmul(x, x)"
    Path("concise_net.py").write_text(f"from primcheck import ops\ndef f(x):\n{faulty}\n", "utf-8")
    _, [line] = concise("concise_net.py:f", "--input", "x=float32[2,3]")
    assert line[:4] == ("concise_net.py", 3, faulty.index("ops.") + 1, "error")


@pytest.mark.parametrize(
    ("source", "place"), [("\ndef f(x:\n", (2, 6)), ("import json\n\nx = json.loads('')\n", (3, 5))]
)
def test_python_that_does_not_load_is_placed_at_the_cause(concise, source, place):
    Path("concise_broken.py").write_text(source)
    status, [line] = concise("concise_broken.py:f")
    assert (status, line[:5]) == (2, ("concise_broken.py", *place, "error", "unreadable"))


def test_what_is_no_finding_does_not_vanish(concise):
    def codes(*arguments):
        return [line[4] for line in concise(*arguments)[1]]

    assert codes("conditional.onnx") == ["condition"]
    assert codes("undecided.onnx", "--select", "dim-mismatch") == ["undecided"]
    assert codes("invalid.onnx", "--ignore", "dim-mismatch") == ["invalid"]
    assert codes("missing.onnx") == ["unreadable"]
    status, lines = concise("conditional.onnx", "--dim", "height=2..9")
    assert (status, lines[0][3], lines[-1][4]) == (1, "error", "contract")
    assert "violated" in lines[-1][5]


def test_a_name_cannot_break_a_line(concise):
    onnx.save(named("\nother.py:1:1: error[x]: y"), "named.onnx")
    assert [line[0] for line in concise("named.onnx")[1]] == ["named.onnx"]
