"""Dtypes, symbolic dims and conditions, shapes, and abstract values."""

from . import dtypes
from .dtypes import DType, as_dtype, unknown_dtype
from .elements import Element, Extent, Ratio, Span
from .mapping import dims_in, map_dims
from .shape import ANY_RANK, MAX_RANK, RankLimitError, Shape, UnknownRankError, dim_text
from .symbolic.dims import (
    Dim,
    Expr,
    Symbol,
    SymbolKind,
    complexity_of,
    fresh_dim,
    on_inputs_only,
    product,
    symbol,
    symbols_of,
    total,
)
from .symbolic.division import ceildiv, exact_quotient
from .symbolic.evaluation import Rewriter, evaluate
from .symbolic.parsing import parse_condition, parse_dim
from .symbolic.piecewise import maximum, minimum, select
from .symbolic.predicates import Cond, Predicate, all_of, any_of, eq, implies, ne, negate
from .values import (
    UNKNOWN,
    Abstract,
    AbstractMap,
    AbstractNone,
    AbstractOptional,
    AbstractScalar,
    AbstractSequence,
    AbstractTensor,
    AbstractTuple,
    UsuallyTensor,
    abstract_of,
)

__all__ = [
    "ANY_RANK", "MAX_RANK", "UNKNOWN", "Abstract", "AbstractMap", "AbstractNone", "AbstractOptional", "AbstractScalar",
    "AbstractSequence", "AbstractTensor", "AbstractTuple", "Cond", "DType", "Dim", "Element", "Expr", "Extent",
    "Predicate", "RankLimitError", "Ratio", "Rewriter", "Shape", "Span", "Symbol", "SymbolKind", "UnknownRankError",
    "UsuallyTensor", "abstract_of", "all_of", "any_of", "as_dtype", "ceildiv", "complexity_of", "dim_text", "dims_in",
    "dtypes", "eq", "evaluate", "exact_quotient", "fresh_dim", "implies", "map_dims", "maximum", "minimum", "ne",
    "negate", "on_inputs_only", "parse_condition", "parse_dim", "product", "select", "symbol", "symbols_of", "total",
    "unknown_dtype",
]  # fmt: skip
