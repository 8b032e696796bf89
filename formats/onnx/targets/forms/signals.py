"""Fourier transforms."""

from __future__ import annotations

from .....abstract import Cond, Expr, any_of, eq
from .....checks import CheckAndConvert
from ..departures import gap, leniency, refusal
from ..kernels import Use


@refusal("inverse-of-one-side", "DFT", "rebuild the whole spectrum, and leave `onesided` at 0")
def whole_spectrum_to_invert(check: CheckAndConvert, use: Use) -> None:
    check.require(not inverts_one_side(use), "target-load", "`inverse` and `onesided` not to be both set")


@gap("inverse-to-one-side", "DFT", "`inverse` and `onesided` not both set")
def inverts_one_side(use: Use) -> Cond:
    return use.node.is_nonzero("inverse") and use.node.is_nonzero("onesided")


@leniency("several-axes", "DFT", "rank-mismatch")
def has_several_axes(use: Use) -> Cond:
    return use.tensor(2).shape.size > 1


@leniency("length-of-minus-one", "MelWeightMatrix", "invalid-value")
def has_a_length_of_minus_one(use: Use) -> Cond:
    return any_of(*(eq(length, -1) for length in use.tensor(1).elements or () if isinstance(length, int | Expr)))
