"""The layers that have no weights. Each keeps the options of a function, under their names."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, ClassVar

from ...checks import make_error
from ...eager import Tensor
from ...eager.proxy import unwrapped
from ...nn.cell import Cell
from . import functional

__all__ = [
    "ELU", "GELU", "GLU", "SELU", "AdaptiveAvgPool1d", "AdaptiveAvgPool2d", "AdaptiveAvgPool3d", "AdaptiveMaxPool2d",
    "AvgPool1d", "AvgPool2d", "AvgPool3d", "BCELoss", "BCEWithLogitsLoss", "CrossEntropyLoss", "Dropout", "Dropout2d",
    "Fold", "Hardshrink", "Hardsigmoid", "Hardswish", "Hardtanh", "KLDivLoss", "L1Loss", "LogSoftmax", "MSELoss",
    "Mish", "NLLLoss", "ReLU", "SiLU", "SmoothL1Loss", "Softmax", "Softshrink", "Unfold", "Upsample",
]  # fmt: skip


class _OfFunction(Cell):
    """It is built with the arguments that its function takes after the tensors, and called with the tensors."""

    _function: Callable[..., Any]
    _tensors: ClassVar[int] = 1

    def __init__(self, *args: object, **options: object) -> None:
        super().__init__()
        parameters = list(inspect.signature(self._function).parameters.values())[self._tensors :]
        own = [each.replace(kind=each.POSITIONAL_OR_KEYWORD) for each in parameters if each.name != "training"]
        try:
            bound = inspect.Signature(own).bind(*args, **options)
        except TypeError as error:
            raise make_error("arity", f"cannot build {type(self).__name__}: {error}") from None
        bound.apply_defaults()
        vars(self).update(bound.arguments)
        self._options = [each.name for each in parameters]  # `training` is the cell's own

    def construct(self, input: Tensor) -> Any:
        return self._called(input)

    def _called(self, *tensors: Tensor) -> Any:
        return self._function(*tensors, **{name: unwrapped(getattr(self, name)) for name in self._options})


class _Loss(_OfFunction):
    _tensors = 2

    def construct(self, input: Tensor, target: Tensor) -> Any:  # type: ignore[override]
        return self._called(input, target)


class ReLU(_OfFunction):
    _function = staticmethod(functional.relu)


class SiLU(_OfFunction):
    _function = staticmethod(functional.silu)


class ELU(_OfFunction):
    _function = staticmethod(functional.elu)


class GELU(_OfFunction):
    _function = staticmethod(functional.gelu)


class GLU(_OfFunction):
    _function = staticmethod(functional.glu)


class SELU(_OfFunction):
    _function = staticmethod(functional.selu)


class Mish(_OfFunction):
    _function = staticmethod(functional.mish)


class Hardshrink(_OfFunction):
    _function = staticmethod(functional.hardshrink)


class Softshrink(_OfFunction):
    _function = staticmethod(functional.softshrink)


class Hardsigmoid(_OfFunction):
    _function = staticmethod(functional.hardsigmoid)


class Hardswish(_OfFunction):
    _function = staticmethod(functional.hardswish)


class Hardtanh(_OfFunction):
    _function = staticmethod(functional.hardtanh)


class Softmax(_OfFunction):
    _function = staticmethod(functional.softmax)


class LogSoftmax(_OfFunction):
    _function = staticmethod(functional.log_softmax)


class Dropout(_OfFunction):
    _function = staticmethod(functional.dropout)


class Dropout2d(_OfFunction):
    _function = staticmethod(functional.dropout2d)


class AvgPool1d(_OfFunction):
    _function = staticmethod(functional.avg_pool1d)


class AvgPool2d(_OfFunction):
    _function = staticmethod(functional.avg_pool2d)


class AvgPool3d(_OfFunction):
    _function = staticmethod(functional.avg_pool3d)


class AdaptiveAvgPool1d(_OfFunction):
    _function = staticmethod(functional.adaptive_avg_pool1d)


class AdaptiveAvgPool2d(_OfFunction):
    _function = staticmethod(functional.adaptive_avg_pool2d)


class AdaptiveAvgPool3d(_OfFunction):
    _function = staticmethod(functional.adaptive_avg_pool3d)


class AdaptiveMaxPool2d(_OfFunction):
    _function = staticmethod(functional.adaptive_max_pool2d)


class Fold(_OfFunction):
    _function = staticmethod(functional.fold)


class Unfold(_OfFunction):
    _function = staticmethod(functional.unfold)


class Upsample(_OfFunction):
    _function = staticmethod(functional.interpolate)


class L1Loss(_Loss):
    _function = staticmethod(functional.l1_loss)


class MSELoss(_Loss):
    _function = staticmethod(functional.mse_loss)


class SmoothL1Loss(_Loss):
    _function = staticmethod(functional.smooth_l1_loss)


class NLLLoss(_Loss):
    _function = staticmethod(functional.nll_loss)


class CrossEntropyLoss(_Loss):
    _function = staticmethod(functional.cross_entropy)


class KLDivLoss(_Loss):
    _function = staticmethod(functional.kl_div)


class BCELoss(_Loss):
    _function = staticmethod(functional.binary_cross_entropy)


class BCEWithLogitsLoss(_Loss):
    _function = staticmethod(functional.binary_cross_entropy_with_logits)
