"""Runs one check in a child process, and leaves neither it nor its own children behind."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import signal
import sys
from collections.abc import Sequence
from subprocess import PIPE
from typing import NamedTuple

from ...report.json import Json

_MAX_REPORT = 1 << 28
_MAX_PRINTED = 1 << 13  # the end of what a check prints is kept
_LAST_WORDS = 2  # seconds to wait for a process that is ending, and for the rest of what it printed


class Finished(NamedTuple):
    report: Json | None
    printed: str
    failure: str = ""  # why there is no report


async def run_check(folder: str, subject: str, arguments: Sequence[str], limit: float) -> Finished:
    """Cancelling this ends the process too."""
    # With -P, no file in the folder can stand in for a module of ours.
    command = [sys.executable, "-P", "-m", f"{__package__}.child", str(limit), subject, *arguments]
    try:
        process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, stdin=PIPE, stdout=PIPE, stderr=PIPE, limit=_MAX_REPORT, start_new_session=True
        )
    except OSError as error:
        return Finished(None, "", f"could not be started: {error}")
    assert process.stdin and process.stdout and process.stderr
    printed = bytearray()
    draining = asyncio.create_task(_drain(process.stderr, printed))
    report, is_late = None, False
    try:
        async with asyncio.timeout(limit):
            report = await _report(process.stdout)
        if report is None:
            await _at_most_briefly(asyncio.create_task(process.wait()))
    except TimeoutError:
        is_late = True
    finally:
        _kill(process)
        process.stdin.close()
        await _at_most_briefly(draining, asyncio.create_task(process.wait()))
    text = printed.decode(errors="replace").strip()
    if is_late:
        return Finished(
            None, text, f"was stopped after {limit:g} s; mend a hang, or give the server a longer --timeout"
        )
    return Finished(report, text, "" if report else _ending(process.returncode, text))


async def _report(stream: asyncio.StreamReader) -> Json | None:
    """Python's start-up may print before the child has put its output aside."""
    async for line in stream:
        with contextlib.suppress(ValueError):
            if isinstance(report := json.loads(line), dict) and "problems" in report:
                return report
    return None


async def _drain(stream: asyncio.StreamReader, kept: bytearray) -> None:
    while chunk := await stream.read(1 << 16):
        kept += chunk
        del kept[:-_MAX_PRINTED]


async def _at_most_briefly(*tasks: asyncio.Task[object]) -> None:
    """A daemon that the user's code has started may hold the pipes open for ever."""
    _, pending = await asyncio.wait(tasks, timeout=_LAST_WORDS)
    for task in pending:
        task.cancel()


def _kill(process: asyncio.subprocess.Process) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _ending(status: int | None, printed: str) -> str:
    how = f"ended with status {status}"
    if status is not None and status < 0:
        how = f"was ended by signal {-status} ({signal.strsignal(-status)})"
    last_line = printed.rpartition("\n")[2][-500:]
    return f"{how}, and gave no report" + (f"; it last printed: {last_line}" if last_line else "")
