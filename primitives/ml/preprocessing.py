"""The preprocessing steps of classical machine learning. They have rules, and no kernels."""

from __future__ import annotations

import attrs

from ...abstract import AbstractMap, AbstractTensor, Dim, DType, Shape, dtypes, eq
from ...checks import At, CheckAndConvert, at_least
from ..core.primitive import Primitive
from ..core.signature import Operand, Variadic
from ..propagation.elementwise import cast_value
from ..propagation.float_ranges import require_floats
from ..propagation.ranges import require_between, require_span, span_of


def samples_and_features(check: CheckAndConvert, x: AbstractTensor) -> tuple[Dim, Dim]:
    """The sizes of a table with a sample in each row. A vector is one sample."""
    shape = check.rank(x, 1, 2)
    return shape[0] if x.ndim == 2 else 1, shape[-1]


def require_features(check: CheckAndConvert, x: AbstractTensor, axis: int, count: int) -> None:
    size = x.shape[axis]
    check.require(eq(size, count), "dim-mismatch", "{} features", count, got=size, at=[At(x, axis)])


@attrs.frozen
class Recode(Primitive):
    """Replace each element, as by a table. The result keeps the dtype of `x` unless `target` is given."""

    source: DType | None = None  # the dtype of the table's keys
    target: DType | None = None

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        if self.source is not None:
            check.dtype(x, (self.source,))
        return self.target or x.dtype

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return x.shape


class Binarize(Recode):
    """1 above a threshold, else 0. NaN is on neither side."""

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        if x.dtype.is_float:
            require_floats(check, x, lambda top, bottom: True, "numbers other than NaN")
        return x.shape


@attrs.frozen
class SwapNamesAndIds(Recode):
    """Map strings to integers, or integers to strings."""

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return {dtypes.string: dtypes.int64, dtypes.int64: dtypes.string}.get(x.dtype, dtypes.unknown_dtype)


@attrs.frozen
class ScaleFeatures(Primitive):
    """Shift and scale each of `count` features; a count of 1 serves any number of them."""

    count: int = attrs.field(validator=at_least(1))

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return dtypes.float32

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        shape = check.min_rank(x, 1)
        if self.count > 1:
            require_features(check, x, min(x.ndim - 1, 1), self.count)
        return shape


@attrs.frozen
class Impute(Primitive):
    """Fill in missing values, from one value or one for each of `count` features."""

    count: int = attrs.field(validator=at_least(1))
    is_float: bool = True

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return check.dtype(x, dtypes.FLOATS if self.is_float else dtypes.INDICES)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        shape = check.min_rank(x, 1)
        axis = min(x.ndim - 1, 1)
        if self.count > 1 and check.decide(eq(shape[axis], self.count)) is False:
            message = f"{check.subject} has {self.count} values for {shape[axis]} features, so only the first is used"
            check.report("nonstandard", message, [At(x, axis)])
        return shape


class NormalizeRows(Primitive):
    """Divide each sample by its norm."""

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return dtypes.float32

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return check.rank(x, 1, 2)


@attrs.frozen
class EncodeOneHot(Primitive):
    """Replace each element by a row that marks which of `count` categories it is."""

    count: int = attrs.field(validator=at_least(1))
    of_strings: bool = False
    only: frozenset[int | str] | None = attrs.field(default=None, repr=False)  # the categories, if others are refused

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        check.dtype(x, (dtypes.string,) if self.of_strings else dtypes.REALS)
        return dtypes.float32

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        if self.only is not None:
            self._check_categories(check, x, self.only)
        return Shape((*x.shape, self.count))

    def _check_categories(self, check: CheckAndConvert, x: AbstractTensor, categories: frozenset[int | str]) -> None:
        needs = "elements that are among its categories"
        codes = [each for each in categories if isinstance(each, int)]
        given = cast_value(check, AbstractTensor(x.shape, dtypes.int64), x, fold=True)
        if (known := given.value) is not None:
            strange = next((code for code in known.ravel().tolist() if code not in categories), None)
            check.require(strange is None, "invalid-value", needs, got=strange, at=[At(x)])
        elif codes and max(codes) - min(codes) < len(codes):  # they have no gaps
            require_span(check, x, span_of(given), (min(codes), max(codes)), (needs,), [At(x)], "invalid-value")
        else:
            check.skip(needs, on=[x])


class SelectFeatures(Primitive):
    """Pick positions on the last axis. A vector counts as one row, and the indices as flat."""

    signature = (Operand("x"), Operand("indices", bounded=True))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor) -> Shape:
        *rows, features = check.min_rank(x, 1)
        count = check.at_least("the number of indices", indices.shape.size, 1, at=[At(indices)])
        require_between(check, indices, 0, features - 1, at=At(x, x.ndim - 1))
        return Shape((*(rows or [1]), count))


@attrs.frozen
class JoinFeatures(Primitive):
    """Put tables side by side, each cut or padded with zeros to its width."""

    widths: tuple[int, ...] = attrs.field(validator=at_least(0))

    signature = (Variadic("tables", at_least=1),)

    def infer_type(self, check: CheckAndConvert, *tables: AbstractTensor) -> DType:
        return dtypes.float32

    def infer_shape(self, check: CheckAndConvert, *tables: AbstractTensor) -> Shape:
        check.attribute(
            len(self.widths) == len(tables), "a width for each of {} inputs", len(tables), got=[*self.widths]
        )
        rows, *others = (check.min_rank(x, 1)[0] if x.ndim != 1 else 1 for x in tables)
        for x, other in zip(tables[1:], others, strict=True):
            rows = check.equal(rows, other, "numbers of samples", at=[At(tables[0], 0), At(x, 0)])
        return Shape((rows, sum(self.widths)))


@attrs.frozen
class MapToRow(Primitive):
    """The values of a map as one row: `width` of them, or else as many as it holds."""

    key: DType
    width: int | None = attrs.field(default=None, validator=at_least(0))
    dtype: DType | None = None  # by default, that of the values

    signature = (Operand("x", kind=AbstractMap),)

    def infer_type(self, check: CheckAndConvert, x: AbstractMap) -> DType:
        check.require(x.count is None, "argument-kind", "one map", got=x)
        check.require(x.key is self.key, "dtype-mismatch", "a map with {} keys", self.key, got=x)
        return self.dtype or x.value

    def infer_shape(self, check: CheckAndConvert, x: AbstractMap) -> Shape:
        if self.dtype is not None and self.width is not None:  # the keys are then positions in the row
            check.skip("keys of 0 or more", on=[x])
        if x.value is dtypes.string and self.dtype not in (None, dtypes.string):
            check.skip("strings that read as {}", self.dtype, on=[x])
        return Shape((1, check.data_size() if self.width is None else self.width))


@attrs.frozen
class RowsToMaps(Primitive):
    """Turn each row into a map from `count` labels to its values."""

    key: DType
    count: int

    signature = (Operand("x"),)

    def infer_result(self, check: CheckAndConvert, x: AbstractTensor) -> AbstractMap:
        if x.rank not in (1, 2):
            check.require(x.rank is None, "rank-mismatch", "rank 1 or 2", got=x.rank, at=[At(x, None, "rank")])
            check.cannot_check("the rank of its input is unknown or wrong")
            return AbstractMap(self.key, x.dtype, check.unknown_size())
        require_features(check, x, x.ndim - 1, self.count)
        return AbstractMap(self.key, x.dtype, samples_and_features(check, x)[0])
