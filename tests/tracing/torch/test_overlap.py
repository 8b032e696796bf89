import pytest
from torch_calls import abstract, agree, really, torch

import primcheck as pc


def assigned(x, target, source):
    x[target] = x[source]
    return x


def raised(x):
    x[:, 1:] += 1
    return x


@pytest.mark.parametrize(
    "write",
    [
        lambda x: assigned(x, slice(1, None), slice(None, -1)),
        lambda x: x.sub_(x[0]),
        lambda x: x[1:].copy_(x[:-1]),
    ],
)
def test_a_write_that_may_overlap_does_not_pass(write):
    assert isinstance(really(write, [torch.ones(3, 4)]), RuntimeError)

    def forward(x: torch.Tensor):
        return write(x)

    assert pc.check(forward, abstract("[n,4]")).verdict == "undecided"


@pytest.mark.parametrize(
    "write",
    [
        raised,
        lambda x: x.mul_(x),
        lambda x: x[:, :2].add_(x[..., 2:]),
        lambda x: assigned(x, (..., 0), (..., 1)),
        lambda x: x.sub_(x[:, :1].clone()),
    ],
)
def test_the_same_view_or_a_disjoint_one_is_a_source_like_any_other(write):
    agree(write, "[n,4]")
