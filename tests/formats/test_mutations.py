"""Damaged models end in a report or a LoadError.

PRIMCHECK_MUTATIONS=10000 makes a long run, and PRIMCHECK_MUTATION_SEED another one.
"""

import gzip
import os
import random
import signal
from pathlib import Path

import onnx
import pytest

import primcheck as pc
from primcheck.formats.io import wire

COUNT = int(os.environ.get("PRIMCHECK_MUTATIONS", "200"))
SEED = os.environ.get("PRIMCHECK_MUTATION_SEED", "0")
EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.onnx"))
NETWORKS = sorted(Path(__file__).parent.glob("mindir/networks/*.mindir.gz"))


class Hang(BaseException):
    """Not an Exception, so that nothing takes it for the crash of a rule."""


def hang(*unused):
    raise Hang


def numbers_in(data, start, end, depth=0):
    """Where the varints and the small constants are. Damage there parses, and so reaches the rules."""
    try:
        found = list(wire.fields(data, start, end)) if depth < 12 else []
    except wire.WireError:
        return []
    places = []
    for number, kind, _, value, after in found:
        if kind != wire.BYTES or (number == 9 and after - value <= 64):
            places += range(value, after)
        else:
            places += numbers_in(data, value, after, depth + 1)
    return places


def mutated(original, numbers, chance):
    data = bytearray(original)
    for _ in range(chance.choice([1, 1, 2, 5])):
        place, kind = chance.randrange(len(data)), chance.random()
        if kind < 0.55 and numbers and len(data) == len(original):
            data[chance.choice(numbers)] = chance.choice([0, 1, 2, 3, 4, 7, 9, 64, 127, 255, chance.randrange(128)])
        elif kind < 0.75:
            data[place] ^= 1 << chance.randrange(8)
        elif kind < 0.9:
            data[place] = chance.choice(data)
        else:
            source = chance.randrange(len(data))
            data[place : place + chance.choice([0, 1, 16, len(data)])] = data[source : source + chance.randint(1, 16)]
    return data


def originals(kind):
    if kind == "mindir":
        return [gzip.decompress(path.read_bytes()) for path in NETWORKS]
    if kind == "text":
        return [onnx.printer.to_text(onnx.load(path)).encode() for path in EXAMPLES]
    return [path.read_bytes() for path in EXAMPLES]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer to catch hangs")
@pytest.mark.parametrize(("kind", "share"), [("onnx", 1), ("skimmed", 0.1), ("text", 0.1), ("mindir", 0.5)])
def test_a_mutated_model_ends_in_a_report_or_a_load_error(kind, share, tmp_path, monkeypatch):
    if kind == "skimmed":
        monkeypatch.setattr(wire, "LARGE_FILE", 0)
        monkeypatch.setattr(wire, "LARGE_FIELD", 16)
        monkeypatch.setattr("primcheck.formats.onnx.storage.LARGE_FIELD", 16)
    models = [(data, numbers_in(memoryview(data), 0, len(data))) for data in originals(kind)]
    failures, reports, previous = [], 0, signal.signal(signal.SIGVTALRM, hang)
    for turn in range(int(COUNT * share)):
        chance = random.Random(f"{SEED} {kind} {turn}")
        (path := tmp_path / f"{kind}{turn}").write_bytes(mutated(*chance.choice(models), chance))
        signal.setitimer(signal.ITIMER_VIRTUAL, 10)
        try:
            report = pc.check(path)
            str(report)
            problems = [each.message for each in report.diagnostics if each.code == "internal-error"]
            reports += 1
        except pc.LoadError:
            problems = []
        except (Exception, Hang) as error:
            problems = [repr(error)]
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        failures += [f"{path}: {problem}" for problem in problems[:1]]
        if not problems:
            path.unlink()
    signal.signal(signal.SIGVTALRM, previous)
    assert not failures, "\n".join(failures)
    assert reports, "some mutants should get past the parser"
