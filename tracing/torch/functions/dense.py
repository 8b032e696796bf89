"""Linear layers and embeddings."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from .... import ops
from ....abstract import AbstractTensor, DType, dtypes
from ....checks import AbortRule, At, CheckAndConvert, make_error
from ....ops.narrowing import no_rule
from ....primitives.array.indexing import Gather
from ....primitives.array.scattering import OneHot
from ....primitives.core.primitive import Composite
from ....primitives.core.signature import Operand
from ....primitives.math.elementwise import Mul
from ....primitives.propagation.ranges import require_between
from ...tensor import TracedTensor
from ..demands import demands, is_empty
from ..promotion import accepted, number_of, real_only
from ..requiring import require
from ..strides import Layout
from ..table import stands_for

_contiguous = partial(stands_for, layout=Layout.CONTIGUOUS)


class _Linear(ops.Dense):
    name = "linear"
    signature = (Operand("input", dtypes.NUMBERS), Operand("weight"), Operand("bias", optional=True))

    def require(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> None:
        assert operands[1] is not None
        check.rank(operands[1], 1, 2)


class _Rows(Gather):
    """A negative index does not count from the end."""

    name = "embedding"
    signature = (Operand("weight", moved=True), Operand("indices", dtypes.INDICES, bounded=True))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, given: AbstractTensor | None) -> Any:
        assert given is not None
        rows, width = check.rank(x, 2)
        require_between(check, given, 0, rows - 1, at=At(x, 0))
        return given.shape + (width,)  # noqa: RUF005 - a Shape


_LINEAR, _ROWS = _Linear(), _Rows()


@_contiguous("nn.linear")
def linear(input: TracedTensor, weight: TracedTensor, bias: TracedTensor | None = None) -> Any:
    if bias is not None and (bias.ndim > 1 or weight.ndim == 1):
        raise no_rule("`linear` with a bias that is not a vector, or with a bias and a weight that is one")
    return _LINEAR(input, weight, bias)


@demands
def _pair(
    check: CheckAndConvert,
    input1: AbstractTensor,
    input2: AbstractTensor,
    weight: AbstractTensor,
    bias: AbstractTensor | None,
) -> None:
    outputs, left, right = check.rank(weight, 3)
    check.same_dtype((input1, input2, weight, bias))
    leading = check.min_rank(input1, 1)[:-1]
    check.shape(input1, (*leading, left))
    check.shape(input2, (*leading, right))
    if bias is not None:
        check.shape(bias, (outputs,))
    if check.failed:
        raise AbortRule


@_contiguous("torch.bilinear")
def bilinear(input1: TracedTensor, input2: TracedTensor, weight: TracedTensor, bias: TracedTensor | None = None) -> Any:
    x = _pair("bilinear", input1, input2, weight, bias)
    rows: Any = x.reshape((*x.shape[:-1], 1, 1, x.shape[-1]))
    result = ((rows @ weight).squeeze(-2) @ input2.expand_dims(-1)).squeeze(-1)
    return result if bias is None else result + bias


@_contiguous("torch.embedding")
def embedding(weight: TracedTensor, indices: TracedTensor, *for_gradients: object, **others: object) -> Any:
    return _ROWS(weight, indices)


def _renormed(rows: Any, max_norm: float | None, norm_type: float) -> Any:
    if max_norm is None:
        return rows
    rows = accepted("embedding", real_only("embedding", rows), dtypes.FLOATS)
    norms = ops.vector_norm(rows, norm_type, -1, True)
    return ops.where(norms > max_norm, rows * (max_norm / (norms + 1e-7)), rows)


def _require_row(subject: str, weight: TracedTensor, padding_idx: int | None) -> None:
    if padding_idx is not None and padding_idx != 0:
        formula = "index >= -rows and index < rows"
        needs = "`padding_idx` to be one of {0} rows"
        require(subject, weight, formula, needs, "index-out-of-range", rows=weight.shape[0], index=padding_idx)


@_contiguous("F.embedding")
def look_up(
    input: TracedTensor,
    weight: TracedTensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Any:
    """`max_norm` shortens the rows that are given. PyTorch also stores them, which changes no later look-up."""
    _require_row("embedding", weight, padding_idx)
    return _renormed(_ROWS(weight, input), max_norm, norm_type)


@demands
def _bags(
    check: CheckAndConvert, input: AbstractTensor, offsets: AbstractTensor | None, weights: AbstractTensor | None
) -> None:
    count = check.rank(input, 2 if offsets is None else 1)[-1]
    if weights is not None:
        check.shape(weights, input.shape.dims)
    if offsets is not None:
        check.dtype(offsets, dtypes.INDICES)
        check.rank(offsets, 1)
        check.skip("offsets that rise from 0 to at most {}", count, on=[offsets])
    if check.failed:
        raise AbortRule


@_contiguous("F.embedding_bag")
def embedding_bag(
    input: TracedTensor,
    weight: TracedTensor,
    offsets: TracedTensor | None = None,
    max_norm: float | None = None,
    norm_type: float = 2,
    scale_grad_by_freq: bool = False,
    mode: str = "mean",
    sparse: bool = False,
    per_sample_weights: TracedTensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Any:
    if mode not in ("sum", "mean", "max") or (mode != "sum" and per_sample_weights is not None):
        message = f"embedding_bag needs the mode 'sum', or without weights 'mean' or 'max', but got {mode!r}"
        raise make_error("invalid-attribute", message)
    if is_empty(input) or not weight.dtype.is_float or (mode == "max" and (sparse or scale_grad_by_freq)):
        raise no_rule("this form of `embedding_bag`")
    ids: Any = _bags("embedding_bag", input, offsets, per_sample_weights)
    rows = look_up(ids, weight, padding_idx, max_norm, norm_type)
    if per_sample_weights is not None:
        rows = Mul()(rows, per_sample_weights.expand_dims(-1))
    is_member = ids != (-1 if padding_idx is None else padding_idx % weight.shape[0])
    if offsets is not None:
        starts: Any = offsets.long()
        edges = starts if include_last_offset else ops.cat([starts, ops.full((1,), ids.size, dtype=dtypes.int64)])
        places = ops.arange(ids.size)
        is_member = is_member & (places >= edges[:-1, None]) & (places < edges[1:, None])
    is_member = is_member.expand_dims(-1)
    if mode == "max":
        return ops.where(is_member.any(1), ops.where(is_member, rows, float("-inf")).max(1), 0.0)
    total = ops.where(is_member, rows, 0.0).sum(1)
    return total if mode == "sum" else total / ops.maximum(is_member.astype(rows.dtype).sum(1), 1)


class _Classes(Composite):
    """A mark at each index, all of which are classes."""

    name = "one_hot"
    signature = (
        Operand("input", {dtypes.int64}, bounded=True),
        Operand("num_classes", dtypes.INDICES, decides_shape=True, needs="at least 1 class"),
    )

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor) -> DType:
        return dtypes.int64

    def require(self, check: CheckAndConvert, x: AbstractTensor, classes: AbstractTensor) -> None:
        if (count := check.integer(classes)) is not None:
            require_between(check, x, 0, count - 1, at=At(classes))

    def body(self, x: Any, classes: Any) -> Any:
        return OneHot()(x, classes, np.array([0, 1]))


@_contiguous("nn.one_hot")
def one_hot(input: TracedTensor, num_classes: int = -1) -> Any:
    classes = number_of(num_classes)
    return _Classes()(input, input.max() + 1 if type(classes) is int and classes == -1 else classes)
