"""Lists the names that the installed MindSpore has, for the stand-in to tell one without a rule from a misspelt one.

python tools/mindspore_names.py > tracing/mindspore/names.json
"""

import importlib
import json
import pkgutil
from collections.abc import Iterator

MODULES = ("", ".nn", ".ops", ".mint", ".mint.nn", ".mint.nn.functional", ".numpy")
DEPTH = 2  # of the submodules that are listed


def public(value: object) -> str:
    return " ".join(name for name in dir(value) if not name.startswith("_"))


def submodules(folder: str, package: str, depth: int) -> Iterator[str]:
    for found in pkgutil.iter_modules([folder]):
        if not found.name.startswith("_"):
            yield f"{package}.{found.name}"
            if found.ispkg and depth > 1:
                yield from submodules(f"{folder}/{found.name}", f"{package}.{found.name}", depth - 1)


def main() -> None:
    mindspore = importlib.import_module("mindspore")
    names = {"mindspore" + each: public(importlib.import_module("mindspore" + each)) for each in MODULES}
    names["Tensor"] = public(mindspore.Tensor)
    names["Parameter"] = public(mindspore.Parameter)
    names["Cell"] = public(mindspore.nn.Cell)
    names["modules"] = " ".join(submodules(mindspore.__path__[0], "mindspore", DEPTH))
    print(json.dumps({"version": mindspore.__version__, "names": names}, indent=1))


if __name__ == "__main__":
    main()
