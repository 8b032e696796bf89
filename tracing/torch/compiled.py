"""Has compiled parts of a model run as the Python that they were made from."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FunctionType
from typing import Any

import torch

from ...ops.narrowing import no_rule
from ...primitives.core.primitive import current_interpreter
from ..recorder import Recorder
from ..redirection import redirected


@contextmanager
def as_python() -> Iterator[None]:
    with ExitStack() as stack:
        for kind in (torch._C.ScriptFunction, torch._C.ScriptMethod):
            stack.callback(setattr, kind, "__call__", kind.__call__)
            kind.__call__ = _from_source(kind.__call__)
        if "torch._dynamo" in sys.modules:  # or else nothing is compiled, and loading it takes seconds
            stack.enter_context(torch.compiler.set_stance("force_eager"))
        yield


def _from_source(original: Callable[..., Any]) -> Callable[..., Any]:
    """TorchScript would read the shape of a proxy's empty storage."""

    def call(script: Any, /, *args: Any, **keywords: Any) -> Any:
        if not isinstance(current_interpreter.get(), Recorder):
            return original(script, *args, **keywords)
        source = getattr(script, "_torchdynamo_inline", None)
        if not isinstance(source, FunctionType):
            raise no_rule("a TorchScript module", "check the module that it was made from")
        with redirected([source]):
            return source(*args, **keywords)

    return call
