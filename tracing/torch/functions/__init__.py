"""The entries of the table, by family."""

from . import (  # noqa: F401 - each fills the table
    activations,
    arithmetic,
    attention,
    conversions,
    convolutions,
    creation,
    dense,
    draws,
    joining,
    normalizations,
    parts,
    pooling,
    products,
    questions,
    reductions,
    reshaping,
    sorting,
    subscripts,
    unary,
    views,
)
