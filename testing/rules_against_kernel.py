"""Holds a primitive's rules against its kernel."""

from __future__ import annotations

import random
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..abstract import (
    Abstract,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Dim,
    as_dtype,
    evaluate,
    on_inputs_only,
    symbol,
    unknown_dtype,
)
from ..abstract.conformance import Conformance
from ..abstract.symbolic.dims import named_symbol
from ..checks import CheckAndConvert, CheckError, error_from
from ..graph.inference.folding import fold
from ..kernels import run_kernel
from ..kernels.registry import DEFAULT_BACKEND, GENERIC
from ..primitives import Primitive, Result
from ..primitives.core.literals import LITERALS, literal_dtype
from ..primitives.core.primitive import Rules
from ..primitives.core.signature import bind, operand_name, parameter_of

_OTHER_SIZES = (0, 1, 2, 5)
_MAX_LONE_CHANGES = 24  # of one axis at a time, in a call with many

_Axis: TypeAlias = tuple[int, int]  # the position of an operand, and one of its axes


def check_rules(primitive: Primitive, *args: Any, seed: int = 0) -> None:
    """Assert that the rules agree with the kernel on one valid call, and on variations of it.

    The arguments are arrays, numbers or tuples of numbers; a sequence operand is a list of arrays.
    Sizes, ranks and values are hidden from the rules in turn, and each size is also tried at 0, at 1, and equal
    to each of the others.
    """
    operands = _operands(primitive, args)
    check, result = _infer(primitive, [_abstract(each) for each in operands])
    if check.failed:
        raise error_from(check.diagnostics)
    actual = _run(primitive, operands, GENERIC)
    _assert_fits(result, actual, {}, f"{primitive}")
    if not primitive.is_random:
        _assert_close(_run(primitive, operands, DEFAULT_BACKEND), actual, f"{primitive}")
    chance = random.Random(seed)
    for blurred in _blurred(operands, chance):
        check, result = _infer(primitive, blurred)
        assert not check.failed, f"{primitive} on {blurred} is a false alarm: {check.diagnostics[0].message}"
        _assert_fits(result, actual, {}, f"{primitive} on {blurred}")
    sizes = _sizes_of_axes(primitive, operands)
    for size in sorted(set(sizes.values())):
        _check_shared_symbol(primitive, operands, [axis for axis in sizes if sizes[axis] == size], size)
    if sizes:
        _check_own_symbols(primitive, operands, sizes, chance)


def _operands(primitive: Primitive, args: Sequence[Any]) -> list[Any]:
    bound = bind(primitive.name, primitive.signature, args)

    def operand(index: int, arg: Any) -> Any:
        if arg is None or (
            isinstance(arg, list) and parameter_of(primitive.signature, index).kind is not AbstractTensor
        ):
            return arg
        if isinstance(arg, LITERALS):
            return np.array(arg).astype(literal_dtype(primitive.signature, bound, index).numpy)
        return np.asarray(arg)

    return [operand(index, arg) for index, arg in enumerate(bound)]


def _abstract(operand: Any) -> Abstract | None:
    if isinstance(operand, list):
        items = tuple(AbstractTensor.of(item).bare() for item in operand)
        return AbstractSequence(items[0].dtype if items else unknown_dtype, len(items), items)
    return None if operand is None else AbstractTensor.of(operand)


def _infer(primitive: Primitive, operands: Sequence[Abstract | None]) -> tuple[CheckAndConvert, Any]:
    operands = [
        AbstractOptional(x, True) if x and parameter_of(primitive.signature, index).kind is AbstractOptional else x
        for index, x in enumerate(operands)
    ]
    named = [(operand_name(primitive.signature, index), each) for index, each in enumerate(operands)]
    check = CheckAndConvert(subject=primitive.name, operands=named)
    return check, Rules(check, fold).infer(primitive, operands)


def _run(primitive: Primitive, operands: Sequence[Any], backend: str) -> Any:
    before = [x.copy() if isinstance(x, np.ndarray) else None for x in operands]
    with np.errstate(all="ignore"):
        result = run_kernel(primitive, operands, backend)
    for old, new in zip(before, operands, strict=True):
        assert old is None or old.tobytes() == new.tobytes(), f"the kernel of {primitive} changed an operand"
    return result


def _blurred(operands: Sequence[Any], chance: random.Random) -> Iterator[list[Abstract | None]]:
    """The operands with one rank hidden, with all values hidden, and with random dims hidden."""
    exact = [_abstract(each) for each in operands]
    for index, x in enumerate(exact):
        if isinstance(x, AbstractTensor):
            yield [*exact[:index], AbstractTensor(None, x.dtype), *exact[index + 1 :]]

    def blur(x: Abstract | None, share: float) -> Abstract | None:
        if not isinstance(x, AbstractTensor):
            return x
        dims = [None if chance.random() < share else dim for dim in x.shape]
        return AbstractTensor(dims, x.dtype) if None in dims or share in (0, 1) else x

    for share in (0, 0.2, 0.4, 0.6, 1):
        yield [blur(x, share) for x in exact]


def _sizes_of_axes(primitive: Primitive, operands: Sequence[Any]) -> dict[_Axis, int]:
    """Those that can be changed without changing what the other operands must hold."""
    return {
        (index, axis): size
        for index, x in enumerate(operands)
        if isinstance(x, np.ndarray) and not parameter_of(primitive.signature, index).decides_shape
        for axis, size in enumerate(x.shape)
    }


