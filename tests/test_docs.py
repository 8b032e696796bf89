"""The examples in the README and the docs run, and show what they print."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def examples_in(block):
    """The source of the examples that its commands check."""
    return "".join((ROOT / name).read_text("utf-8") for name in re.findall(r"(examples/\w+\.py):[A-Za-z]", block))


def skip_without_pytorch(source):
    if "import torch" in source:
        pytest.importorskip("torch", reason="PyTorch is not installed")


@pytest.fixture
def workspace(tmp_path):
    """Stands for the root of a clone, so that what an example writes does not land in this one."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, workspace):
    skip_without_pytorch("\n".join(blocks(page, "python")))
    script = workspace / "example.py"
    script.write_text("\n".join(blocks(page, "python")), "utf-8")
    done = subprocess.run([sys.executable, script], cwd=workspace, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_commands_print_what_is_shown(page, workspace):
    """A line `...` stands for any lines."""
    unlimited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "FORCE_COLOR")}
    for block in sorted(blocks(page, "console"), key=lambda block: "import torch" in examples_in(block)):
        skip_without_pytorch(examples_in(block))
        for command, shown in re.findall(r"^\$ primcheck (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            arguments = [sys.executable, "-m", "primcheck", *shlex.split(command, comments=True)]
            printed = subprocess.run(
                arguments, cwd=workspace, env=unlimited, capture_output=True, text=True, check=False
            ).stdout
            pattern = "".join(
                "(?s:.*)" if line.strip() == "..." else re.escape(line) + "\n"
                for line in shown.strip("\n").splitlines()
            )
            assert re.fullmatch(pattern + r"\n*", printed), f"`primcheck {command}` prints:\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), f"{target}#{anchor}"
