"""Spreads work over processes, for `--jobs`."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_parallel(
    work: Callable[[T], R], tasks: Sequence[T], jobs: int, prepare: Callable[[], None], lost: Callable[[T], R]
) -> Iterator[R]:
    """Each task's result, in order. Each process calls `prepare` first.

    `lost` gives the result of a task that kills its process, as one that exhausts the memory does.
    """
    done = 0
    while done < len(tasks):
        try:
            for result in _pooled(work, tasks[done:], jobs, prepare):
                done += 1
                yield result
        except BrokenProcessPool:
            # Any task in flight may have been the cause, so the first is tried on its own.
            try:
                yield from _pooled(work, [tasks[done]], 1, prepare)
            except BrokenProcessPool:
                yield lost(tasks[done])
            done += 1


def _pooled(work: Callable[[T], R], tasks: Sequence[T], jobs: int, prepare: Callable[[], None]) -> Iterator[R]:
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(min(jobs, len(tasks)), initializer=_start, initargs=(prepare,)) as pool:
        try:
            for future in [pool.submit(work, task) for task in tasks]:
                yield future.result()
        except BaseException:  # Ctrl-C or a closed pipe must not wait for the models in flight
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _start(prepare: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent alone answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()
    prepare()


def _end_with_parent() -> None:
    """A parent that a signal has ended cannot stop its workers, and they would wait for a task for ever."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
