"""Exports small networks from MindSpore, with what it computes for them.

Usage, in an environment with mindspore==2.10.0: export_networks.py FOLDER [NAME...]

Each network gives NAME.mindir.gz and NAME.npz, whose keys are `RUN_in_INDEX` and `RUN_out_INDEX`.
Set PRIMCHECK_MINDIR_FOLDER to have test_networks.py replay that folder in place of `networks/`.
"""

import gzip
import sys
import tempfile
from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import Tensor, mint, nn, ops

RANDOM = np.random.default_rng(0)
SIZES = ({"n": 2, "h": 8, "w": 6, "t": 5}, {"n": 3, "h": 4, "w": 10, "t": 3})


class Apply(nn.Cell):
    """A function of the layers and the inputs, as a network."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.CellList(list(layers))

    def construct(self, *inputs):
        return self.function(self.layers, *inputs)


def real(*dims):
    return dims, np.float32


def whole(*dims):
    return dims, np.int32


def each_layer(layers, x):
    return [layer(x) for layer in layers]


def each_layer_on_two(layers, x, y):
    return [layer(x, y) for layer in layers]


def side_by_side(*layers):
    return Apply(each_layer, *layers)


def counted_loop(layers, x):
    turn = Tensor(0, ms.int32)
    while turn < 3:
        x = layers[0](x) + x
        turn += 1
    return x


def loop_on_data(layers, x):
    steps = Tensor(0, ms.int32)
    while x.abs().sum() < 100:
        x = x * 2
        steps += 1
    return x + 1, steps


def loop_over_size(layers, x):
    total = x[:, 0]
    for index in range(1, x.shape[1]):
        total = total + layers[0](x[:, index])
    return total


def loop_with_break(layers, x):
    turn = Tensor(0, ms.int32)
    while turn < 6:
        turn += 1
        if x.abs().sum() > 60:
            break
        if turn == 2:
            continue
        x = x * 2
    return x - 1, turn


def loop_with_return(layers, x):
    turn = Tensor(0, ms.int32)
    while turn < 4:
        if x.abs().sum() > 40:
            return x * -1
        x = x * 1.5
        turn += 1
    return x


def nested_loops(layers, x):
    outer = Tensor(0, ms.int32)
    while outer < 3:
        inner = Tensor(0, ms.int32)
        while inner < outer:
            x = layers[0](x)
            inner = inner + 1
        x = x + 1
        outer += 1
    while x.abs().max() > 0.5:
        x = x / 2
    return x


def chosen_layer(layers, x, index):
    return layers[index](x)


def nested_branches(layers, x):
    if x.sum() > 0:
        y = layers[0](x) if x.max() > 1.5 else x * 2
        z = y + 1
    elif x.min() < -1 and x.mean() < 0:
        y, z = -x, x
    else:
        y, z = x, x * x
    if x.shape[0] > 2:
        y = y + z
    return y * 3, z


def indexing(layers, x, index):
    parts = (
        x[0],
        x[:, 1:3],
        x[..., ::2],
        x[:, None, -1],
        x[:, index],
        x[::-1],
        x[1:, 0, 1],
        x[:, -2:],
        x[index % 2, index],
    )
    return (*parts, x[x > 0])


def assignment(layers, x):
    y = x * 1
    y[0] = 1
    y[:, 1:3] = x[:, :2]
    y[y < -1] = 0
    return y


def assignment_to_slices(layers, x):
    y = x + 1
    y[..., 0:2] = x[..., 2:]
    y[:, 1:3] = 2.0
    y[..., 0] = x[..., 1]
    y[0, ..., ::2] += 1
    return y


def other_assignments(layers, x):
    y = x + 1
    y[:, None, 1:3] = 2.0
    y[0] = 3.0
    y[1:] = x[:-1]
    y[..., Tensor([0, 2])] = x[..., :2]
    y[y > 1] = 0
    y[...] = y * 2
    return y, x[..., Tensor([0, 2])], x[None, :, Tensor([1, 0])], x[Tensor([0, 1]), ..., Tensor([1, 0])]


def unpooled(layers, x):
    pooled, indices = layers[0](x)
    return layers[1](pooled, indices)


def unpooling(pool, unpool):
    return lambda: Apply(unpooled, pool(2, 2, "pad", return_indices=True), unpool(2))


def fractional(kind, count, **sizes):
    samples = Tensor(RANDOM.uniform(0, 1, (2, 3, count)), ms.float32)
    return kind(2, **sizes, return_indices=True, _random_samples=samples)


def margin_losses(layers, x, labels):
    return [layer(x, labels.long()) for layer in layers]


def ctc_losses(layers, x, labels):
    log_probs = ops.log_softmax(x)
    return [layer(log_probs, labels + 1, Tensor([3, 2], ms.int32), Tensor([2, 1], ms.int32)) for layer in layers]


def clipped(layers, x):
    return [layer(x, Tensor([1.5])) for layer in layers]


def shape_arithmetic(layers, x):
    n, c, h, w = x.shape
    tokens = x.reshape(n, c, h * w).transpose(0, 2, 1)
    halves = x.view(n, c, h // 2, 2, w).mean(3) / h
    made = ops.ones((n, w + 1), ms.float32), ops.arange(0, h, 1), ops.zeros_like(x), ops.full((n, 2), 1.5), ops.eye(3)
    return tokens, halves, x.flatten(start_dim=1), x.swapaxes(1, 2).unsqueeze(0), ops.tile(x, (1, 1, 2, 1)), made


def reductions(layers, x):
    plain = x.sum(), x.mean(1), x.max(), x.prod(-1), ops.amin(x, 1, True), (x > 0).any(1), (x > 0).all(), x.cumsum(1)
    located = x.argmax(1), x.argmin(-1), ops.max(x, 1), ops.min(x, 2), ops.topk(x, 2), ops.sort(x, -1), ops.argsort(x)
    return plain, located, x.var(1), x.std(), ops.logsumexp(x, 1), ops.norm(x, dim=-1), ops.cumprod(x, 1)


def mathematics(layers, x, y):
    positive = x.abs() + 1
    unary = ops.exp(x), ops.log(positive), ops.rsqrt(positive), ops.erf(x), ops.sin(x), ops.floor(x), ops.sign(x), -x
    binary = x // positive, x % positive, positive**y, ops.maximum(x, y), ops.atan2(x, y), 2 - x, 1 / positive, x**2
    logic = ops.where(x > y, x, y), ops.logical_or(x < 0, y >= 0), x.masked_fill(y > 0, -1.0), x.clamp(-0.5, 0.5)
    products = (
        ops.matmul(x, y.swapaxes(-1, -2)),
        ops.bmm(x.swapaxes(1, 2), y),
        x[0] @ y[0].T,
        ops.outer(x[0, 0], y[0, 0]),
    )
    return (
        unary,
        binary,
        logic,
        products,
        x.astype(ms.int32) / 2,
        x.half() + y,
        ops.addn([x, y, x]),
        ops.lerp(x, y, 0.3),
    )


def rearranging(layers, x, index):
    cut = ops.split(x, 2, 2), ops.chunk(x, 2, 2), ops.unstack(x, 2), ops.split(x, [1, 3], 2), ops.narrow(x, 2, 1, 2)
    joined = ops.stack((x, x), 1), ops.cat((x, x), -1), ops.flip(x, (1,)), ops.tril(x), ops.triu(x, 1), x.squeeze()
    picked = ops.gather(x, index, 2), ops.index_select(x, 2, index), ops.one_hot(index, 4), ops.nonzero(x > 0)
    repeated = ops.broadcast_to(x[:, :1], (-1, 3, -1)), ops.repeat_interleave(x, 2, 1), x[:, :1].expand_as(x)
    return cut, joined, picked, repeated, ops.gather_elements(x, 2, ops.argsort(x)), ops.pad(x, (1, 2), value=3.0)


def resizing(layers, x):
    modes = [ops.interpolate(x, (7, 9), mode=mode) for mode in ("nearest", "bilinear", "bicubic", "area")]
    corners = ops.interpolate(x, (5, 5), mode="bilinear", align_corners=True)
    return modes, corners, ops.interpolate(x, scale_factor=2.0, mode="nearest", recompute_scale_factor=True)


def mint_functions(layers, x, y):
    arithmetic = (
        mint.add(x, y, alpha=2),
        mint.sub(x, y),
        mint.mul(x, 2),
        mint.div(x, 2),
        mint.matmul(x, y.swapaxes(1, 2)),
    )
    reduced = mint.sum(x, 1), mint.mean(x, -1, True), mint.argmax(x, 1), mint.softmax(x, -1)
    return arithmetic, reduced, mint.cat((x, y), 1), mint.permute(x, (2, 0, 1)), mint.flatten(x, 1)


def standardized(layers, x):
    y = (x - x.mean(-1, True)) / ops.sqrt(x.var(-1, keepdims=True) + 1e-5)
    return layers[0](y).reshape(y.shape[0], -1)


def attend(layers, x, mask):
    return layers[0](x, x, x), layers[0](x, x, x, attn_mask=mask > 0.9, need_weights=False)[0]


def cells(layers, x, state):
    return layers[0](x, state), layers[1](x, state), layers[2](x, (state, state))


def with_lengths(layers, x):
    return layers[0](x, None, Tensor([3, 2], ms.int32))


IMAGE, SERIES, TOKENS, ROWS = real("n", 4, "h", "w"), real("n", 4, "h"), real("n", "t", 4), real("n", 4)
VOLUME = real("n", 2, 4, "h", "w")
ACTIVATIONS = (
    "ReLU ReLU6 LeakyReLU ELU CELU SeLU GELU FastGelu SiLU Mish Sigmoid LogSigmoid Tanh HSwish HSigmoid Hardtanh "
    "Softmax LogSoftmax Softmin Softsign SoftShrink HShrink Tanhshrink PReLU GLU Dropout Identity"
)
LOSSES = "MSELoss L1Loss SmoothL1Loss HuberLoss BCEWithLogitsLoss RMSELoss MAELoss"

# For each name, what makes the network, and its inputs. Every network is exported with fixed sizes and with free ones.
NETWORKS = {
    "activations": (lambda: side_by_side(*(getattr(nn, name)() for name in ACTIVATIONS.split())), IMAGE),
    "conv1d": (lambda: side_by_side(nn.Conv1d(4, 2, 3, 2), nn.Conv1d(4, 2, 2, 1, "pad", 1, 2, has_bias=True)), SERIES),
    "conv2d": (
        lambda: side_by_side(nn.Conv2d(4, 4, 3, 2, group=4), nn.Conv2d(4, 2, (1, 3), 1, "pad", (0, 1, 2, 1))),
        IMAGE,
    ),
    "conv3d": (lambda: side_by_side(nn.Conv3d(2, 2, 3), nn.Conv3d(2, 1, 2, 2, "valid", has_bias=True)), VOLUME),
    "transposed1d": (lambda: nn.Conv1dTranspose(4, 2, 3, 2, has_bias=True), SERIES),
    "transposed2d": (
        lambda: side_by_side(
            nn.Conv2dTranspose(4, 2, 3, 2),
            nn.Conv2dTranspose(4, 2, 4, 2, "pad", 1),
            nn.Conv2dTranspose(4, 1, 2, 2, "valid"),
        ),
        IMAGE,
    ),
    "transposed3d": (lambda: nn.Conv3dTranspose(2, 1, 3, 2, "pad", 1), VOLUME),
    "pooling1d": (lambda: side_by_side(nn.MaxPool1d(2, 2), nn.AvgPool1d(3, 1, "same")), SERIES),
    "pooling2d": (
        lambda: side_by_side(nn.MaxPool2d(3, 2, "same"), nn.AvgPool2d(2, 2), nn.AvgPool2d(3, 2, "same")),
        IMAGE,
    ),
    "padded_pooling": (lambda: side_by_side(nn.MaxPool2d(3, 2, "pad", 1), nn.AvgPool2d(3, 2, "pad", 1)), IMAGE),
    "pooling3d": (lambda: side_by_side(nn.MaxPool3d(2, 2), nn.AvgPool3d(2, 2), nn.AdaptiveAvgPool3d(2)), VOLUME),
    "adaptive1d": (lambda: side_by_side(nn.AdaptiveAvgPool1d(2), nn.AdaptiveMaxPool1d(2)), SERIES),
    "adaptive2d": (lambda: side_by_side(nn.AdaptiveAvgPool2d((3, None)), nn.AdaptiveMaxPool2d(2)), IMAGE),
    "norms": (lambda: side_by_side(nn.BatchNorm2d(4), nn.GroupNorm(2, 4), nn.LRN(1)), IMAGE),
    "row_norms": (lambda: side_by_side(nn.BatchNorm1d(4), nn.LayerNorm((4,)), nn.Dense(4, 2, activation="relu")), ROWS),
    "volume_norm": (lambda: nn.BatchNorm3d(2), VOLUME),
    "padding": (
        lambda: side_by_side(
            nn.ZeroPad2d((1, 0, 2, 1)),
            nn.ConstantPad2d(1, 0.5),
            nn.ReflectionPad2d(2),
            nn.ReplicationPad2d(1),
            nn.Pad(((0, 0), (0, 0), (1, 1), (2, 0)), "SYMMETRIC"),
            nn.Pad(((0, 0), (1, 0), (1, 1), (2, 0))),
        ),
        IMAGE,
    ),
    "shuffles": (
        lambda: side_by_side(nn.PixelShuffle(2), nn.PixelUnshuffle(2), nn.ChannelShuffle(2), nn.Flatten()),
        IMAGE,
    ),
    "upsample": (lambda: side_by_side(nn.Upsample((6, 6)), nn.Upsample((3, 9), mode="bilinear")), IMAGE),
    "resizing": (lambda: Apply(resizing), IMAGE),
    "embedding": (lambda: nn.SequentialCell(nn.Embedding(5, 4), nn.Dense(4, 3), nn.LogSoftmax()), whole("n", "t")),
    "rnn": (lambda: nn.RNN(4, 3, batch_first=True), TOKENS),
    "gru": (lambda: nn.GRU(4, 3, 2, batch_first=True, bidirectional=True), TOKENS),
    "lstm": (lambda: nn.LSTM(4, 3, 2, batch_first=True, bidirectional=True), TOKENS),
    "lstm_without_bias": (lambda: nn.LSTM(4, 3, has_bias=False), TOKENS),
    "gru_with_lengths": (
        lambda: Apply(with_lengths, nn.GRU(4, 2, batch_first=True, bidirectional=True)),
        real(2, 3, 4),
    ),
    "standardized": (lambda: Apply(standardized, nn.Dense(4, 3)), TOKENS),
    "cells": (lambda: Apply(cells, nn.RNNCell(4, 4), nn.GRUCell(4, 4), nn.LSTMCell(4, 4)), ROWS, ROWS),
    "attention": (lambda: Apply(attend, nn.MultiheadAttention(4, 2, batch_first=True)), TOKENS, real("t", "t")),
    "transformer": (lambda: nn.Transformer(4, 2, 1, 1, 8, batch_first=True), TOKENS, real("n", "h", 4)),
    "losses": (lambda: Apply(each_layer_on_two, *(getattr(nn, name)() for name in LOSSES.split())), ROWS, ROWS),
    "cross_entropy": (
        lambda: Apply(each_layer_on_two, nn.CrossEntropyLoss(), nn.SoftmaxCrossEntropyWithLogits(True, "mean")),
        ROWS,
        whole("n"),
    ),
    "counted_loop": (lambda: Apply(counted_loop, nn.Dense(4, 4)), ROWS),
    "loop_on_data": (lambda: Apply(loop_on_data), ROWS),
    "loop_over_size": (lambda: Apply(loop_over_size, nn.Dense(4, 4)), TOKENS),
    "loop_with_break": (lambda: Apply(loop_with_break), TOKENS),
    "loop_with_return": (lambda: Apply(loop_with_return), ROWS),
    "nested_loops": (lambda: Apply(nested_loops, nn.Dense(4, 4)), ROWS),
    "nested_branches": (lambda: Apply(nested_branches, nn.Dense(4, 4)), ROWS),
    "chosen_layer": (lambda: Apply(chosen_layer, nn.Dense(4, 4), nn.ReLU(), nn.Tanh()), ROWS, whole()),
    "indexing": (lambda: Apply(indexing), TOKENS, whole(3)),
    "assignment": (lambda: Apply(assignment), TOKENS),
    "assignment_to_slices": (lambda: Apply(assignment_to_slices), TOKENS),
    "other_assignments": (lambda: Apply(other_assignments), TOKENS),
    "unpooling1d": (unpooling(nn.MaxPool1d, nn.MaxUnpool1d), real("n", 3, 6)),
    "unpooling2d": (unpooling(nn.MaxPool2d, nn.MaxUnpool2d), real("n", 3, "h", "w")),
    "unpooling3d": (unpooling(nn.MaxPool3d, nn.MaxUnpool3d), real("n", 3, 4, 2, 6)),
    "adaptive_max3d": (lambda: nn.AdaptiveMaxPool3d((2, 1, 3), True), real("n", 3, 4, "h", "w")),
    "fractional2d": (
        lambda: side_by_side(
            fractional(nn.FractionalMaxPool2d, 2, output_size=(3, 4)),
            fractional(nn.FractionalMaxPool2d, 2, output_size=(1, 2)),
        ),
        real(2, 3, 8, 6),
    ),
    "fractional3d": (lambda: fractional(nn.FractionalMaxPool3d, 3, output_size=(3, 2, 4)), real(2, 3, 7, "h", "w")),
    "margin_losses": (
        lambda: Apply(
            margin_losses,
            nn.MultiMarginLoss(),
            nn.MultiMarginLoss(2, 0.5, "none", Tensor([1.0, 2.0, 3.0, 4.0])),
            nn.MultiMarginLoss(reduction="sum"),
        ),
        ROWS,
        whole("n"),
    ),
    "ctc_losses": (
        lambda: Apply(ctc_losses, nn.CTCLoss(), nn.CTCLoss(0, "none", True)),
        real("t", 2, 4),
        whole(2, 2),
    ),
    "clipped": (lambda: Apply(clipped, nn.ClipByNorm()), TOKENS),
    "shape_arithmetic": (lambda: Apply(shape_arithmetic), IMAGE),
    "reductions": (lambda: Apply(reductions), TOKENS),
    "mathematics": (lambda: Apply(mathematics), TOKENS, TOKENS),
    "rearranging": (lambda: Apply(rearranging), TOKENS, whole(3)),
    "mint_functions": (lambda: Apply(mint_functions), TOKENS, TOKENS),
}


def sample(dims, dtype, sizes):
    shape = [sizes.get(dim, dim) for dim in dims]
    return (RANDOM.normal(size=shape) if dtype is np.float32 else RANDOM.integers(0, 3, shape)).astype(dtype)


def leaves(value):
    if isinstance(value, (tuple, list)):
        return [leaf for item in value for leaf in leaves(item)]
    return [value.asnumpy() if isinstance(value, Tensor) else np.asarray(value)]


def export(stem, make, specs, is_dynamic):
    network = make().set_train(False)
    for parameter in network.get_parameters():
        values = RANDOM.uniform(0.5 if "variance" in parameter.name else -0.8, 0.8, parameter.shape)
        parameter.set_data(Tensor(values, parameter.dtype))
    arrays = {}
    for run, sizes in enumerate(SIZES if is_dynamic else SIZES[:1]):
        inputs = [sample(*spec, sizes) for spec in specs]
        arrays |= {f"{run}_in_{index}": array for index, array in enumerate(inputs)}
        arrays |= {f"{run}_out_{index}": array for index, array in enumerate(leaves(network(*map(Tensor, inputs))))}
    examples = [Tensor(array) for array in inputs]
    for index, (dims, _) in enumerate(specs):
        shape = [None if isinstance(dim, str) else dim for dim in dims]
        if is_dynamic and None in shape:
            examples[index] = Tensor(shape=shape, dtype=examples[index].dtype)
    with tempfile.TemporaryDirectory() as scratch:
        ms.export(network, *examples, file_name=f"{scratch}/network", file_format="MINDIR")
        Path(f"{stem}.mindir.gz").write_bytes(gzip.compress(Path(scratch, "network.mindir").read_bytes(), mtime=0))
    np.savez_compressed(f"{stem}.npz", **arrays)


def main(folder, *names):
    ms.set_context(mode=ms.GRAPH_MODE)
    Path(folder).mkdir(exist_ok=True)
    for name in names or NETWORKS:
        make, *specs = NETWORKS[name]
        for suffix in ("", "_dynamic"):
            try:
                export(Path(folder, name + suffix), make, specs, bool(suffix))
            except Exception as error:  # MindSpore cannot export every layer with free sizes
                print(f"{name}{suffix}: not exported: {' '.join(str(error).split())[:200]}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
