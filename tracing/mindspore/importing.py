"""Makes `import mindspore` give the stand-in. Nothing more is loaded until some code imports it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType


def _is_mindspore(name: str) -> bool:
    return name.partition(".")[0] == "mindspore"


class _Importer:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not _is_mindspore(name):
            return None
        from .modules import exists

        return ModuleSpec(name, self, is_package=True) if exists(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        from .modules import module

        return module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """A module finds each of its names when that is first read."""


def _take_modules() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if _is_mindspore(name)}


@contextmanager
def as_mindspore() -> Iterator[None]:
    """Within the block, `import mindspore` gives primcheck's stand-in, whether or not MindSpore is installed.

    What was imported or built within the block keeps the stand-in afterwards.
    """
    importer, hidden = _Importer(), _take_modules()
    sys.meta_path.insert(0, importer)
    try:
        yield
    finally:
        sys.meta_path.remove(importer)
        _take_modules()
        sys.modules.update(hidden)
