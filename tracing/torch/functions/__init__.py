"""The entries of the table, by family."""

from . import (
    activations,
    attention,
    conversions,
    convolutions,
    dense,
    normalizations,
    pooling,
    questions,
)

__all__ = [
    "activations",
    "attention",
    "conversions",
    "convolutions",
    "dense",
    "normalizations",
    "pooling",
    "questions",
]
