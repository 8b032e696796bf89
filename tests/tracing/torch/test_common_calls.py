import pytest
from torch_calls import agree, torch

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
