"""One release of ONNX Runtime, as the table that `tools/targets/generate.py` writes has it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeAlias

import attrs

NAME = "onnxruntime"
# The builds on PyPI. Each has the same CPU provider.
_DISTRIBUTIONS = (NAME, f"{NAME}-gpu", f"{NAME}-directml", f"{NAME}-openvino", f"{NAME}-qnn")
_SPEC = re.compile(r"(?P<name>[a-z_-]+)(?:\s*(?:==|=|@|\s)\s*v?(?P<version>.*))?")
_VERSION = re.compile(r"1\.(\d{1,4})(?:\.[\w.+*]*)?")

Kernel: TypeAlias = tuple[frozenset[str] | None, ...]  # the types that it takes in each slot; None for any


class Place(NamedTuple):
    is_output: bool
    position: int


@attrs.frozen
class Operator:
    """One version of an operator, as a runtime has it."""

    since: int  # the opset
    slots: tuple[tuple[Place, ...], ...]  # the inputs and outputs that share a type
    kernels: tuple[Kernel, ...]
    # These are known only of the runtime's own operators, since `onnx` has the schemas of the others.
    attributes: frozenset[str] | None = None
    most_inputs: int | None = None
    most_outputs: int | None = None


@attrs.frozen(order=True)
class Runtime:
    minor: int

    def __str__(self) -> str:
        return f"{NAME} 1.{self.minor}"

    @property
    def newest_ir_version(self) -> int:
        return int(_table()["limits"][str(self.minor)]["ir"])

    @property
    def newest_opsets(self) -> Mapping[str, int]:
        """By domain. Any opset of another domain may be imported."""
        opsets: dict[str, int] = _table()["limits"][str(self.minor)]["opsets"]
        return opsets

    def departs(self, departure: str) -> bool:
        """Whether it has the departure from the specification that a probe of this name shows."""
        return _departs(self.minor, departure)

    def operator(self, domain: str, name: str, opset: int) -> Operator | None:
        """The version that a node of this opset gets, if there is one."""
        return _find_operator(self.minor, domain, name, opset)

    def other_releases(self, work: Callable[[Runtime], bool], verb: str) -> str | None:
        """Advice on the releases that would do: the oldest of the later ones, or else the newest earlier one."""
        known = known_runtimes()
        if later := next((each for each in known if each > self and work(each)), None):
            return f"{later} is the oldest that {verb}"
        earlier = next((each for each in reversed(known) if each < self and work(each)), None)
        return None if earlier is None else f"{earlier} is the last that {verb}"


@cache
def known_runtimes() -> tuple[Runtime, ...]:
    """The oldest first."""
    return tuple(Runtime(int(minor)) for minor in _table()["limits"])


def find_runtime(spec: str) -> Runtime:
    """The one that `onnxruntime` or `onnxruntime==1.N` names. ValueError if that is not known."""
    match = _SPEC.fullmatch(spec.strip().lower())
    if match is None or match["name"].replace("_", "-") not in _DISTRIBUTIONS:
        raise ValueError(f"there is no target `{spec.strip()}`; write {NAME}, or {NAME}==1.22 for one release")
    known = known_runtimes()
    version = _installed_version() if match["version"] is None else match["version"]
    if version is None:
        return known[-1]
    if (numbers := _VERSION.fullmatch(version)) and (runtime := Runtime(int(numbers[1]))) in known:
        return runtime
    which = f"the installed {NAME} {version}" if match["version"] is None else f"{NAME} `{version}`"
    span = f"1.{known[0].minor} to 1.{known[-1].minor}"
    raise ValueError(f"{which} is not a known target; name one from {span}, as in {NAME}==1.{known[-1].minor}")


def _installed_version() -> str | None:
    from importlib import metadata

    return next((each.version for name in _DISTRIBUTIONS for each in metadata.distributions(name=name)), None)


@cache
def _table() -> dict[str, Any]:
    table: dict[str, Any] = json.loads(files(__package__).joinpath(f"{NAME}.json").read_bytes())
    return table


@cache
def _departs(minor: int, departure: str) -> bool:
    return any(first <= minor <= last for first, last in _table()["departures"][departure])


@cache
def _types(index: int | None) -> frozenset[str] | None:
    return None if index is None else frozenset(_table()["types"][str(index)].split())


@cache
def _slot(places: str) -> tuple[Place, ...]:
    return tuple(Place(place[0] == "o", int(place[1:])) for place in places.split())


@lru_cache(maxsize=1024)
def _find_operator(minor: int, domain: str, name: str, opset: int) -> Operator | None:
    for row in reversed(_table()["operators"].get(f"{domain}.{name}".lstrip("."), ())):  # the newest version first
        if row["since"] <= opset and row["in"][0] <= minor <= row["in"][1]:
            return None if "removed" in row else _read_operator(row)
    return None


def _read_operator(row: Mapping[str, Any]) -> Operator:
    slots = tuple(map(_slot, row["slots"]))
    kernels = tuple([tuple(map(_types, kernel)) for kernel in row["kernels"]])
    if "attributes" not in row:
        return Operator(row["since"], slots, kernels)
    return Operator(row["since"], slots, kernels, frozenset(row["attributes"].split()), *row["most"])
