"""The layers of a transformer."""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import partial

from .. import ops
from ..abstract import DType, dtypes
from ..eager import Tensor
from .arguments import choice, count
from .attention import MultiheadAttention
from .cell import Cell
from .containers import CellList
from .dropout import Dropout
from .linear import Dense
from .normalization import LayerNorm

__all__ = [
    "Transformer", "TransformerDecoder", "TransformerDecoderLayer", "TransformerEncoder", "TransformerEncoderLayer",
]  # fmt: skip

Function = Callable[[Tensor], Tensor]
_ACTIVATIONS: dict[str, Function] = {"relu": ops.relu, "gelu": partial(ops.gelu, approximate="none")}


class _Layer(Cell):
    """Attention and a feed-forward network, each with a residual connection and a normalization."""

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | Function = "relu",
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        attention = partial(MultiheadAttention, d_model, nhead, dropout, batch_first=batch_first, dtype=dtype)
        norm = partial(LayerNorm, (d_model,), epsilon=layer_norm_eps, dtype=dtype)
        self.self_attn = attention()
        self.dense1 = Dense(d_model, dim_feedforward, dtype=dtype)
        self.dropout = Dropout(p=dropout)
        self.dense2 = Dense(dim_feedforward, d_model, dtype=dtype)
        self.norm1, self.norm2 = norm(), norm()
        self.dropout1, self.dropout2 = Dropout(p=dropout), Dropout(p=dropout)
        if isinstance(self, TransformerDecoderLayer):
            self.multihead_attn, self.norm3, self.dropout3 = attention(), norm(), Dropout(p=dropout)
        if isinstance(activation, str):
            activation = _ACTIVATIONS[choice(self, "activation", activation, *_ACTIVATIONS)]
        self.activation, self.norm_first, self.batch_first = activation, norm_first, batch_first

    def _residual(self, x: Tensor, block: Function, norm: Function, dropout: Function) -> Tensor:
        return x + dropout(block(norm(x))) if self.norm_first else norm(x + dropout(block(x)))

    def _attend_to_self(self, x: Tensor, mask: Tensor | None, padding: Tensor | None) -> Tensor:
        return self._residual(x, lambda x: self.self_attn(x, x, x, padding, False, mask)[0], self.norm1, self.dropout1)

    def _feed_forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.dense2(self.dropout(self.activation(self.dense1(x))))
        return result


class TransformerEncoderLayer(_Layer):
    """Self-attention, and then a feed-forward network."""

    def construct(
        self, src: Tensor, src_mask: Tensor | None = None, src_key_padding_mask: Tensor | None = None
    ) -> Tensor:
        x = self._attend_to_self(src, src_mask, src_key_padding_mask)
        return self._residual(x, self._feed_forward, self.norm2, self.dropout2)


class TransformerDecoderLayer(_Layer):
    """Self-attention, attention to `memory`, and then a feed-forward network."""

    multihead_attn: MultiheadAttention
    norm3: LayerNorm
    dropout3: Dropout

    def construct(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
    ) -> Tensor:
        def attend(x: Tensor) -> Tensor:
            result: Tensor = self.multihead_attn(x, memory, memory, memory_key_padding_mask, False, memory_mask)[0]
            return result

        x = self._attend_to_self(tgt, tgt_mask, tgt_key_padding_mask)
        x = self._residual(x, attend, self.norm2, self.dropout2)
        return self._residual(x, self._feed_forward, self.norm3, self.dropout3)


class _Stack(Cell):
    def __init__(self, layer: Cell, num_layers: int, norm: Function | None) -> None:
        super().__init__()
        self.num_layers = count(self, "num_layers", num_layers, least=0)
        self.layers = CellList([copy.deepcopy(layer) for _ in range(num_layers)])
        self.norm = norm

    def _through_layers(self, x: Tensor, *others: Tensor | None) -> Tensor:
        for layer in self.layers:
            x = layer(x, *others)
        return x if self.norm is None else self.norm(x)


class TransformerEncoder(_Stack):
    """Copies of an encoder layer, one after another."""

    def __init__(self, encoder_layer: Cell, num_layers: int, norm: Function | None = None) -> None:
        super().__init__(encoder_layer, num_layers, norm)

    def construct(
        self, src: Tensor, src_mask: Tensor | None = None, src_key_padding_mask: Tensor | None = None
    ) -> Tensor:
        return self._through_layers(src, src_mask, src_key_padding_mask)


class TransformerDecoder(_Stack):
    """Copies of a decoder layer, one after another."""

    def __init__(self, decoder_layer: Cell, num_layers: int, norm: Function | None = None) -> None:
        super().__init__(decoder_layer, num_layers, norm)

    def construct(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
    ) -> Tensor:
        return self._through_layers(tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask)


class Transformer(Cell):
    """An encoder of `src`, and a decoder of `tgt` that attends to it."""

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | Function = "relu",
        custom_encoder: Cell | None = None,
        custom_decoder: Cell | None = None,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        options = d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps, batch_first, norm_first, dtype
        norm = partial(LayerNorm, (d_model,), epsilon=layer_norm_eps, dtype=dtype)
        self.encoder = custom_encoder or TransformerEncoder(
            TransformerEncoderLayer(*options), num_encoder_layers, norm()
        )
        self.decoder = custom_decoder or TransformerDecoder(
            TransformerDecoderLayer(*options), num_decoder_layers, norm()
        )
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first

    def construct(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Tensor | None = None,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
    ) -> Tensor:
        memory = self.encoder(src, src_mask, src_key_padding_mask)
        result: Tensor = self.decoder(tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask)
        return result
