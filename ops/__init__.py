"""The public primitives, with the names and arguments of `mindspore.ops`."""

import importlib
import pkgutil

__all__: list[str] = []
for _module in pkgutil.iter_modules(__path__):
    if _module.name != "catalogue":
        _family = importlib.import_module(f"{__name__}.{_module.name}")
        _names = getattr(_family, "__all__", ())
        globals().update({_name: getattr(_family, _name) for _name in _names})
        __all__ += _names
