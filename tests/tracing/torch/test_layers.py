"""The functions behind the layers of `torch.nn`, against real calls."""

import pytest
from torch_calls import agree, torch

F = torch.nn.functional
ACTIVATIONS = [
    F.relu, F.relu6, F.selu, F.silu, F.mish, F.hardswish, F.hardsigmoid, F.logsigmoid, F.gelu, F.elu, F.celu,
    F.leaky_relu, F.rrelu, F.hardtanh, F.softplus, F.hardshrink, F.softshrink, F.glu,
    lambda x: F.threshold(x, 0.5, 2.5), lambda x: F.silu(x, inplace=True), lambda x: F.relu(x, inplace=True),
]  # fmt: skip
IMAGES = "[n,2,h,w]"
CALLS = {
    "a flag as a slope": (lambda x: F.leaky_relu(-x, True), "[2]"),
    "a flag as an epsilon": (lambda x: F.group_norm(x, 1, eps=True), "[2,2]"),
    "instance_norm with statistics": (lambda x, m, v: (F.instance_norm(x, m, v), m, v), "[2,c,3]", "[2]", "[2]"),
    "max_unpool2d to a size": (lambda x: F.max_unpool2d(*F.max_pool2d_with_indices(x, 2), 2, 2, 0, x.shape), "[1,h,w]"),
    "prelu": (F.prelu, "[2,c,3]", "[k]"),
    "prelu of a vector": (F.prelu, "[n]", "[k]"),
    "prelu of two dtypes": (F.prelu, "[2,3]", "float64[3]"),
    "linear": (F.linear, "[n,a]", "[c,b]", "[d]"),
    "linear of a vector": (F.linear, "[a]", "[2,b]"),
    "linear to a number": (F.linear, "[2,2,a]", "[b]"),
    "linear of two dtypes": (F.linear, "float16[n,2]", "[3,2]"),
    "linear of a scalar": (F.linear, "[]", "[3,1]"),
    "bilinear": (F.bilinear, "[n,2]", "[m,k]", "[4,2,3]", "[4]"),
    "bilinear of two dtypes": (F.bilinear, "[2]", "[3]", "[4,2,3]", "float64[4]"),
    "embedding": (F.embedding, "int64[n,2]", "[k,3]"),
    "embedding of floats": (F.embedding, "[n]", "[2,3]"),
    "embedding with max_norm": (lambda i, w: F.embedding(i, w, 1, 0.5), "int32[2]", "[k,3]"),
    "bags": (lambda i, w: F.embedding_bag(i, w, mode="max"), "int64[2,3]", "[k,3]"),
    "bags at offsets": (lambda i, o, w: F.embedding_bag(i, w, o), "int64[4]", "int64[2]", "[k,3]"),
    "one_hot": (lambda i, x: F.one_hot(i, x.shape[0]), "int64[2]", "[k]"),
    "one_hot of enough classes": (F.one_hot, "int64[2]"),
    "one_hot of int32": (lambda i: F.one_hot(i, 3), "int32[2]"),
    "conv2d": (lambda x, w, b: F.conv2d(x, w, b, 2, (1, 2), (1, 2)), IMAGES, "[4,2,3,3]", "[4]"),
    "conv1d in groups": (lambda x, w: F.conv1d(x, w, groups=2), "[c,w]", "[k,1,2]"),
    "conv1d same": (lambda x, w: F.conv1d(x, w, padding="same"), "[1,2,w]", "[3,2,k]"),
    "conv3d valid": (lambda x, w: F.conv3d(x, w, padding="valid"), "[1,1,d,2,w]", "[2,1,2,2,2]"),
    "conv2d of two dtypes": (F.conv2d, "float16[1,2,3,3]", "[4,2,3,3]"),
    "conv2d of a matrix": (F.conv2d, "[3,3]", "[4,2,3,3]"),
    "conv_transpose2d": (lambda x, w: F.conv_transpose2d(x, w, None, 2, 2, (0, 1)), IMAGES, "[2,3,3,2]"),
    "conv_transpose1d": (lambda x, w: F.conv_transpose1d(x, w, padding=1, groups=2), "[c,w]", "[2,3,3]"),
    "max_pool2d": (lambda x: F.max_pool2d(x, 3, 2, 1, ceil_mode=True), "[n,c,h,w]"),
    "max_pool2d with indices": (lambda x: F.max_pool2d(x, 2, dilation=2, return_indices=True), "[c,h,w]"),
    "max_pool1d": (lambda x: F.max_pool1d(x, 3, 2, ceil_mode=True), "[n,c,w]"),
    "max_pool1d with indices": (lambda x: F.max_pool1d(x, 2, return_indices=True), "[c,w]"),
    "max_pool3d": (lambda x: F.max_pool3d(x, 3, 1, 1), "[1,c,2,h,w]"),
    "avg_pool2d": (lambda x: F.avg_pool2d(x, 3, 2, 1, True, False), "[n,c,h,w]"),
    "avg_pool2d over all": (lambda x: F.avg_pool2d(x, x.shape[2:]), "[1,2,h,w]"),
    "avg_pool1d": (lambda x: F.avg_pool1d(x, 2, 3, 1, True), "[c,w]"),
    "avg_pool3d": (lambda x: F.avg_pool3d(x, 3, 1, 1), "[1,c,3,h,w]"),
    "adaptive_avg_pool2d": (lambda x: F.adaptive_avg_pool2d(x, (2, None)), "[n,c,h,w]"),
    "adaptive_avg_pool2d to 1": (lambda x: F.adaptive_avg_pool2d(x, 1), "[n,c,h,w]"),
    "adaptive_avg_pool1d": (lambda x: F.adaptive_avg_pool1d(x, 1), "[n,c,w]"),
    "adaptive_avg_pool3d": (lambda x: F.adaptive_avg_pool3d(x, 2), "[n,c,2,h,2]"),
    "adaptive_max_pool2d": (lambda x: F.adaptive_max_pool2d(x, 2, True), "[n,c,h,3]"),
    "adaptive_max_pool1d": (lambda x: F.adaptive_max_pool1d(x, 2), "[c,w]"),
    "max_unpool2d": (lambda x, i: F.max_unpool2d(x, i, 2), "[n,2,h,1]", "int64[n,2,k,1]"),
    "batch_norm": (F.batch_norm, "[n,c,2]", "[3]", "[3]"),
    "batch_norm in training": (lambda x, m, v: (F.batch_norm(x, m, v, training=True), m, v), IMAGES, "[2]", "[2]"),
    "batch_norm of halves": (F.batch_norm, "bfloat16[2,3]", "[3]", "[3]"),
    "batch_norm of doubles": (F.batch_norm, "float64[2,3]", "[3]", "[3]"),
    "instance_norm": (lambda x, w: F.instance_norm(x, weight=w), "[2,c,w]", "[3]"),
    "group_norm": (lambda x: F.group_norm(x, 2), "[n,c,w]"),
    "group_norm with weights": (lambda x, w: F.group_norm(x, 1, w), "[n,c]", "[k]"),
    "layer_norm": (lambda x, w: F.layer_norm(x, (3,), w), "[n,c]", "[k]"),
    "layer_norm of two dtypes": (lambda x, w: F.layer_norm(x, (3,), w), "[2,3]", "float16[3]"),
    "rms_norm": (lambda x, w: F.rms_norm(x, (3,), w), "float16[n,c]", "[k]"),
    "weight_norm": (torch._weight_norm, "[3,2,2]", "[3,1,1]"),
    "attention": (F.scaled_dot_product_attention, "[2,2,q,3]", "[2,2,k,3]", "[2,2,k,3]", "bool[a,b]"),
    "attention broadcast": (F.scaled_dot_product_attention, "[n,2,3]", "[m,4,d]", "[1,4,5]", "[a,2,4]"),
    "attention causal": (lambda q, k: F.scaled_dot_product_attention(q, k, k, is_causal=True), "[q,3]", "[k,3]"),
    "attention grouped": (
        lambda q, k: F.scaled_dot_product_attention(q, k, k, is_causal=True, enable_gqa=True),
        "[1,h,2,3]",
        "[1,g,4,3]",
    ),
    "pad": (lambda x: F.pad(x, (1, -2, -1, 3), value=1.5), "int64[h,w]"),
    "pad to a multiple": (lambda x: F.pad(x, (0, -x.shape[0] % 4)), "[w]"),
    "pad too many axes": (lambda x: F.pad(x, (1, 1, 1, 1)), "[w]"),
    "pad reflect": (lambda x: F.pad(x, (2, 1, 0, 1), "reflect"), "[n,c,h,w]"),
    "pad reflect and crop": (lambda x: F.pad(x, (-2, 1), "reflect"), "[c,w]"),
    "pad replicate": (lambda x: F.pad(x, (2, -3), "replicate"), "[n,c,w]"),
    "pad a vector by reflection": (lambda x: F.pad(x, (1, 1), "reflect"), "[3]"),
    "circular pad": (lambda x: F.pad(x, (2, 1, 0, 3), "circular"), "[2,h,w]"),
    "circular pad and crop": (lambda x: F.pad(x, (-1, 2), "circular"), "[2,w]"),
    "unfold": (lambda x: F.unfold(x, (2, 3), 1, 1, 2), "[n,c,h,w]"),
    "fold": (lambda x, y: F.fold(x, (3, y.shape[0]), 2), "[4,k]", "[w]"),
    "nearest": (lambda x: F.interpolate(x, scale_factor=2), "[n,c,h,w]"),
    "nearest-exact": (lambda x: F.interpolate(x, scale_factor=0.5, mode="nearest-exact"), "[1,2,w]"),
    "linear by 1.5": (lambda x: F.interpolate(x, scale_factor=1.5, mode="linear"), "[1,2,w]"),
    "linear by 0.6": (lambda x: F.interpolate(x, scale_factor=0.6, mode="linear"), "[1,2,w]"),
    "bilinear to a size": (lambda x, y: F.interpolate(x, y.shape, mode="bilinear"), "[1,2,3,w]", "[a,b]"),
    "bicubic": (lambda x: F.interpolate(x, 4, mode="bicubic", align_corners=True), IMAGES),
    "antialias": (lambda x: F.interpolate(x, 2, mode="bicubic", antialias=True), "[1,1,5,w]"),
    "trilinear": (lambda x: F.interpolate(x, None, 1.7, "trilinear", None, True), "[1,1,2,2,w]"),
    "area": (lambda x: F.interpolate(x, scale_factor=0.5, mode="area"), "[1,2,4,w]"),
    "nearest of int64": (lambda x: F.interpolate(x, 2), "int64[1,1,3]"),
    "grid_sample": (lambda x, g: F.grid_sample(x, g, align_corners=False), "[n,2,h,3]", "[m,2,2,k]"),
    "affine_grid": (lambda t, x: F.affine_grid(t, x.shape, False), "[n,2,k]", "[m,1,h,2]"),
    "pixel_shuffle": (lambda x: F.pixel_shuffle(x, 2), "[c,2,w]"),
    "pixel_unshuffle": (lambda x: F.pixel_unshuffle(x, 2), IMAGES),
    "channel_shuffle": (lambda x: F.channel_shuffle(x, 2), "[n,c,2]"),
}
# Their kernels differ on empty tensors, which are left undecided.
NOT_EMPTY = ("attention", "conv_transpose", "conv1d", "instance_norm", "circular", "pixel_unshuffle")


