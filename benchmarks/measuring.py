"""How everything is timed: contenders take turns, and each one's best round counts."""

from __future__ import annotations

import multiprocessing
import subprocess
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    ours: str
    peer: str
    ratio: str


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # how far the process's peak memory rose


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - start) / repeats


def best_of(rounds: int, *contenders: Callable[[], object], repeats: int = 1) -> list[float]:
    """The least time of each contender, with warm caches."""
    times = [[timed(each, repeats) for each in contenders] for _ in range(rounds + 1)]
    return [min(column) for column in zip(*times[1:], strict=True)]


def cold_best_of(rounds: int, *contenders: Callable[[], object]) -> list[Cost]:
    """The least cost of each contender, each time in a forked process, so that no cache outlives a round."""
    costs = [[_in_fork(each) for each in contenders] for _ in range(rounds)]
    return [min(column) for column in zip(*costs, strict=True)]


def _peak_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def _in_fork(work: Callable[[], object]) -> Cost:
    def measure(pipe: Connection) -> None:
        before = _peak_megabytes()
        pipe.send(Cost(timed(work), _peak_megabytes() - before))

    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=measure, args=(writer,))
    process.start()
    writer.close()
    cost: Cost = reader.recv()
    process.join()
    return cost


def command(arguments: Sequence[str | Path]) -> Callable[[], object]:
    return lambda: subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def compared(work: str, ours: float, peer: str, theirs: float) -> Row:
    ratio = f"{theirs / ours:.1f}x faster" if theirs > 3 * ours else f"{ours / theirs:.2f}x the time"
    return Row(work, duration(ours), f"{peer}: {duration(theirs)}", ratio)
