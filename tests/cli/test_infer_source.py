import json
import sys
import textwrap
from pathlib import Path

import jsonschema
import numpy as np
import pytest

import primcheck as pc

[SCHEMA] = Path(pc.__file__).parent.glob("report/*schema*.json")


@pytest.fixture
def write(folder, monkeypatch):
    """Writes a module that no other test has imported, and gives its name."""
    monkeypatch.setattr(sys, "path", [*sys.path])

    def write(source):
        Path(f"{folder.name}.py").write_text("from primcheck import ops\n" + textwrap.dedent(source), "utf-8")
        return f"{folder.name}.py"

    return write


@pytest.fixture
def shapes(primcheck, write):
    """Each line's code, and its names and shapes. The rest of the report must be what `check` gives."""

    def run(source, *options, name="f", x="float32[n,4]"):
        arguments = f"{write(source)}:{name}", "--input", f"x={x}", *options
        result = primcheck("infer --format json", *arguments)
        jsonschema.validate(json.loads(result.out), json.loads(SCHEMA.read_text()))
        [report], [checked] = result.files, primcheck("check --format json", *arguments).files
        assert {key: report[key] for key in checked} == checked
        return {
            Path(line["file"]).read_text().splitlines()[line["line"] - 1].strip(): [
                (each["name"], each["shape"], *filter(None, [each["when"]])) for each in line["values"]
            ]
            for line in report["lines"]
        }

    return run


LOOP = """
    def double(y):
        return ops.concat((y, y), 1)

    def f(x):
        kept = []
        for _ in range(2):
            x = double(x)
            kept.append(x.sum(0))
        for each in kept:
            each = each[:1]
        a, b = ops.split(
            x, 8, 1
        )
        return {"a": a}

    def never(x):
        return x
"""


def test_each_round_of_a_loop_and_each_call_is_shown(shapes):
    assert shapes(LOOP) == {
        "def double(y):": [("y", ["n", 4]), ("y", ["n", 8])],
        "return ops.concat((y, y), 1)": [("return", ["n", 8]), ("return", ["n", 16])],
        "def f(x):": [("x", ["n", 4])],
        "x = double(x)": [("x", ["n", 8]), ("x", ["n", 16])],
        "kept.append(x.sum(0))": [("kept[-1]", [8]), ("kept[-1]", [16])],
        "for each in kept:": [("each", [8]), ("each", [16])],
        "each = each[:1]": [("each", [1])],
        "a, b = ops.split(": [("a", ["n", 8]), ("b", ["n", 8])],
        'return {"a": a}': [("return['a']", ["n", 8])],
    }


def test_the_shapes_are_those_of_a_real_call(shapes, folder):
    inferred = shapes(LOOP, "--dim", "n=3")['return {"a": a}']
    real = sys.modules[folder.name].f(pc.Tensor(np.zeros((3, 4), np.float32)))
    assert inferred == [("return['a']", list(real["a"].shape))]


def test_the_listing_has_the_functions_that_ran(primcheck, write):
    out = primcheck("infer", f"{write(LOOP)}:f", "--input", "x=float32[n,4]").out
    rows = [" ".join(line.split()) for line in out.splitlines()]
    at = rows.index("9 x = double(x) # x: float32[n, 8]")
    assert rows[at - 1 : at + 2 : 2] == ["8 for _ in range(2):", "# or float32[n, 16]"]
    assert "never" not in out
    assert "Concat" in primcheck("infer --format table", f"{write(LOOP)}:f", "--input", "x=float32[n,4]").out


def test_paths_that_differ_are_told_apart(shapes):
    found = shapes("""
        def f(x):
            if x.shape[0] > 5:
                y = x[:, :2]
            else:
                y = x
            z = y + 1
            same = x * 2
            return z
    """)
    assert found["y = x"] == [("y", ["n", 4])]
    assert found["z = y + 1"] == [("z", ["n", 2], "n >= 6"), ("z", ["n", 4], "n <= 5")]
    assert found["same = x * 2"] == [("same", ["n", 4])]


def test_paths_that_the_data_chooses_have_no_condition(shapes):
    found = shapes("""
        def f(x):
            y = x[:, :2] if x.sum() > 0 else x
            return y
    """)
    assert found["return y"] == [("return", ["n", 2]), ("return", ["n", 4])]


