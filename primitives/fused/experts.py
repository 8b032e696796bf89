"""A mixture of experts, with float or quantized weights. It has no kernel."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs

from ...abstract import AbstractTensor, Dim, Shape, all_of, any_of, ceildiv, eq
from ...checks import At, CheckAndConvert, at_least, is_int
from ..core.operands import Given, optional, required, shape_if_given
from ..core.primitive import Primitive


class _Layer(NamedTuple):
    weights: AbstractTensor
    bias: Given
    scales: Given
    zero_points: Given
    bits: int

    def sides(self, check: CheckAndConvert, experts: Dim) -> tuple[Dim, Dim]:
        """The rows and columns of each expert's matrix, once it is unpacked."""
        _, rows, stored = check.shape(self.weights, (experts, None, None))
        return rows, check.divide("the number of bits in a row", 8 * stored, self.bits, at=[At(self.weights, 2)])


@attrs.frozen
class MixtureOfExperts(Primitive):
    """Send each token through the feed-forward layers of its `chosen` best experts.

    Each of the three layers has a bias, and weights that are [experts, outputs, inputs] in all of them or the older
    [experts, inputs, outputs]. Quantized weights pack codes of `bits` bits on their last axis, as do their zero points.
    """

    chosen: int = attrs.field(default=1, validator=[is_int, at_least(1)])
    is_gated: bool = False  # then, without a `gate` layer, the first has twice the outputs, half of them gates
    bits: tuple[int, int, int] | None = attrs.field(default=(8, 8, 8), validator=at_least(1))  # None: not known
    block_size: int = attrs.field(default=0, validator=[is_int, at_least(0)])  # the inputs that share a scale

    signature = (
        *required("x", "routing", "up"),
        *optional("up_bias", "up_scales", "up_zero_points"),
        *required("down"),
        *optional("down_bias", "down_scales", "down_zero_points"),
        *optional("gate", "gate_bias", "gate_scales", "gate_zero_points", "mixing"),
    )

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, routing: AbstractTensor, *rest: Any) -> Shape:
        *parts, mixing = rest
        shape = check.rank(x, 2, 3)
        tokens, experts = check.shape(routing, (shape[:-1].size, None))
        shape_if_given(check, mixing, tokens, experts)
        check.at_least("the number of experts", experts, self.chosen, at=[At(routing, 1)])
        if parts[8] is None:
            check.require(parts[9:11] == [None, None], "arity", "weights for the bias or the scales of its third layer")
        if self.bits is None:
            check.cannot_check("the layout of the packed weights is not known")
            return shape
        groups = zip(parts[0::4], parts[1::4], parts[2::4], parts[3::4], self.bits, strict=True)
        layers = [_Layer(*group) for group in groups if group[0] is not None]
        sizes = self._check_weights(check, layers, experts, shape[-1])
        first_scales = layers[0].scales
        has_blocks = self.block_size > 0 and first_scales is not None and first_scales.ndim == 3
        for layer, (outputs, inputs) in zip(layers, sizes, strict=False):
            shape_if_given(check, layer.bias, experts, outputs)
            if has_blocks:
                blocks = ceildiv(inputs, self.block_size)
                shape_if_given(check, layer.scales, experts, outputs, blocks)
                shape_if_given(check, layer.zero_points, experts, outputs, ceildiv(blocks * layer.bits, 8))
            elif layer.scales is not None:
                check.shape(layer.scales, (experts, outputs, 1) if layer.scales.ndim == 3 else (experts, outputs))
                shape_if_given(check, layer.zero_points, experts, ceildiv(outputs * layer.bits, 8))
        return shape

    def _check_weights(
        self, check: CheckAndConvert, layers: list[_Layer], experts: Dim, hidden: Dim
    ) -> list[tuple[Dim, Dim]]:
        """The outputs and inputs of each layer. The second layer's matrix tells the inner size, and the layout."""
        sides = [layer.sides(check, experts) for layer in layers]
        rows, columns = sides[1]
        needs = "{} to have a side of the hidden size {}", check.name_of(layers[1].weights), hidden
        fits = any_of(eq(rows, hidden), eq(columns, hidden))
        if not check.require(fits, "dim-mismatch", *needs, got=sides[1], at=[At(layers[1].weights)]):
            return []
        inner = rows + columns - hidden
        wide = 2 * inner if self.is_gated and len(layers) == 2 else inner
        sizes = [(wide, hidden), (hidden, inner), (inner, hidden)][: len(layers)]
        layouts = sizes, [(inputs, outputs) for outputs, inputs in sizes]
        fits = any_of(*(all_of(*map(eq, sum(sides, ()), sum(layout, ()))) for layout in layouts))
        at = [At(layer.weights) for layer in layers]
        check.require(fits, "dim-mismatch", "matrices of sizes {}, or all their transposes", sizes, got=sides, at=at)
        return sizes
