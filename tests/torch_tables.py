"""Tables of PyTorch calls, written as text so that a failing test shows its call."""

import itertools

import numpy as np
import pytest
from torch_calls import Calling, _compare, abstract, agree, example, really, torch

import primcheck as pc

DTYPES = ("bool", "uint8", "int32", "int64", "float16", "bfloat16", "float32", "float64", "complex64")


def function_of(call, count):
    return eval(f"lambda {', '.join('xyzw'[:count])}: ({call})", {"torch": torch, "np": np, "inf": float("inf")})


def calls(table):
    """Each line has the inputs, a colon, and calls of them with semicolons between. They are named x, y, z and w."""
    lines = (line.split(":", 1) for line in table.strip().splitlines())
    cases = [(call.strip(), specs.split()) for specs, listed in lines for call in listed.split(";")]
    return pytest.mark.parametrize(
        ("call", "specs"), cases, ids=[f"{call} of {' '.join(specs)}" for call, specs in cases]
    )


def agree_on_sizes(call, specs, values=True):
    agree(function_of(call, len(specs)), *specs, sizes=(0, 1, 2, 3), most=7, values=values)


def agree_on_layout(call, specs):
    """Whatever is said of the order of the result's axes is true. Gives whether something was."""
    function = function_of(call, len(specs))

    def asking(*tensors):
        result = function(*tensors)
        orders = itertools.permutations(range(result.ndim))
        return torch.tensor([result.permute(order).is_contiguous() for order in orders])

    tensors = [example(abstract(spec), {}) for spec in specs]
    if pc.check(Calling(asking), *tensors).verdict == "undecided":
        return False
    (said,) = pc.run(pc.trace(Calling(asking), *tensors), [x.numpy() for x in tensors]).values()
    assert said.tolist() == really(asking, tensors)[0].tolist()
    return True


def agree_on_dtypes(call, specs, undecided=()):
    """An input that begins with `?` or `!` is tried in each dtype; those with the same mark have the same one.

    A report may be undecided for complex numbers, bools, and the dtypes in `undecided`.
    """
    function, faults = function_of(call, len(specs)), []
    marks = sorted({spec[0] for spec in specs} & {"?", "!"})
    for chosen in itertools.product(DTYPES, repeat=len(marks)):
        named = dict(zip(marks, chosen, strict=True))
        tensors = [example(abstract(named.get(spec[0], spec[0]) + spec[1:]), {}) for spec in specs]
        tensors = [x if x.is_floating_point() else torch.ones_like(x) for x in tensors]
        real, report = really(function, tensors), pc.check(Calling(function), *tensors)
        if report.verdict == "undecided":
            if not {"complex64", "bool"} & set(chosen) and chosen[0] not in undecided:
                faults.append(f"{chosen}: undecided")
            continue
        try:
            assert not isinstance(real, Exception) or report.verdict == "invalid", f"missed {real!r}"
            _compare(report, report.verdict != "invalid", real, {}, tensors)
        except AssertionError as error:
            faults.append(f"{chosen}: {' '.join(str(error).split())[:170]}")
    assert not faults, "\n".join(faults)
