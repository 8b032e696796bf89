"""The long mode: `python tests/fuzz/run.py --graphs 20000`. The exit status is 1 if it finds a fault."""

import argparse
import contextlib
import functools
import gc
import os
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

_BATCH = 500  # seeds that one worker takes at a time
_MAX_BYTES = 3 << 30  # a graph that asks for more gets a MemoryError, and is no evidence


def main():
    parser = argparse.ArgumentParser(description="Hold primcheck to its guarantee on random graphs.")
    parser.add_argument("--graphs", type=int, default=1000, help="how many graphs to try")
    parser.add_argument("--seed", type=int, default=0, help="the first graph's seed; the others follow it")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes to use")
    parser.add_argument("--examples", type=int, default=1, help="how many faults of each kind to shrink and show")
    parser.add_argument("--checks", nargs="+", help="which checks to make; by default, all")
    options = parser.parse_args()

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    from fuzz.campaign import Findings, examples, fuzz
    from fuzz.checks import CHECKS

    checks = options.checks or list(CHECKS)
    if not CHECKS.keys() >= set(checks):
        parser.error(f"the checks are {', '.join(CHECKS)}")
    with contextlib.suppress(ValueError):  # not every system has this limit
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_BYTES, _MAX_BYTES))
    gc.freeze()  # spares the collector the modules
    gc.set_threshold(20_000)
    seeds = range(options.seed, options.seed + options.graphs)
    batches = [seeds[start : start + _BATCH] for start in range(0, len(seeds), _BATCH)]
    findings = Findings()
    with ProcessPoolExecutor(options.jobs) as pool:
        for found in pool.map(functools.partial(fuzz, checks=checks), batches):
            findings.add(found)
            print(f"{findings.tally['graphs']:,} graphs, {len(findings.seeds)} kinds of fault", file=sys.stderr)
    for text in examples(findings, options.examples):
        print(text, end="\n\n", flush=True)
    for what in ("graphs", "nodes", "functions"):
        print(f"{findings.tally[what]:>10,}  {what}")
    print(f"{len(findings.operators):>10,}  operators")
    for check in checks:
        print(check)
        for what, count in sorted(findings.tally.items()):
            if what.startswith(f"{check}: "):
                print(f"{count:>10,}  {what.partition(': ')[2]}")
        print(f"{sum(len(seeds) for (by, _), seeds in findings.seeds.items() if by == check):>10,}  faults")
    print("in all")
    print(f"{sum(map(len, findings.seeds.values())):>10,}  faults")
    return 1 if findings.seeds else 0


if __name__ == "__main__":
    sys.exit(main())
