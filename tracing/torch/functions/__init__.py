"""The entries of the table, by family."""

from . import (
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
    pooling,
    products,
    questions,
    reductions,
    sorting,
    unary,
)

__all__ = [
    "activations",
    "arithmetic",
    "attention",
    "conversions",
    "convolutions",
    "creation",
    "dense",
    "draws",
    "joining",
    "normalizations",
    "pooling",
    "products",
    "questions",
    "reductions",
    "sorting",
    "unary",
]
