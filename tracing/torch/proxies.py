"""The tensors that a model's code holds during one run, and the traced tensors that they stand for."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch

from ...abstract import DType
from ...checks import make_error
from ...eager import Tensor, TensorMethods, proxy
from ...graph.ir import Weight
from ...ops.narrowing import no_rule
from ..arrays import TracedArray
from ..recorder import Recorder
from ..sizes import Size
from ..tensor import TracedTensor
from . import strides
from .kinds import array_of, our_dtype, their_dtype, type_of
from .sharing import note_shared

CPU = torch.device("cpu")
_new_wrapper = torch.Tensor._make_wrapper_subclass


class Proxy(torch.Tensor, proxy.Proxy):  # type: ignore[misc]
    """A tensor with no storage. The mode answers every call on it, and every question about it."""

    tensor: TracedTensor
    passes_for = torch.Tensor

    @classmethod
    def __torch_function__(cls, function: Any, types: Any, args: Any = (), keywords: Any = None) -> Any:
        """Only a call outside the trace gets here."""
        if function is torch.Tensor.__repr__:
            return f"tensor({args[0].tensor.abstract})"
        raise no_rule("a traced tensor in another thread, or after its check")

    @classmethod
    def __torch_dispatch__(cls, function: Any, types: Any, args: Any = (), keywords: Any = None) -> Any:
        raise no_rule(f"`{function}`, which compiled code calls")


def proxy_of(x: TracedTensor) -> Proxy:
    """PyTorch's parser of arguments goes by the wrapper's own dtype, where it takes a tensor for an int."""
    made: Proxy = _new_wrapper(Proxy, (), device=CPU, dtype=torch.int64 if x.dtype.is_integer else torch.float32)
    made.tensor = x
    return made


def _is_numpys(tensor: torch.Tensor) -> bool:
    """PyTorch cannot resize memory that it has borrowed, as `from_numpy` does."""
    is_plain = type(tensor) is torch.Tensor and tensor.device == CPU
    return is_plain and not tensor.untyped_storage().resizable()


class Crossing:
    """Carries the arguments of PyTorch's calls in, and the results out."""

    def __init__(self, recorder: Recorder, name_of: Callable[[torch.Tensor], str]) -> None:
        self._recorder, self._name_of = recorder, name_of
        self._real: dict[int, tuple[torch.Tensor, TracedTensor]] = {}  # the tensor is kept, so its id stays its own
        self.proxies: list[weakref.ref[Proxy]] = []  # in order, while layers are being joined

    def traced(self, tensor: torch.Tensor) -> TracedTensor:
        """A real tensor becomes a weight. What the code writes to it changes only the traced tensor."""
        if isinstance(tensor, Proxy):
            if tensor.tensor.type.recorder is not self._recorder:
                raise no_rule("a tensor that an earlier run has left in a cache", "empty the cache in the function")
            return tensor.tensor
        if id(tensor) not in self._real:
            self._real[id(tensor)] = tensor, self._weight(tensor)
        return self._real[id(tensor)][1]

    def proxy(self, x: TracedTensor) -> Proxy:
        made = proxy_of(x)
        if self._recorder.layer_calls is not None:
            self.proxies.append(weakref.ref(made))
        return made

    def needs_gradient(self, tensor: torch.Tensor) -> bool:
        """Under `no_grad`, only a parameter does, and those views of it that are not detached."""
        if not isinstance(tensor, Proxy):
            return bool(tensor.requires_grad)
        owner = tensor.tensor.owner
        if owner is not tensor.tensor and any(x is owner and real.requires_grad for real, x in self._real.values()):
            raise no_rule("`requires_grad` of a view of a parameter", "ask the parameter")
        return False

    def rebind(self, tensor: torch.Tensor, x: TracedTensor) -> None:
        self.traced(tensor).note_change()
        if isinstance(tensor, Proxy):
            tensor.tensor = x
        else:
            self._real[id(tensor)] = tensor, x

    def _weight(self, tensor: torch.Tensor) -> TracedTensor:
        """The elements of a parameter are data. Those of a buffer, such as a table of positions, may be read."""
        if torch.nn.parameter.is_lazy(tensor):
            raise no_rule("a lazy module that has not run yet", "call the model once, so that its weights have shapes")
        if tensor.layout is not torch.strided or tensor.is_nested or torch._C._len_torch_dispatch_stack():
            raise no_rule("a sparse or nested tensor, or a call under a dispatch mode")
        if isinstance(tensor, torch.nn.Parameter) or tensor.is_meta or type(tensor) is not torch.Tensor:
            source = Weight(type_of(tensor), partial(array_of, tensor))
        else:
            source = self._recorder.weight_for(type_of(tensor), partial(array_of, tensor))
        path = self._name_of(tensor)
        is_distinct = path.endswith((".weight", ".bias"))  # from the names of outputs, which are not known yet
        x = self._recorder.weight(path if is_distinct else f"{path}@{len(self._real)}", source)
        strides.note_weight(x, tensor.stride())
        if _is_numpys(tensor):
            note_shared(x, array_of(tensor))
        return x

    def inward(self, value: Any, given: dict[int, tuple[TracedTensor, torch.Tensor]], is_data: bool = False) -> Any:
        """With a traced tensor for each tensor, which is entered in `given`, and our dtypes.

        In the data of a new tensor, a NumPy scalar keeps its dtype and a `torch.Size` its class.
        """
        kind = type(value)
        if kind in _PLAIN or (is_data and kind is torch.Size):
            return value
        if issubclass(kind, torch.Tensor):
            x = self.traced(value)
            given[id(x)] = x, value
            return x
        if issubclass(kind, tuple | list):
            items = [self.inward(each, given, is_data) for each in value]
            return items if issubclass(kind, list) else tuple(items)
        if kind is Size:
            return value.settled()
        if kind is slice:
            return slice(*self.inward((value.start, value.stop, value.step), given))
        if kind is torch.dtype:
            return our_dtype(value)
        if kind is TracedArray:
            return value.tensor if value.ndim or is_data else value.item()
        if issubclass(kind, TensorMethods):
            raise make_error("argument-kind", "a function of PyTorch got a tensor of primcheck")
        if issubclass(kind, np.generic):
            return np.asarray(value) if is_data else value.item()
        return value

    def outward(self, value: Any, given: Mapping[int, tuple[TracedTensor, Any]], made: list[TracedTensor]) -> Any:
        """With a proxy for each new traced tensor, which is added to `made`, and PyTorch's dtypes."""
        kind = type(value)
        if kind is Tensor:
            value, kind = self._recorder.capture(value).copy(), TracedTensor
        if kind is TracedTensor:
            if id(value) in given:
                return given[id(value)][1]
            made.append(value)
            return self.proxy(value)
        if kind in (tuple, list):
            return kind(self.outward(each, given, made) for each in value)
        return their_dtype(value) if kind is DType else value


_PLAIN = frozenset({int, float, bool, str, type(None)})