def _check_shared_symbol(primitive: Primitive, operands: Sequence[Any], axes: Sequence[_Axis], size: int) -> None:
    """Call all these axes `n`, and leave the others as they are."""
    points = [{"n": n} for n in dict.fromkeys((size, *_OTHER_SIZES, 2 * size))]
    _check_symbolic(primitive, operands, dict.fromkeys(axes, "n"), points)


def _check_own_symbols(
    primitive: Primitive, operands: Sequence[Any], sizes: Mapping[_Axis, int], chance: random.Random
) -> None:
    """Give each axis a symbol of its own, so that a rule that compares dims with `==` finds them all different.

    The runs then make sizes coincide. Axes of one size often must stay equal, so they change together as well as alone.
    """
    names = {(index, axis): f"x{index}_{axis}" for index, axis in sizes}
    given = {names[axis]: size for axis, size in sizes.items()}
    distinct = sorted(set(given.values()))
    targets = sorted({0, 1, *distinct, distinct[-1] + 1})
    groups = [[name for name in given if given[name] == size] for size in distinct]
    together = [given | dict.fromkeys(group, n) for group in groups for n in targets if n != given[group[0]]]
    alone = [given | {name: n} for group in groups if len(group) > 1 for name in group for n in targets]
    alone = [point for point in alone if point != given]
    sampled = chance.sample(alone, min(len(alone), _MAX_LONE_CHANGES))
    all_equal = [dict.fromkeys(given, n) for n in (1, 2)]
    _check_symbolic(primitive, operands, names, [given, *together, *sampled, *all_equal])


def _check_symbolic(
    primitive: Primitive, operands: Sequence[Any], names: Mapping[_Axis, str], points: Iterable[dict[str, int]]
) -> None:
    """Infer once with these names for axes, and hold the result and the conditions against a run at each point."""
    resized = {index for index, _ in names}

    def shape(index: int, size_of: Callable[[str], Dim]) -> list[Any]:
        old = enumerate(operands[index].shape)
        return [size_of(names[index, axis]) if (index, axis) in names else size for axis, size in old]

    def described(size_of: Callable[[str], Dim]) -> list[Abstract | None]:
        return [
            AbstractTensor(shape(index, size_of), x.dtype) if index in resized else _abstract(x)
            for index, x in enumerate(operands)
        ]

    symbolic = described(symbol)
    check, result = _infer(primitive, symbolic)
    conditions = [each.cond for each in check.requirements]
    call = f"{primitive} on {symbolic}"
    for sizes in points:
        where = f"{call} at {', '.join(f'{name} = {size}' for name, size in sizes.items())}"
        if not all(evaluate(cond, sizes) for cond in check.assumptions if on_inputs_only(cond)):
            continue
        accepted = not check.failed and all(evaluate(cond, sizes) for cond in conditions if on_inputs_only(cond))
        refused = _infer(primitive, described(sizes.__getitem__))[0].failed
        assert accepted or refused, f"{where}: the conditions {conditions} refuse what the concrete rules accept"
        if refused:
            is_open = check.undecided or not all(map(on_inputs_only, conditions))
            assert not accepted or is_open, (
                f"{where}: the conditions {conditions} accept what the concrete rules refuse"
            )
            continue
        arrays = [
            np.resize(x, shape(index, sizes.__getitem__)) if index in resized else x for index, x in enumerate(operands)
        ]
        try:
            actual = _run(primitive, arrays, GENERIC)
        except CheckError:  # resizing has put an index out of range
            continue
        _assert_fits(result, actual, sizes, where)


def _assert_fits(inferred: Result, actual: object, sizes: dict[str, int], where: str) -> None:
    if isinstance(actual, tuple) and not isinstance(inferred, tuple):
        assert getattr(inferred, "rank", 0) is None, f"{where}: one result inferred, {len(actual)} made"
        return
    expected, made = (each if isinstance(each, tuple) else (each,) for each in (inferred, actual))
    assert len(expected) == len(made), f"{where}: {len(expected)} results inferred, {len(made)} made"
    conformance = Conformance({named_symbol(name): size for name, size in sizes.items()}, elements=True)
    for abstract, value in zip(expected, made, strict=True):
        complaint = f"{where}: inferred {_in_full(abstract)}, but the kernel made {_in_full(_abstract(value))}"
        assert conformance.fits(abstract, value), complaint


def _in_full(value: Abstract | None) -> str:
    known = (value.elements or value.spans) if isinstance(value, AbstractTensor) else None
    return f"{value} holding {reprlib.repr(known)}" if known else str(value)


def _assert_close(tuned: Any, plain: Any, where: str) -> None:
    if isinstance(plain, tuple | list):
        for a, b in zip(tuned, plain, strict=True):
            _assert_close(a, b, where)
    elif plain is not None:
        assert (tuned.dtype, tuned.shape) == (plain.dtype, plain.shape), f"{where}: the backends differ"
        if as_dtype(plain.dtype).is_float:
            tolerance = 1e-4 if plain.dtype.itemsize >= 4 else 2e-2
            np.testing.assert_allclose(tuned.astype(float), plain.astype(float), tolerance, tolerance, err_msg=where)
        else:
            np.testing.assert_array_equal(tuned, plain, err_msg=where)
