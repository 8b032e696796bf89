"""Contexts in which a repeated call runs, so that 1 / 0 gives inf without a warning."""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from ..abstract.dtypes import IS_NUMPY_1
from ..kernels.registry import Device, chosen_device


class Runner(Protocol):
    def run(self, function: Callable[..., Any], /, *args: Any) -> Any: ...


class _InErrstate:
    """NumPy 1 keeps its error state for the thread, so setting that in a context would change the caller's."""

    def run(self, function: Callable[..., Any], /, *args: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*args)


def quiet_runners(is_built_in: bool) -> Callable[[], Runner]:
    """Makes a runner for each call. A user's kernel may read context variables of its own."""
    if IS_NUMPY_1:
        return _InErrstate
    return _quiet_context(chosen_device.get()).copy if is_built_in else _quiet_copy


def _silence_numpy() -> None:
    np.seterr(all="ignore")  # NumPy 2 keeps this in a context variable


@lru_cache(maxsize=64)
def _quiet_context(device: Device) -> contextvars.Context:
    """Copying it takes a tenth of `np.errstate`'s time."""
    context = contextvars.Context()
    context.run(_silence_numpy)
    context.run(chosen_device.set, device)
    return context


def _quiet_copy() -> contextvars.Context:
    context = contextvars.copy_context()
    context.run(_silence_numpy)
    return context
