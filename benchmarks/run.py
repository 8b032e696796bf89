"""Measures primcheck beside its peers, and prints the table of docs/performance.md. Linux only.

pip install -e ".[bench]" && python benchmarks/run.py [NAME ...]
"""

from __future__ import annotations

import importlib
import os
import subprocess
import sys

BENCHMARKS = {
    "large_graphs": "checking",
    "all_graphs": "checking",
    "whole_checks": "checking",
    "awkward_graphs": "checking",
    "scaling": "checking",
    "many_conditions": "checking",
    "heavy_file": "checking",
    "start_up": "checking",
    "symbolic_transformer": "tracing",
    "torch_modules": "modules",
    "large_llama": "modules",
    "small_calls": "eager",
    "large_calls": "eager",
    "resnet": "running",
    "minilm": "running",
}


def measure(name: str) -> None:
    try:
        for row in getattr(importlib.import_module(BENCHMARKS[name]), name)():
            print(f"| {' | '.join(row)} |", flush=True)
    except (ImportError, OSError) as error:
        print(f"| {name} | skipped: {error} | | |", flush=True)


def main(names: list[str]) -> None:
    if unknown := set(names) - set(BENCHMARKS):
        raise SystemExit(f"no benchmark is called {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
    print("| work | primcheck | peer | ratio |\n| --- | --- | --- | --- |", flush=True)
    # One thread, OpenBLAS's own choice of kernels, and the bytecode cache that an installed package has.
    pinned = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")
    environment = {key: value for key, value in os.environ.items() if key not in pinned} | {"OPENBLAS_NUM_THREADS": "1"}
    for name in names or BENCHMARKS:  # each in a process of its own, so that no peer's threads or heap affect another
        subprocess.run([sys.executable, __file__, "--only", name], env=environment, check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--only"]:
        measure(sys.argv[2])
    else:
        main(sys.argv[1:])
