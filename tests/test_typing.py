"""What a type checker makes of users' programs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from primcheck import ops

pytest.importorskip("mypy")
ROOT = Path(__file__).resolve().parents[1]

PROGRAM = """
from typing import assert_type

import numpy as np

import primcheck as pc
from primcheck import ops


def block(x: pc.Tensor, weight: pc.Tensor) -> pc.Tensor:
    batch, length = x.shape
    rows = ops.relu(x.reshape(batch, length // 8, 8) @ weight + 1)
    return ops.concat(rows.chunk(2, axis=-1), 1).softmax(-1)[:, 0]


x = pc.Tensor(np.ones((2, 16), np.float32))
assert_type(ops.exp(x).T.sum(0), pc.Tensor)
assert_type(2 * x > 0, pc.Tensor)
assert_type(ops.topk(x, 2), tuple[pc.Tensor, pc.Tensor])
assert_type(ops.shape(x), tuple[int, ...])
assert_type(ops.max_pool2d(x, 2), pc.Tensor)
assert_type(ops.max_pool2d(x, 2, return_indices=True), tuple[pc.Tensor, pc.Tensor])
assert_type(ops.Stack(axis=1)((x, x)), pc.Tensor)
assert_type(ops.ReduceSum()(x, 0), pc.Tensor)
assert_type(ops.Split(0, 2)(x), tuple[pc.Tensor, ...])

report = pc.check(block, pc.AbstractTensor(("batch", "n"), "float32"), x)
shape: pc.Shape = report.outputs["output"].shape
if isinstance(items := report.outputs["output"], pc.AbstractSequence):
    print(items.length)
array: np.ndarray = pc.run("model.onnx", {"x": x})["y"].numpy()

ops.relu(x, 1, 2, 3)  # call-arg
ops.add(x)  # call-arg
ops.sum(x, "rows")  # arg-type
ops.exp(x).shpe  # attr-defined
x.exp().reshape(2.5)  # arg-type
report.outputs["output"].shpe  # union-attr
pc.chek(block)  # attr-defined
"""
RESULT_OF = """
from collections.abc import Callable
from typing import TypeVar

from primcheck import ops

T = TypeVar("T")


def called(function: Callable[..., T]) -> T:
    return function()
"""


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    """mypy's lines for each of three kinds of program. One run serves them all, since it is slow."""
    folder = tmp_path_factory.mktemp("typing")
    (folder / "primcheck").symlink_to(ROOT)
    (folder / "program.py").write_text(PROGRAM)
    functions = [name for name in ops.__all__ if not isinstance(getattr(ops, name), type)]
    reveals = "".join(f"reveal_type(called(ops.{name}))\n" for name in functions)
    (folder / "functions.py").write_text(RESULT_OF + reveals)
    pages = {}
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))):
        if blocks := re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL):
            pages[f"page_{page.stem.lower().replace('-', '_')}.py"] = "\n".join(blocks)
    for name, source in pages.items():
        (folder / name).write_text(source, "utf-8")
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "program.py", "functions.py", *pages]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"MYPYPATH": str(folder)}, capture_output=True, text=True, check=False
    )
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return {kind: re.findall(rf"^{kind}.*", done.stdout, re.MULTILINE) for kind in ("program", "functions", "page")}


def test_a_program_is_refused_on_its_wrong_lines_only(messages):
    lines = enumerate(PROGRAM.splitlines(), start=1)
    expected = [(str(number), line.partition("  # ")[2]) for number, line in lines if "  # " in line]
    assert re.findall(r":(\d+): error: .*\[([\w-]+)\]$", "\n".join(messages["program"]), re.MULTILINE) == expected


def test_no_function_of_ops_returns_any(messages):
    assert len(messages["functions"]) > 190
    assert [line for line in messages["functions"] if not re.search(r'Revealed type is ".*(Tensor|int)', line)] == []


def test_the_examples_in_the_docs_pass(messages):
    assert not messages["page"], "\n".join(messages["page"])
