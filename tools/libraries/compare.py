"""Checks models of transformers, MONAI and diffusers once, and holds each report against real runs at random sizes.

python tools/libraries/compare.py [--runs N] [NAME...]
"""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any

import torch
from models import CASES, Case

import primcheck as pc
from primcheck.abstract import evaluate, parse_dim


def _value(dim: Any, sizes: Mapping[str, int]) -> int | None:
    try:
        return None if dim is None else evaluate(parse_dim(str(dim)), sizes)
    except (KeyError, ValueError):  # no input size decides it
        return None


def _part(result: Any, name: str) -> Any:
    """The real tensor behind the name of an output."""
    for key in name.removeprefix("output").strip(".").split("."):
        if key:
            result = result[int(key)] if key.isdigit() else getattr(result, key)
    return result


def _judged(report: pc.Report, case: Case, sizes: dict[str, int]) -> tuple[str, str]:
    try:
        with torch.no_grad():
            result = case.build()(**{name: torch.from_numpy(x) for name, x in case.feeds(sizes).items()})
    except (RuntimeError, ValueError, IndexError, AssertionError) as error:
        if not report.accepts(**sizes):
            return "refused", ""
        return "wrong", f"missed at {sizes}: {error}"
    if not report.accepts(**sizes):
        return "wrong", f"false alarm at {sizes}"
    for name, said in report.outputs.items():
        real = _part(result, name)
        dims = [None] * real.ndim if said.rank is None else [_value(dim, sizes) for dim in said.shape]
        fits = len(dims) == real.ndim and all(d in (None, n) for d, n in zip(dims, real.shape, strict=True))
        if not fits or f"torch.{said.dtype}" != str(real.dtype):
            return "wrong", f"{name} is {real.dtype}{list(real.shape)} at {sizes}, not {said}"
        if None in dims:
            return "open", f"{name} is {said}"
    return "ran", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(CASES))
    parser.add_argument("--runs", type=int, default=20)
    options = parser.parse_args()
    tally, runs = Counter[str](), Counter[str]()
    for name in options.names:
        case = CASES[name]
        model, start = case.build(), time.process_time()
        report = pc.check(model, inputs=case.inputs)
        took = time.process_time() - start
        outcomes = [("open", "; ".join(each.message for each in report.diagnostics[-2:]))]
        if report.verdict != "undecided":
            outcomes = [_judged(report, case, sizes) for sizes in case.sizes(options.runs)]
        kind, why = next((each for bad in ("wrong", "open") for each in outcomes if each[0] == bad), ("right", ""))
        tally[kind] += 1
        runs.update(each for each, _ in outcomes)
        print(f"{name:16}{kind:6}{took:5.1f} s  {why or ', '.join(map(str, report.conditions))}"[:240], flush=True)
    print(f"{tally['right']} right, {tally['open']} open, {tally['wrong']} wrong;", end=" ")
    print(f"{runs['ran']} runs worked as predicted, and {runs['refused']} failed as predicted")
    return int(tally["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