def test_only_a_statement_that_ends_is_shown(shapes):
    found = shapes("""
        def rows(x):
            for size in (1, 2):
                part = x[:, :size]
                x = (yield part) or x

        def f(x):
            try:
                x = x[:, :int("one")]
            except ValueError:
                pass
            for _ in range(2): x = ops.concat((x, x), 1)
            parts = [each + 1 for each in rows(x)]
            try:
                return parts[1]
            finally:
                parts = None
    """)
    assert 'x = x[:, :int("one")]' not in found
    assert found["for _ in range(2): x = ops.concat((x, x), 1)"] == [("x", ["n", 8]), ("x", ["n", 16])]
    assert found["part = x[:, :size]"] == [("part", ["n", 1]), ("part", ["n", 2])]
    assert found["return parts[1]"] == [("return", ["n", 2])]


def test_a_faulty_model_shows_what_is_known_and_what_is_not(primcheck, write):
    file = write("""
        def f(x):
            y = x[:, :3]
            z = x + y
            return x.sum(1)
    """)
    result = primcheck("infer", f"{file}:f", "--input", "x=float32[n,4]")
    remarks = [line.partition("# ")[2] for line in result.out.splitlines() if "# " in line]
    assert result.status == 1
    assert remarks[1:] == ["y: float32[n, 3]", "z: float32[n, ?]", "error[broadcast-mismatch]", "return: float32[n]"]


def test_code_that_raises_shows_the_shapes_up_to_there(primcheck, write):
    file = write("""
        def f(x):
            y = x[None]
            rows, columns = y.shape
            return x
    """)
    result = primcheck("infer", f"{file}:f", "--input", "x=float32[n,4]")
    assert result.refuses("ValueError", "line 5")
    assert "# y: float32[1, n, 4]" in result.out
    assert "# return" not in result.out


def test_a_cell_of_mindspore(shapes):
    source = """
        from mindspore import nn

        class Net(nn.Cell):
            def __init__(self):
                super().__init__()
                self.dense = nn.Dense(4, 2)

            def construct(self, x):
                self.last = self.dense(x)
                return self.last
    """
    assert shapes(source, name="Net()")["self.last = self.dense(x)"] == [("self.last", ["n", 2])]


def test_a_module_of_pytorch_whose_layers_are_joined(shapes):
    pytest.importorskip("torch", reason="PyTorch is not installed")
    source = """
        from torch import nn

        class Block(nn.Module):
            def forward(self, x, k):
                if x.shape[0] % k:
                    x = x * 2
                return x + 1

        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.block, self.rnn = Block(), nn.LSTM(4, 3)

            def forward(self, x):
                for k in (2, 3, 5, 7, 11):
                    x = self.block(x, k)
                out, (h, _) = self.rnn(x)
                out.unsqueeze_(0)
                return out
    """
    found = shapes(source, name="Net()")
    assert found["x = x * 2"] == found["x = self.block(x, k)"] == [("x", ["n", 4])]
    assert found["out, (h, _) = self.rnn(x)"] == [("out", ["n", 3]), ("h", [1, 3]), ("_", [1, 3])]
    assert found["out.unsqueeze_(0)"] == [("out", [1, "n", 3])]
    assert len(found) == 8  # and none of PyTorch's own


def test_an_installed_library_is_shown_only_if_it_is_the_subject(primcheck, shapes, folder):
    Path("site-packages").mkdir()
    Path("site-packages/installed_layers.py").write_text("def halve(x):\n    inner = x[:, :2]\n    return inner\n")
    sys.path.append(str(folder / "site-packages"))
    found = shapes("from installed_layers import halve\ndef f(x):\n    return halve(x)\n")
    assert found == {"def f(x):": [("x", ["n", 4])], "return halve(x)": [("return", ["n", 2])]}
    assert "No line of your own" in primcheck("infer --input x=float32[n,4]", f"{folder.name}.py:halve").out
    assert "# inner: float32[n, 2]" in primcheck("infer installed_layers:halve --input x=float32[n,4]").out


def test_a_debugger_gets_its_trace_function_back(shapes):
    def debugger(*_):
        return None

    before = sys.gettrace()
    sys.settrace(debugger)
    try:
        shapes("def f(x):\n    return x\n")
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(before)
