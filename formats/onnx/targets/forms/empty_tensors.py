"""Tensors with no elements, on which a runtime may skip its checks, or refuse to run."""

from __future__ import annotations

from collections.abc import Sequence

from .....abstract import Abstract, AbstractSequence, AbstractTensor, Cond, Expr, all_of, any_of, dtypes, eq, ne, negate
from .....checks import At, CheckAndConvert
from .....graph import Loop, Scan
from ..departures import gap, leniency, refusal
from ..kernels import Use

_OF_SHAPES = "dim-mismatch rank-mismatch axis-out-of-range index-out-of-range element-count not-divisible invalid-value"
_POOLING = "MaxPool AveragePool LpPool GlobalAveragePool GlobalMaxPool GlobalLpPool"
_SKIPPED_WHEN_EMPTY = "Softmax LogSoftmax Hardmax CenterCropPad Reshape Pad DFT GlobalLpPool Resize CumSum"


def is_empty(value: Abstract | None) -> Cond:
    if isinstance(value, AbstractSequence):
        return any_of(*map(is_empty, value.items or ()), *(eq(dim, 0) for dim in value.common or () if dim is not None))
    return isinstance(value, AbstractTensor) and value.rank is not None and any_of(*(eq(n, 0) for n in value.shape))


@leniency("empty-part", "Concat ConcatFromSequence", "dim-mismatch rank-mismatch")
def has_an_empty_input(use: Use) -> Cond:
    return any_of(*map(is_empty, use.inputs))


@leniency("nothing-to-compute", "Gather GatherND com.microsoft.GatherND", _OF_SHAPES)
def gathers_nothing(use: Use) -> Cond:
    return has_an_empty_input(use)


@leniency("nothing-to-compute", "com.microsoft.RotaryEmbedding", _OF_SHAPES)
@leniency("nothing-to-compute", _SKIPPED_WHEN_EMPTY, _OF_SHAPES)
def works_on_nothing(use: Use) -> Cond:
    return is_empty(use.inputs[0])


@leniency("nothing-to-compute", "MaxPool AveragePool LpPool", "window-too-large")
@leniency("nothing-to-compute", "STFT", "invalid-value window-too-large")
def has_no_batch(use: Use) -> Cond:
    return use.tensor(0).ndim > 0 and eq(use.tensor(0).shape[0], 0)


@leniency("nothing-to-compute", "CenterCropPad", "invalid-value")
def crops_to_nothing(use: Use) -> Cond:
    return any_of(*(size < 0 for size in use.tensor(1).elements or () if isinstance(size, int | Expr)))


def _stacked_as_declared(check: CheckAndConvert, use: Use, results: Sequence[Abstract]) -> Sequence[Abstract]:
    """With no slice to go by, the runtime is sure to know only what the body declares. It takes other sizes for 0."""
    loop, carried = use.operation.action, len(use.inputs) - 2
    assert isinstance(loop, Loop)
    blurred = list(results[:carried])
    for x, name in zip(results[carried:], loop.body.outputs[1 + carried :], strict=False):
        declared = loop.body.declared[name].dims if name in loop.body.declared else None
        if not isinstance(x, AbstractTensor) or (x.rank or 0) < 2:
            blurred.append(x)
        elif declared is None or len(declared) != x.ndim - 1:
            blurred.append(AbstractTensor(None, x.dtype))
        else:
            pairs = zip(x.shape[1:], declared, strict=True)
            sizes = [size if size == stated else check.data_size(at_most=size) for size, stated in pairs]
            blurred.append(AbstractTensor([x.shape[0], *sizes], x.dtype))
    return blurred


@gap("no-turns", "Loop", "at least one turn, from which to take the shape of its slices", _stacked_as_declared)
def stacks_nothing(use: Use) -> Cond:
    stacked = (x for x in use.outputs[len(use.inputs) - 2 :] if isinstance(x, AbstractTensor) and (x.rank or 0) > 1)
    return any_of(*(eq(x.shape[0], 0) for x in stacked))


@refusal("nothing-divided-by-zero", "Div Mod")
def no_zero_divisor(check: CheckAndConvert, use: Use) -> None:
    divisor = use.tensor(1)
    for index, element in enumerate(divisor.elements or ()) if not divisor.dtype.is_float else ():
        if isinstance(element, int | Expr):
            needs = "a divisor other than 0, even for an empty result"
            check.require(ne(element, 0), "target-run", needs, at=[At(divisor, index, "element")])


@refusal("no-channels", _POOLING)
def some_channels(check: CheckAndConvert, use: Use) -> None:
    x = use.tensor(0)
    check.require(check.unless_empty(x.shape[:1], x.shape[1] >= 1), "target-run", "a channel", at=[At(x, 1)])


@refusal("columns-of-no-channels", "Col2Im")
def some_columns(check: CheckAndConvert, use: Use) -> None:
    x = use.tensor(0)
    check.require(x.shape[1] >= 1, "target-run", "a channel", at=[At(x, 1)])


@refusal("columns-of-no-image", "Col2Im")
def some_image(check: CheckAndConvert, use: Use) -> None:
    image = use.tensor(1)
    for index, size in enumerate(check.integers(image)):
        if size is not None:  # where the data decides it, the node is unchecked already
            check.require(size >= 1, "target-run", "an image that is not empty", at=[At(image, index, "element")])


@refusal("ngrams-of-no-rows", "TfIdfVectorizer")
def some_rows(check: CheckAndConvert, use: Use) -> None:
    if (x := use.tensor(0)).ndim >= 2:
        check.require(x.shape[0] >= 1, "target-run", "at least one row", at=[At(x, 0)])


@refusal("features-of-no-rows", "ai.onnx.ml.FeatureVectorizer")
def some_rows_to_join(check: CheckAndConvert, use: Use) -> None:
    if any(use.node["inputdimensions"][:-1]):
        some_rows(check, use)


@refusal("extreme-of-no-bools", "ReduceMax ReduceMin", "cast the input to uint8")
def some_bools(check: CheckAndConvert, use: Use) -> None:
    if use.tensor(0).dtype is dtypes.bool_:
        something_to_read(check, use)


@refusal("fails-on-nothing", "DFT")
def something_to_read(check: CheckAndConvert, use: Use) -> None:
    x = use.tensor(0)
    has_elements = all_of(*(size >= 1 for size in x.shape))
    if not check.prove_or_assume(has_elements):
        needs = "an input that is not empty, unless its result is"
        check.require(negate(all_of(is_empty(x), negate(is_empty(use.result)))), "target-run", needs, at=[At(x)])


@refusal("scan-of-nothing", "Scan")
def some_steps(check: CheckAndConvert, use: Use) -> None:
    scan = use.operation.action
    if isinstance(scan, Scan):
        x = use.tensor(len(use.inputs) - len(scan.input_axes))
        axis = scan.input_axes[0] % x.ndim
        check.require(x.shape[axis] >= 1, "target-run", "at least one step", at=[At(x, axis)])
