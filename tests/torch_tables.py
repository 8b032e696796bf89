"""Tables of PyTorch calls, written as text so that a failing test shows its call."""

import itertools

import pytest
from torch_calls import Calling, _compare, abstract, agree, example, really, torch

import primcheck as pc

DTYPES = ("bool", "uint8", "int32", "int64", "float16", "bfloat16", "float32", "float64", "complex64")


def function_of(call, count):
    return eval(f"lambda {', '.join('xyzw'[:count])}: ({call})", {"torch": torch, "inf": float("inf")})


def calls(table):
    """Each line has the inputs, a colon, and calls of them with semicolons between. They are named x, y, z and w."""
    lines = (line.split(":", 1) for line in table.strip().splitlines())
    cases = [(call.strip(), specs.split()) for specs, listed in lines for call in listed.split(";")]
    return pytest.mark.parametrize(("call", "specs"), cases, ids=[f"{call} of {' '.join(specs)}" for call, specs in cases])


def agree_on_sizes(call, specs, values=True):
    agree(function_of(call, len(specs)), *specs, sizes=(0, 1, 2, 3), most=7, values=values)


def agree_on_dtypes(call, specs, dtypes=DTYPES):
    """An input that begins with `?` or `!` is tried in each dtype; those with the same mark have the same one.

    Undecided is allowed for complex numbers and bools.
    """
    function, faults = function_of(call, len(specs)), []
    marks = sorted({spec[0] for spec in specs} & {"?", "!"})
    for chosen in itertools.product(dtypes, repeat=len(marks)):
        named = dict(zip(marks, chosen, strict=True))
        tensors = [example(abstract(named.get(spec[0], spec[0]) + spec[1:]), {}) for spec in specs]
        tensors = [x if x.is_floating_point() else torch.ones_like(x) for x in tensors]
        real, report = really(function, tensors), pc.check(Calling(function), *tensors)
        if report.verdict == "undecided":
            if not {"complex64", "bool"} & set(chosen):
                faults.append(f"{chosen}: undecided")
            continue
        try:
            assert not isinstance(real, Exception) or report.verdict == "invalid", f"missed {real!r}"
            _compare(report, report.verdict != "invalid", real, {}, tensors)
        except AssertionError as error:
            faults.append(f"{chosen}: {' '.join(str(error).split())[:170]}")
    assert not faults, "\n".join(faults)
