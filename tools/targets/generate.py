"""Writes `formats/onnx/targets/onnxruntime.json` from real runtimes, which it installs in a folder of their own.

    python tools/targets/generate.py --runtimes build/runtimes --newest 1.32

It asks each runtime for its kernels, finds its limits by loading tiny models, and runs the models in `probes.txt`.
"""

from __future__ import annotations

import argparse
import base64
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations, groupby
from pathlib import Path
from typing import Any, TypeAlias

import onnx
from onnx import helper
from probes import read_probes

HERE = Path(__file__).parent
TABLE = HERE.parents[1] / "formats" / "onnx" / "targets" / "onnxruntime.json"
OLDEST, FIRST_FOR_NUMPY_2 = 17, 19  # minor versions
HIGHEST_TRIED = 40  # IR version or opset
INTERNAL = "com.ms.internal.nhwc"  # only the runtime's own optimisers write it, for other providers
OPEN_ENDED = 2**31 - 1

Json: TypeAlias = dict[str, Any]
Kernel: TypeAlias = tuple[frozenset[str] | None, ...]  # the types for each slot; None for any


def install(folder: Path, requirement: str) -> Path:
    if not folder.exists():
        command = ["pip", "install", "--quiet", "--no-deps", "--target", str(folder), requirement]
        subprocess.run([sys.executable, "-m", *command], check=True)
    return folder


def survey(runtimes: Path, minor: int, models: Mapping[str, onnx.ModelProto]) -> Json:
    path = [install(runtimes / f"1.{minor}", f"onnxruntime==1.{minor}.*")]
    if minor < FIRST_FOR_NUMPY_2:
        path.append(install(runtimes / "numpy1", "numpy<2"))
    encoded = {name: base64.b64encode(model.SerializeToString()).decode() for name, model in models.items()}
    done = subprocess.run(
        [sys.executable, str(HERE / "survey.py")],
        input=json.dumps(encoded),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))},
        text=True,
        check=True,
    )
    found: Json = json.loads(done.stdout)
    return found


# Limits

DOMAINS = ("", "ai.onnx.ml", "com.microsoft", "com.microsoft.nchwc")


def limit_probes() -> dict[str, onnx.ModelProto]:
    graph = onnx.parser.parse_graph("g (float[1] x) => (float[1] y) { y = Identity (x) }")

    def model(ir_version: int, opsets: Mapping[str, int]) -> onnx.ModelProto:
        imports = [helper.make_opsetid(*each) for each in {"": 13, **opsets}.items()]
        return helper.make_model(graph, ir_version=ir_version, opset_imports=imports)

    tried = range(1, HIGHEST_TRIED + 1)
    by_opset = {f"{domain}={n}": model(8, {domain: n}) for domain in DOMAINS for n in tried}
    return by_opset | {f"ir={n}": model(n, {}) for n in tried}


def limits(outcomes: Mapping[str, str]) -> Json:
    def highest(what: str) -> int:
        return max(n for n in range(1, HIGHEST_TRIED + 1) if outcomes[f"{what}={n}"] != "refused")

    opsets = {domain: highest(domain) for domain in DOMAINS}
    return {"ir": highest("ir"), "opsets": {domain: n for domain, n in opsets.items() if n < HIGHEST_TRIED}}


# Operators


def describe(schema: Json, kernels: list[Json], type_sets: dict[frozenset[str], int]) -> Json:
    """One version of an operator. A slot lists the inputs and outputs that share a type, such as `i0 i1 o0`."""
    own = [each["types"] for each in kernels if serves(each["versions"], schema["since"])]
    names = sorted({name for types in own for name in types}, key=lambda name: (places(schema, name), name))
    names = [name for name in names if places(schema, name)]
    rows = merged({tuple(spelled(types[name]) if name in types else None for name in names) for types in own})
    entry: Json = {
        "slots": [" ".join(places(schema, name)) for name in names],
        "kernels": [[types and type_sets.setdefault(types, len(type_sets)) for types in row] for row in rows],
    }
    if not onnx.defs.has(schema["name"], schema["since"], schema["domain"]):  # or else `onnx` has this
        entry |= {"attributes": " ".join(schema["attributes"]), "most": schema["most"]}
    return entry


