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

_BATCH = 200  # seeds that one worker takes at a time
_MAX_BYTES = 3 << 30  # a graph that asks for more gets a MemoryError, and is no evidence


def main():
    parser = argparse.ArgumentParser(description="Hold primcheck to its guarantee on random graphs.")
    parser.add_argument("--graphs", type=int, default=1000, help="how many graphs to try")
    parser.add_argument("--seed", type=int, default=0, help="the first graph's seed; the others follow it")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes to use")
    parser.add_argument("--examples", type=int, default=1, help="how many faults of each kind to shrink and show")
    parser.add_argument("--checks", nargs="+", help="which checks to make; by default, all")
    parser.add_argument("--sweep", nargs="*", metavar="OPERATOR", help="change ONNX's node tests, in place of all that")
    options = parser.parse_args()

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    from fuzz.campaign import Findings, examples, fuzz
    from fuzz.checks import CHECKS
    from fuzz.summary import details, summary

    if options.sweep is not None:
        from fuzz.sweep import sweep

        try:
            return 1 if sweep(options.sweep) else 0
        except ValueError as error:
            parser.error(str(error))
    if options.graphs < 1:
        parser.error("--graphs must be at least 1")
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
            print(f"{findings.tally['graphs']:,} graphs, faults in seeds {findings.faulty}", file=sys.stderr)
    seconds = sum(os.times()[:4])  # of this process and of those that it started
    for text in examples(findings, options.examples):
        print(text, end="\n\n", flush=True)
    print(*details(findings), "", *summary(findings), sep="\n")
    print(f"{'seeds':<16}{seeds[0]} to {seeds[-1]}")
    print(f"{'processor time':<16}{seconds:,.0f} s, or {seconds / len(seeds):.3f} s a graph")
    return 1 if findings.seeds else 0


if __name__ == "__main__":
    sys.exit(main())
