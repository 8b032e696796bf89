"""The tools that are compared on ONNX models. Each annotates a model, and says whether it has a fault."""

from __future__ import annotations

import contextlib
import importlib.util
import signal
import tempfile
from collections.abc import Callable, Iterator
from typing import NamedTuple

import onnx

import primcheck as pc

_MAX_SECONDS = 10  # for one call. A peer can take minutes on an edited model

Infer = Callable[[onnx.ModelProto], onnx.ModelProto]


class Tool(NamedTuple):
    name: str
    annotate: Infer
    objects: Callable[[onnx.ModelProto], bool]
    needs: str = "onnx"  # a module

    @property
    def is_installed(self) -> bool:
        return importlib.util.find_spec(self.needs) is not None


class OutOfTime(BaseException):
    """Not an Exception, which a tool might catch."""


@contextlib.contextmanager
def time_limit() -> Iterator[None]:
    """In processor time, so that a busy machine gives the same results."""

    def stop(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, _MAX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _raises(infer: Infer) -> Callable[[onnx.ModelProto], bool]:
    """A peer reports a fault by raising, and any exception counts."""

    def objects(model: onnx.ModelProto) -> bool:
        try:
            with time_limit():
                infer(model)
        except OutOfTime:
            return False
        except Exception:
            return True
        return False

    return objects


def _onnx(model: onnx.ModelProto) -> onnx.ModelProto:
    return onnx.shape_inference.infer_shapes(model, data_prop=True)


def _onnx_strictly(model: onnx.ModelProto) -> onnx.ModelProto:
    return onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True, data_prop=True)


def _onnx_shape_inference(model: onnx.ModelProto) -> onnx.ModelProto:
    import onnx_ir
    from onnx_shape_inference import infer_symbolic_shapes

    annotated: onnx.ModelProto = onnx_ir.to_proto(infer_symbolic_shapes(onnx_ir.from_proto(model)))
    return annotated


def _symbolic_shape_infer(model: onnx.ModelProto) -> onnx.ModelProto:
    from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

    # When it gives up, it saves a model in the working directory.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        annotated: onnx.ModelProto = SymbolicShapeInference.infer_shapes(model, auto_merge=True)
    return annotated


PRIMCHECK = Tool("primcheck", pc.infer_shapes, lambda model: bool(pc.check(model).errors))
TOOLS = (
    PRIMCHECK,
    Tool("onnx.shape_inference", _onnx, _raises(_onnx_strictly)),
    Tool("onnx-shape-inference", _onnx_shape_inference, _raises(_onnx_shape_inference), "onnx_shape_inference"),
    Tool("symbolic_shape_infer", _symbolic_shape_infer, _raises(_symbolic_shape_infer), "sympy"),
)