def serves(versions: tuple[int, int], since: int) -> bool:
    """The runtime's rule. An open-ended kernel is not trusted with a later version of its operator."""
    first, last = versions
    return first == since or first < since <= last < OPEN_ENDED


def places(schema: Json, constraint: str) -> list[str]:
    """A kernel names a type variable, or a parameter."""
    sides = ("i", schema["inputs"]), ("o", schema["outputs"])
    return [f"{side}{i}" for side, formals in sides for i, formal in enumerate(formals) if constraint in formal]


def spelled(types: Iterable[str]) -> frozenset[str]:
    """`seq(tensor(float))` becomes `seq(float)`."""
    return frozenset(each.replace("tensor(", "", 1)[:-1] if "_tensor" not in each else each for each in types)


def merged(kernels: set[Kernel]) -> list[Kernel]:
    """The same choice in fewer rows: two kernels that differ in one slot become one."""
    rows = sorted(kernels, key=lambda row: [sorted(types or ()) for types in row])
    for a, b in combinations(rows, 2):
        if sum(x != y for x, y in zip(a, b, strict=True)) == 1:
            return merged(kernels - {a, b} | {tuple(x and y and x | y for x, y in zip(a, b, strict=True))})
    return rows


def operators(found: Json, type_sets: dict[frozenset[str], int]) -> dict[tuple[str, int], Json]:
    kernels = defaultdict(list)
    for kernel in found["kernels"]:
        kernels[kernel["domain"], kernel["name"]].append(kernel)
    schemas = sorted(found["schemas"], key=lambda each: (each["domain"], each["name"], each["since"]))
    return {
        (f"{each['domain']}.{each['name']}".lstrip("."), each["since"]): (
            {"removed": True}
            if each["deprecated"]
            else describe(each, kernels[each["domain"], each["name"]], type_sets)
        )
        for each in schemas
        if each["domain"] != INTERNAL
    }


# The table


def runs_of(by_minor: Mapping[int, Any]) -> list[tuple[int, int, Any]]:
    """Each stretch of versions with one value, as (first, last, value). A false value is left out."""
    stretches = [(list(minors), value) for value, minors in groupby(by_minor, by_minor.__getitem__)]
    return [(minors[0], minors[-1], value) for minors, value in stretches if value]


def table_of(surveys: Mapping[int, Json], departing: Mapping[str, str]) -> Json:
    type_sets: dict[frozenset[str], int] = {}
    by_minor = {minor: operators(found, type_sets) for minor, found in surveys.items()}
    rows = defaultdict(list)
    for name, since in sorted({key for each in by_minor.values() for key in each}):
        for first, last, entry in runs_of({minor: each.get((name, since)) for minor, each in by_minor.items()}):
            rows[name].append({"in": [first, last], "since": since, **entry})
    departures = {}
    for name, outcome in departing.items():
        departs = {minor: found["outcomes"][name] == outcome for minor, found in surveys.items()}
        departures[name] = [(first, last) for first, last, _ in runs_of(departs)]
    return {
        "limits": {str(minor): limits(found["outcomes"]) for minor, found in surveys.items()},
        "departures": departures,
        "types": {str(index): " ".join(sorted(types)) for types, index in type_sets.items()},
        "operators": rows,
    }


def to_text(table: Json) -> str:
    """JSON with an entry to a line, so that a new runtime makes a readable diff."""

    def section(entries: Json) -> str:
        return ",\n".join(f' "{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in entries.items())

    return "{\n" + ",\n".join(f'"{name}":{{\n{section(entries)}\n}}' for name, entries in table.items()) + "\n}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runtimes", type=Path, required=True, help="where the runtimes are, or will be, installed")
    parser.add_argument("--newest", required=True, metavar="1.N")
    options = parser.parse_args()
    probes = read_probes()
    departing = {name: probe.outcome for name, probe in probes.items()}
    models = limit_probes() | {name: probe.model for name, probe in probes.items()}
    minors = range(OLDEST, int(options.newest.split(".")[1]) + 1)
    surveys = {minor: survey(options.runtimes, minor, models) for minor in minors}
    TABLE.write_text(to_text(table_of(surveys, departing)))
    for name in departing:
        seen = runs_of({minor: found["outcomes"][name] for minor, found in surveys.items()})
        print(f"{name}: {'; '.join(f'1.{first} to 1.{last} {outcome}' for first, last, outcome in seen)}")


if __name__ == "__main__":
    main()
