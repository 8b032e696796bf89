"""What only a real process shows: terminals, pipes, signals and imports."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from primcheck.cli import console
from primcheck.cli.console import ProgressBar, look_of

COMMAND = [sys.executable, "-m", "primcheck"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals and signals")


@pytest.fixture
def terminal(monkeypatch):
    """A terminal 50 columns wide: a stream to write to, and the descriptor that shows what was written."""
    import termios

    monkeypatch.setenv("TERM", "xterm")
    screen, device = os.openpty()
    termios.tcsetwinsize(device, (24, 50))
    with open(device, "w") as stream:
        yield stream, screen
    os.close(screen)


def modules_after(*arguments):
    code = "import sys; from primcheck.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


def test_help_loads_no_onnx_and_a_plain_check_loads_no_extras():
    assert "onnx" not in modules_after("check", "--help")
    assert not {"rich", "primcheck.cli.workers", "primcheck.report.html"} & modules_after("check", "valid.onnx")


def test_standard_input():
    model = Path("valid.onnx").read_bytes()
    done = subprocess.run([*COMMAND, "check", "-", "--format", "json"], input=model, capture_output=True, check=True)
    assert json.loads(done.stdout)["files"][0]["verdict"] == "valid"


@posix
def test_a_terminal_gets_colour_and_its_width(terminal, monkeypatch):
    assert look_of(terminal[0]) == {"colour": True, "width": 50}
    monkeypatch.setenv("NO_COLOR", "1")
    assert look_of(terminal[0]) == {"colour": False, "width": 50}


def test_a_pipe_gets_plain_text_unless_asked(primcheck):
    assert "\x1b" not in primcheck("check invalid.onnx").out
    assert "\x1b" in primcheck("check invalid.onnx --color always").out


@posix
def test_slow_work_shows_a_progress_bar_on_a_terminal(terminal, monkeypatch):
    monkeypatch.setattr(console, "_PATIENCE", -1)
    with contextlib.redirect_stderr(terminal[0]), ProgressBar("Checking") as progress:
        progress(1, 3)
    shown = b""
    while b"1/3" not in shown:
        shown += os.read(terminal[1], 4096)
    assert b"Checking" in shown


@posix
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "check", "."], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@posix
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_the_command(ending):
    os.mkfifo("waits.onnx")
    arguments = ["check", "waits.onnx", "valid.onnx", "stale.onnx", "--jobs", "3"]
    process = subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, start_new_session=True)
    try:
        with open("waits.onnx", "wb"):  # opens once a worker is reading
            process.send_signal(signal.Signals[ending])
            process.communicate(timeout=60)  # the pipe stays open while any worker lives
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    assert process.returncode == -signal.Signals[ending]


@posix
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_ends_quietly(jobs):
    os.mkfifo("waits.onnx")
    arguments = ["check", "waits.onnx", "valid.onnx", "--jobs", jobs, "-o", "report.txt"]
    process = subprocess.Popen(
        [*COMMAND, *arguments],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    )
    with open("waits.onnx", "wb"):  # opens once the command is reading
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (130, b"")
    assert not os.path.exists("report.txt")
