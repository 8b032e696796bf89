import pytest
from torch_calls import Calling, abstract, agree, torch

import primcheck as pc

CALLS = {
    "norm": lambda x: x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6),
    "scores": lambda x: (x @ torch.ones(3, 4) / 2).softmax(-1).max(-1),
    "positions": lambda x: torch.arange(x.shape[0]) + 1 < x.shape[0],
    "mask": lambda x: x.masked_fill(torch.ones_like(x, dtype=torch.bool).triu(1), float("-inf")),
    "joined": lambda x: torch.cat([-x, torch.tensor([]), torch.zeros(x.shape[0], 1)], dim=-1),
    "in place": lambda x: x.add_(1).mul_(torch.tensor([1, 2, 3])),
    "choice": lambda x: torch.where(x > 0.5, 1, x).clamp(min=0).sum(0),
}


@pytest.mark.parametrize("name", CALLS)
def test_what_most_models_call(name):
    agree(CALLS[name], "[n,3]")


def test_a_clamp_bounds_an_index_whatever_it_came_from():
    def look_up(x, high):
        buckets = (torch.arange(x.shape[0]).float().sin() * 100).long()
        return torch.ones(16)[buckets.clamp(0, high)]

    assert agree(lambda x: look_up(x, 15), "[n]").verdict == "valid"
    assert pc.check(Calling(lambda x: look_up(x, 16)), abstract("[n]")).verdict == "undecided"


def test_random_integers_are_known_to_lie_within_their_bounds():
    report = agree(lambda x: x[torch.randint(x.shape[0], (2,))], "[n]", values=False)
    assert report.verdict == "valid"
    assert not report.unchecked


def test_the_elements_of_an_empty_tensor_are_not_taken_for_zeros():
    assert pc.check(Calling(lambda x: x[torch.empty(2, dtype=torch.long)]), abstract("[3]")).unchecked


def test_a_refused_dtype_or_number_leaves_the_shape_for_the_next_fault():
    def faulty(x):
        mask = x > 0
        return (x.long().softmax(0) - mask).half().masked_fill(mask, 1) + x.half().masked_fill(mask, -1e9)[:, :2]

    report = pc.check(Calling(faulty), abstract("[n,3]"))
    codes = ["unsupported-dtype", "unsupported-dtype", "invalid-value", "broadcast-mismatch"]
    assert [each.code for each in report.errors] == codes