@pytest.mark.parametrize("dtype", ["float32", "int64", "bool"])
@pytest.mark.parametrize("function", ACTIVATIONS)
def test_an_activation_agrees(function, dtype):
    agree(function, f"{dtype}[n]", sizes=(1, 2))


@pytest.mark.parametrize("name", CALLS)
def test_a_call_agrees(name):
    sizes = (1, 2, 3, 4) if name.startswith(NOT_EMPTY) else (0, 1, 2, 3, 5)
    agree(*CALLS[name], sizes=sizes, most=14)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: F.conv2d(x, x.new_ones(3, 2, 1, 1)),
        lambda x: F.max_pool2d(x, 1),
        lambda x: F.batch_norm(x, None, None, training=True),
        lambda x: F.layer_norm(x, x.shape[-1:]),
        lambda x: F.interpolate(x, scale_factor=2),
        lambda x: F.pad(x, (1, 1)),
        lambda x: F.pad(x, (1, 1, 0, 0), "circular"),
    ],
)
def test_the_layout_of_a_result_decides_whether_it_can_be_viewed(function):
    agree(lambda x: function(x.permute(0, 3, 1, 2)).view(-1), "[2,3,4,2]")


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("function", [F.dropout, F.dropout1d, F.alpha_dropout, F.feature_alpha_dropout])
def test_dropout_agrees(function, training):
    for spec in ("[n,2,3]", "int64[2,3]", "[3]"):
        agree(lambda x: function(x, 0.3, training), spec, sizes=(0, 2), values=not training)
