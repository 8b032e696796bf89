"""The modules of the stand-in: which of primcheck's objects each name of MindSpore gives."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from ... import mint, nn, ops
from ...abstract import DType, as_dtype, dtypes
from ...nn import initializers
from . import numpy, operators
from .cells import layer, unmodelled_layer
from .names import NAMES, VERSION
from .tensor import Parameter, Tensor, exported
from .unmodelled import class_named, value_named

_GRAPH_MODE, _PYNATIVE_MODE = 0, 1


def _decorator(function: Any = None, /, *args: object, **options: object) -> Any:
    """For those that only say how a function is compiled. They may be given options first."""
    function = function or options.get("fn") or options.get("function")
    return _decorator if function is None else function


def _ignored(*args: object, **keywords: object) -> None:
    """For settings, which have no bearing on shapes."""


def _get_context(attr_key: str) -> object:
    known = {"mode": _PYNATIVE_MODE, "device_target": "CPU", "device_id": 0}
    return known[attr_key] if attr_key in known else value_named(f"mindspore.get_context({attr_key!r})")


def _load_param_into_net(net: nn.Cell, parameter_dict: object, *args: object, **keywords: object) -> Any:
    """A check holds for any weights. For a run, only tensors that the code itself has made can be loaded."""
    if not isinstance(parameter_dict, dict):
        return [], []
    own = net.parameters_dict()
    for name in own.keys() & parameter_dict.keys():
        own[name].set_data(nn.initializer(parameter_dict[name], own[name].shape))
    return [name for name in own if name not in parameter_dict], [name for name in parameter_dict if name not in own]


_ALIASES = {"bool": "bool_", "half": "float16", "single": "float32", "double": "float64", "short": "int16"}
_ALIASES |= {"long": "int64", "int": "int32", "float": "float32", "byte": "int8", "ubyte": "uint8"}
_DTYPES: dict[str, object] = {name: value for name, value in vars(dtypes).items() if isinstance(value, DType)}
_DTYPES |= {alias: _DTYPES[name] for alias, name in _ALIASES.items()}
_DECORATORS = dict.fromkeys(("jit", "jit_class", "constexpr", "lazy_inline", "no_inline", "_primexpr"), _decorator)
_SETTINGS = ("set_context", "set_device", "set_seed", "manual_seed", "set_deterministic", "set_recursion_limit")
_ROOT: dict[str, object] = {
    **_DTYPES,
    **_DECORATORS,
    **dict.fromkeys(_SETTINGS, _ignored),
    "GRAPH_MODE": _GRAPH_MODE,
    "PYNATIVE_MODE": _PYNATIVE_MODE,
    "Parameter": Parameter,
    "ParameterTuple": nn.ParameterTuple,
    "Tensor": Tensor,
    "Type": DType,
    "__version__": VERSION,
    "dtype_to_nptype": lambda dtype: as_dtype(dtype).numpy.type,
    "from_numpy": Tensor.from_numpy,
    "get_context": _get_context,
    "is_tensor": lambda value: isinstance(value, Tensor),
    "load_param_into_net": _load_param_into_net,
    "mutable": lambda input_data, dynamic_len=False: input_data,
    "tensor": Tensor,
}
_OTHER_INITIALIZERS = ("Dirac", "Identity", "Orthogonal", "Sparse", "VarianceScaling")


def _members(package: ModuleType) -> dict[str, object]:
    return {name: getattr(package, name) for name in package.__all__}


def _exported(module_name: str, members: Mapping[str, Any]) -> dict[str, object]:
    prefix = module_name.removeprefix("mindspore.")
    found: dict[str, object] = {}
    for name, value in members.items():
        if isinstance(value, type):
            is_layer = issubclass(value, nn.Cell)
            found[name] = layer(value) if is_layer else operators.operator_class(name, value)
        elif callable(value):
            found[name] = exported(f"{prefix}.{name}", value)
    return found


def _ops() -> dict[str, object]:
    classes = {name: operators.operator_class(name, build) for name, build in operators.BUILDERS.items()}
    functions = _exported("ops", _members(ops) | operators.FUNCTIONS)
    return {**_DECORATORS, **functions, **classes, **operators.HIGHER_ORDER}


def _initializer() -> dict[str, object]:
    others = dict.fromkeys(_OTHER_INITIALIZERS, initializers.Unmodelled)
    return {
        **_members(initializers),
        **others,
        "initializer": exported("initializer", nn.initializer, takes_arrays=True),
    }


def _numpy() -> dict[str, object]:
    constants = {"pi": math.pi, "e": math.e, "inf": math.inf, "nan": math.nan, "newaxis": np.newaxis}
    return {**_DTYPES, **constants, **_exported("numpy", numpy.FUNCTIONS)}


# A module that is not listed has the table of the nearest one above it, as `ops.operations` has that of `ops`.
_TABLES: dict[str, Callable[[], Mapping[str, object]]] = {
    "mindspore": lambda: _ROOT,
    "mindspore.common.initializer": _initializer,
    "mindspore.dataset": dict,
    "mindspore.mint": lambda: _exported("mint", _members(mint)),
    "mindspore.mint.distributed": dict,
    "mindspore.mint.linalg": dict,
    "mindspore.mint.nn": lambda: _exported("mint.nn", _members(mint.nn)),
    "mindspore.mint.nn.functional": lambda: _exported("mint.nn.functional", _members(mint.nn.functional)),
    "mindspore.nn": lambda: _exported("nn", _members(nn)) | {"Parameter": Parameter},
    "mindspore.nn.optim.optimizer": lambda: {"opt_init_args_register": _decorator},
    "mindspore.nn.probability": dict,
    "mindspore.numpy": _numpy,
    "mindspore.ops": _ops,
    "mindspore.ops.auto_generate": dict,  # its operators have other signatures
}


@functools.cache
def _table(name: str) -> Mapping[str, object]:
    return _TABLES[name]() if name in _TABLES else _table(name.rpartition(".")[0])


def exists(name: str) -> bool:
    """Modules that are private, or more than two levels down, are not listed. Any of those is taken to exist."""
    parts = name.split(".")
    is_listed = ".".join(parts[:3]) in NAMES["modules"]
    return len(parts) == 1 or is_listed or any(part.startswith("_") for part in parts)


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        value = self._find(name)
        setattr(self, name, value)
        return value

    def _find(self, name: str) -> object:
        path, table, listed = f"{self.__name__}.{name}", _table(self.__name__), NAMES.get(self.__name__)
        if name == "__all__":
            return sorted(listed or table)
        if path == "mindspore.dtype":
            return module("mindspore.common.dtype")
        is_module = path in NAMES["modules"] or path in _TABLES
        if name in table and (listed is None or name in listed or name.startswith("_")) and not is_module:
            return table[name]
        if is_module:
            return module(path)
        if name.startswith("__") or (listed is not None and name not in listed and not name.startswith("_")):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        if not name[0].isupper():
            return value_named(path)
        is_layer = self.__name__.startswith(("mindspore.nn", "mindspore.mint.nn"))
        return unmodelled_layer(path) if is_layer else class_named(path)


@functools.cache
def module(name: str) -> ModuleType:
    """The same object for each import, so that models of two `with` blocks can be mixed."""
    made = _Module(name)
    made.__path__ = []
    return made
