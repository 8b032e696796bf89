"""Dtypes, symbolic dims and conditions, shapes, and abstract values."""

from . import dtypes
from .dims import (
    Dim,
    Expr,
    Symbol,
    SymbolKind,
    fresh_dim,
    is_nameable,
    product,
    symbol,
    symbols_of,
    total,
    weight_of,
)
from .division import ceildiv, exact_quotient
from .dtypes import DType, as_dtype, unknown_dtype
from .elements import Element, Ratio, Span
from .evaluation import Rewriter, evaluate
from .mapping import dims_in, map_dims
from .parsing import parse_condition, parse_dim
from .piecewise import maximum, minimum, select
from .predicates import Cond, Predicate, all_of, any_of, eq, implies, ne, negate
from .shape import ANY_RANK, MAX_RANK, RankLimitError, Shape, UnknownRankError, dim_text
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
    abstract_of,
)

__all__ = [
    "ANY_RANK", "MAX_RANK", "UNKNOWN", "Abstract", "AbstractMap", "AbstractNone", "AbstractOptional",
    "AbstractScalar", "AbstractSequence", "AbstractTensor", "AbstractTuple", "Cond", "DType", "Dim", "Element",
    "Expr", "Predicate", "RankLimitError", "Ratio", "Rewriter", "Shape", "Span", "Symbol", "SymbolKind",
    "UnknownRankError", "abstract_of", "all_of", "any_of", "as_dtype", "ceildiv", "dim_text", "dims_in", "dtypes",
    "eq", "evaluate", "exact_quotient", "fresh_dim", "implies", "is_nameable", "map_dims", "maximum", "minimum",
    "ne", "negate", "parse_condition", "parse_dim", "product", "select", "symbol", "symbols_of", "total",
    "unknown_dtype", "weight_of",
]  # fmt: skip
