"""Holds what primcheck says of a PyTorch function against real calls of it."""

import itertools
import queue
import random
import warnings

import numpy as np
import pytest

import primcheck as pc
from primcheck.abstract import as_dtype, evaluate, parse_dim, symbols_of
from primcheck.graph.pytree import leaves
from primcheck.tracing.torch.memory import outcomes

torch = pytest.importorskip("torch", reason="PyTorch is not installed")

SIZES = (0, 1, 2, 3, 5)


class Calling(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *tensors):
        return self.function(*tensors)


def abstract(spec):
    """`"int64[n,3]"`, or `"[n,3]"` for float32."""
    dtype, _, dims = spec.rstrip("]").partition("[")
    return pc.AbstractTensor([int(d) if d.isdigit() else d for d in dims.split(",") if d], dtype or "float32")


def value_of(dim, sizes):
    """None for a size that the data decides."""
    if dim is None or isinstance(dim, int):
        return dim
    dim = parse_dim(dim) if isinstance(dim, str) else dim
    symbols = symbols_of(dim)
    if any(each.name not in sizes for each in symbols):
        return None
    return evaluate(dim, sizes)


def example(x, sizes):
    """Integers are 0, which is an index of every axis that is not empty. Floats lie between 0 and 1."""
    shape, dtype = [value_of(dim, sizes) for dim in x.shape], getattr(torch, str(x.dtype))
    values = torch.rand(shape, generator=torch.Generator().manual_seed(0)) * 0.8 + 0.1
    return values > 0.5 if dtype is torch.bool else values.to(dtype)


def really(function, tensors):
    """The results, or the exception."""
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        try:
            result = function(*[each.clone() for each in tensors])
        except (RuntimeError, ValueError, IndexError, TypeError, AssertionError, ZeroDivisionError) as error:
            return error
    found = leaves(list(result) if isinstance(result, tuple) else result, "")
    return [torch.as_tensor(leaf) for _, leaf in found if leaf is not None]


def _compare(report, accepts, real, sizes, tensors):
    at = f"at {[tuple(each.shape) for each in tensors]}\n{report}"
    if isinstance(real, Exception):
        is_about_data = report.unchecked or report.element_conditions
        assert not accepts or is_about_data, f"missed {real!r} {at}"
        return
    assert accepts, f"false alarm {at}"
    always = [each for each in report.outputs.values() if isinstance(each, pc.AbstractTensor)]
    assert len(always) <= len(real) <= len(report.outputs), at
    for said, found in zip(always, real, strict=False):
        assert f"torch.{said.dtype}" == str(found.dtype), f"really {found.dtype} {at}"
        if said.rank is not None:
            dims = [value_of(dim, sizes) for dim in said.shape]
            assert len(dims) == found.ndim, f"really {found.shape} {at}"
            assert all(d in (None, n) for d, n in zip(dims, found.shape, strict=True)), f"really {found.shape} {at}"


def agree(function, *specs, sizes=SIZES, most=24, values=True):
    """One report for all sizes, and one for each of some fixed sizes, must be decided and say what PyTorch does.

    The strides of the results must be PyTorch's or unknown, also for operands that are not contiguous.
    With `values`, the traced graph must also compute PyTorch's elements. Gives the report for all sizes.
    """

    subject = Calling(function)
    inputs = list(map(abstract, specs))
    names = sorted({each.name for x in inputs for dim in x.shape for each in symbols_of(dim)})
    grid = list(itertools.product(sizes, repeat=len(names)))
    if len(grid) > most:
        grid = [(size,) * len(names) for size in sizes] + random.Random(0).sample(grid, most - len(sizes))
    report = pc.check(subject, *inputs)
    assert report.verdict != "undecided", str(report)
    working = []
    for binding in (dict(zip(names, each, strict=True)) for each in grid):
        tensors = [example(x, binding) for x in inputs]
        real = really(function, tensors)
        if 0 not in binding.values():  # a report may assume that sizes are at least 1
            _compare(report, report.accepts(**binding), real, binding, tensors)
        try:
            fixed = pc.check(subject, *tensors)
        except (RuntimeError, ValueError, IndexError, TypeError, AssertionError) as error:  # the function's own
            assert type(error) is type(real), f"{error!r} at {binding}, but really {real!r}"
            continue
        assert fixed.verdict != "undecided", f"at {binding}\n{fixed}"
        _compare(fixed, fixed.verdict != "invalid", real, {}, tensors)
        if not isinstance(real, Exception):
            working.append((sum(binding.values()), tensors, real))
    if working:
        _, tensors, real = max(working, key=lambda each: each[0])
        for order in (_as_given, _channels_last, _last_two_swapped):
            if order is _as_given or any(order(x.ndim) != _as_given(x.ndim) for x in tensors):
                compare_strides(_in_order(function, order), tensors)
        if values:
            _compare_values(subject, tensors, real)
    return report


def _as_given(rank):
    return list(range(rank))


def _channels_last(rank):
    return [0, *range(2, rank), 1] if rank > 3 else _as_given(rank)


def _last_two_swapped(rank):
    return [*range(rank - 2), rank - 1, rank - 2] if rank > 1 else _as_given(rank)


def _in_order(function, order):
    """The function, on tensors whose axes lie in another order in memory."""

    def moved(x):
        axes = order(x.ndim)
        return x.permute(axes).contiguous().permute([axes.index(axis) for axis in range(x.ndim)])

    return lambda *tensors: function(*map(moved, tensors))


def traced_strides(function, inputs):
    """The report, and for each run the sizes and the cases of the strides of each result."""
    from primcheck.tracing.torch import proxies, strides

    runs = queue.SimpleQueue()  # a list would be put back as it was

    def recording(*tensors):
        result = function(*tensors)
        found = leaves(list(result) if isinstance(result, tuple) else result, "")
        runs.put([strides.laid(x.tensor) if isinstance(x, proxies.Proxy) else None for _, x in found if x is not None])
        return result

    return pc.check(Calling(recording), *inputs), [runs.get() for _ in range(runs.qsize())]


def assert_strides(laid, real, sizes):
    """Those that are said to be known are PyTorch's, on each axis that is longer than 1."""
    if laid is None or not real.numel() or any(value_of(dim, sizes) is None for dim in laid.dims):
        return
    possible = [case.strides for case in laid.cases if any(evaluate(way, sizes) for way in outcomes(case.when))]
    if None not in possible:
        axes = [axis for axis, size in enumerate(real.shape) if size > 1]
        said = [[value_of(strides[axis], sizes) for axis in axes] for strides in possible]
        message = f"the strides of {tuple(real.shape)} are {real.stride()}, not {possible}"
        assert [real.stride(axis) for axis in axes] in said, message


def compare_strides(function, tensors):
    real = really(function, tensors)
    if not isinstance(real, Exception):
        report, runs = traced_strides(function, tensors)
        assert report.verdict != "invalid", str(report)
        assert runs or report.verdict == "undecided"
        for laid, found in zip(runs[0], real, strict=True) if len(runs) == 1 else ():
            assert_strides(laid, found, {})


def _compare_values(subject, tensors, real):
    def array(x):
        return x.detach().to(torch.complex128 if x.is_complex() else torch.float64).resolve_conj().numpy()

    feeds = [array(each).astype(as_dtype(str(each.dtype)[6:]).numpy) for each in tensors]
    for said, found in zip(pc.run(pc.trace(subject, *tensors), feeds).values(), real, strict=True):
        np.testing.assert_allclose(said.numpy().astype(array(found).dtype), array(found), rtol=2e-2, atol=1e-3)
