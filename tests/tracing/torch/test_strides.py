"""Strides, against those of real tensors."""

import itertools
import random

import pytest
from torch_calls import Calling, abstract, agree, assert_strides, example, really, torch, traced_strides

import primcheck as pc

F = torch.nn.functional
# Each takes a tensor of rank 2 or more, and two distinct axes of it.
STEPS = [
    "x.transpose({i}, {j})",
    "x.transpose({i}, {j})",
    "x.movedim({i}, {j})",
    "x.movedim(-1, 1)",
    "x.unsqueeze({i})",
    "x.unsqueeze({i}).expand(*x.shape[:{i}], 2, *x.shape[{i}:])",
    "x.narrow({i}, 0, 1)",
    "x.narrow({i}, 0, 1).expand_as(x)",
    "x.select({i}, 0)",
    "x[..., ::2]",
    "x[:, :2]",
    "x.flatten(min({i}, {j}), max({i}, {j}))",
    "x.reshape(x.shape[0], -1)",
    "x.reshape(*x.shape[:-2], x.shape[-1], x.shape[-2])",
    "x.view(*x.shape[:-2], x.shape[-1], x.shape[-2])",
    "x.view(-1, *x.shape[2:])",
    "x.view(*x.shape[:-2], -1)",
    "x.unflatten({i}, (1, -1))",
    "x.contiguous()",
    "x.clone()",
    "x.double().float()",
    "x * 2",
    "x + x.contiguous()",
    "torch.ones(x.shape) + x",
    "torch.ones(x.shape[-1]) * x",
    "x.narrow({i}, 0, 1) + x",
    "x.add_(1)",
    "torch.cat([x, x], {i})",
    "F.conv2d(x, torch.ones(3, x.shape[1], 1, 1)) if x.ndim == 4 else x",
    "x.flatten(2).mT.contiguous().mT.view(x.shape) if x.ndim == 4 else x",
    "F.max_pool2d(x, 1) if x.ndim == 4 else x",
    "x.contiguous(memory_format=torch.channels_last) if x.ndim == 4 else x",
    "x.to(memory_format=torch.channels_last) if x.ndim == 4 else x",
]


def chain(seed):
    """The text of a function, the function, and its input."""
    rng = random.Random(seed)
    spec = rng.choice(["[a,b,c]", "[a,b,4]", "[a,3,b,c]", "[a,b,c,2]", "[a,b,c,1]", "[a,b]"])
    x, lines = example(abstract(spec), dict.fromkeys("abc", 1)), []
    for _ in range(rng.randint(2, 5)):
        if not 2 <= x.ndim <= 5:
            break
        i, j = rng.sample(range(x.ndim), 2)
        lines.append(rng.choice(STEPS).format(i=i, j=j))
        if isinstance(found := really(eval(f"lambda x: {lines[-1]}"), [x]), Exception):
            break
        (x,) = found
    text = "def function(x):\n" + "".join(f"    x = {line}\n" for line in lines) + "    return x"
    scope = dict(globals())
    exec(text, scope)
    return f"{spec}\n{text}", scope["function"], abstract(spec)


def is_decided(seed):
    text, function, x = chain(seed)
    report, runs = traced_strides(function, [x])
    names = [name for name in "abc" if name in map(str, x.shape)]
    for values in itertools.product((1, 2, 3), repeat=len(names)):
        sizes = dict(zip(names, values, strict=True))
        real = really(function, [example(x, sizes)])
        works = not isinstance(real, Exception)
        if report.verdict != "undecided":
            assert report.accepts(**sizes) == works, f"{text}\nat {sizes}: {'' if works else real}\n{report}"
        if works and len(runs) == 1:
            try:
                assert_strides(runs[0][0], real[0], sizes)
            except AssertionError as error:
                raise AssertionError(f"{text}\nat {sizes}: {error}") from None
    return report.verdict != "undecided"


def test_random_chains_have_the_strides_and_the_failures_of_real_ones():
    assert sum(map(is_decided, range(120))) >= 115


def test_a_view_after_a_transpose_needs_one_of_the_axes_to_be_1():
    report = agree(lambda x: x.transpose(1, 2).view(x.shape[0], -1), "[batch,seq,width]")
    assert len(report.conditions) == 1
    assert report.accepts(batch=9, seq=1, width=9)
    assert not report.accepts(batch=1, seq=2, width=2)


def test_a_write_to_an_expanded_tensor_needs_it_not_to_grow():
    agree(lambda x: torch.zeros(1, 8).expand(x.shape[0], 8).add_(x), "[batch,8]")
    assert agree(lambda x: torch.zeros(8).expand_as(x).fill_(1), "[batch,8]").verdict == "valid"


@pytest.mark.parametrize("flat", [lambda x: x.t().reshape(-1), lambda x: x.t().contiguous()])
def test_a_write_reaches_the_base_only_at_the_sizes_that_give_a_view(flat):
    def function(x):
        index = torch.zeros(x.shape, dtype=torch.long)
        flat(index).fill_(5)
        return torch.ones(2)[index]

    report = pc.check(Calling(function), abstract("[n,2]"))
    for n in (1, 2, 3):
        assert report.accepts(n=n) == (not isinstance(really(function, [torch.ones(n, 2)]), Exception)) == (n > 1)


def test_a_convolution_keeps_the_channels_last():
    agree(
        lambda x: F.conv2d(x.permute(0, 3, 1, 2), torch.ones(4, 1, 1, 1)).view(x.shape[0], -1),
        "[n,h,w,1]",
        sizes=(1, 2),
    )


@pytest.mark.parametrize("width", [4, 2])
def test_attention_lies_like_its_query_if_the_fused_kernel_runs(width):
    def merged_heads(x):
        heads = x.view(*x.shape[:2], 2, 4).transpose(1, 2)
        return F.scaled_dot_product_attention(heads, heads, heads[..., :width]).transpose(1, 2).view(*x.shape[:2], -1)

    works = not isinstance(really(merged_heads, [torch.ones(2, 3, 8)]), Exception)
    assert pc.check(Calling(merged_heads), abstract("[n,m,8]")).verdict == ("valid" if works else "undecided")


def test_unknown_strides_allow_a_split_and_leave_a_merge_undecided():
    def unknown(x):
        return x.transpose(0, 1)[:, [0, 0]]

    assert pc.check(Calling(lambda x: unknown(x).view(-1, 1, 2, 2, 2)), abstract("[n,m,4]")).verdict == "valid"
    assert pc.check(Calling(lambda x: unknown(x).view(-1)), abstract("[n,m,4]")).verdict == "undecided"


def test_a_residual_sum_after_attention_over_pixels_can_be_viewed():
    def forward(x):
        batch, channels, height, width = x.shape
        tokens = x.view(batch, channels, height * width).transpose(1, 2).contiguous()
        y = tokens.transpose(1, 2).reshape(batch, channels, height, width) + x
        return y.view(batch, channels, height * width)

    agree(forward, "[n,4,h,w]", sizes=(1, 2, 3))
