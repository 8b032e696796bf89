import pytest
from torch_calls import Calling, abstract, agree, torch

import primcheck as pc

SIZES = (1, 2, 3)


def written(write):
    def call(x, *others):
        x = x.clone()
        write(x, *others)
        return x

    return call


def assigning(key):
    return written(lambda x, value, *others: x.__setitem__(key(*others) if others else key, value))


@pytest.mark.parametrize(
    ("call", "specs"),
    [
        (lambda x, i: x.gather(1, i), "[n,m] int64[k,2]"),
        (lambda x, i: x.gather(1, i), "[n,m] int32[k]"),
        (lambda x, i: x.gather(0, i), "[n] [k]"),
        (lambda x, i: x.gather(0, i), "[n] int64[]"),
        (lambda x: x.gather(0, torch.tensor([-1])), "[n]"),
        (lambda x: x.index_select(1, torch.arange(x.shape[0])), "[n,m]"),
        (lambda x: x.index_select(1, torch.tensor([-1])), "[n,m]"),
        (lambda x, i: x.index_select(0, i), "[n,m] int64[]"),
        (lambda x, i: x.index_select(0, i), "[n,m] int64[k,1]"),
        (lambda x: x.take(torch.tensor([[-2, 3]])), "[n,m]"),
        (lambda x, i: (x.take_along_dim(i, 1), x.take_along_dim(i)), "[n,m] int64[k,2]"),
        (lambda x: x.take_along_dim(torch.tensor([[-1, 2]]), 1), "[n,m]"),
        (lambda x, mask: x.masked_select(mask), "[n,m] bool[k]"),
        (lambda x: (x.nonzero(), *x.nonzero(as_tuple=True), x.argwhere()), "bool[n,m]"),
        (lambda x, i, y: (x.scatter(1, i, y), x.scatter_add(1, i, y)), "[n,m] int64[k,1] [n,2]"),
        (lambda x, i: (x.scatter(0, i, 2), x.scatter(0, i, value=2.0, reduce="multiply")), "[n,m] int64[2,k]"),
        (lambda x, i, y: x.scatter(0, i, y), "[n] int64[k] float64[k]"),
        (lambda x: x.scatter(0, torch.tensor([-1]), 1.0), "[n]"),
        (lambda x, i, y: x.index_add(1, i, y, alpha=2), "[n,m] int32[k] [n,2]"),
        (lambda x, i, y: x.index_add(0, i, y), "[n,m] int64[k] [k,1]"),
        (lambda x, i, y: x.index_copy(0, i, y), "[n,m] int64[1] [1,k]"),
        (lambda x: x.index_fill(1, torch.tensor([-2]), 3), "[n,m]"),
        (lambda x, i, y: (x.index_put((i,), y), x.index_put((i,), y, accumulate=True)), "[n,m] int64[2] [k]"),
        (lambda x, mask: x.masked_scatter(mask, x * 2), "[n,m] bool[m]"),
        (lambda x, y: x.masked_scatter(torch.ones(2, dtype=torch.bool), y), "[2] [k]"),
        (written(lambda x, y: x.copy_(y)), "[n,m] int64[k]"),
        (written(lambda x, y: x.copy_(y)), "[m] [1,m]"),
        (written(lambda x, y: x.fill_(y)), "[m] [1]"),
        (written(lambda x: (x[0].zero_(), x[:, -1].fill_(3), x.fill_diagonal_(2))), "[n,m]"),
        (written(lambda x: x.fill_diagonal_(2)), "[n,m,2]"),
        (written(lambda x, i: x.scatter_(1, i, 5.0)), "[n,m] int64[k,1]"),
        (written(lambda x: x.t().unsqueeze(0)[..., 1:].mul_(2)), "[n,m]"),
        (written(lambda x: x.chunk(2, 1)[1].detach().view(-1, 1, 2).add_(1)), "[n,4]"),
        (written(lambda x: x.t().reshape(-1).add_(1)), "[n,m]"),
        (written(lambda x: x.t().contiguous().add_(1)), "[n,m]"),
        (written(lambda x: (x + 1).view(-1).add_(1)), "[n,m]"),
        (lambda x: x.clone().unsqueeze_(0).transpose_(0, 2).squeeze_(2), "[n,m]"),
        (assigning((slice(None), slice(1, None))), "[n,m] [k]"),
        (assigning(0), "[n,m] int64[1,1,m]"),
        (assigning((0, 0)), "[n,m] [k]"),
        (assigning([0]), "[n,m] float64[m]"),
        (assigning([0]), "[n,m] float64[]"),
        (assigning([0]), "[n,m] [1,1,k]"),
        (assigning(lambda mask: mask), "[n,m] [] bool[n,k]"),
        (assigning(lambda i: (0, slice(None), i)), "[n,m,2] [k,1] int64[1]"),
        (written(lambda x: x.__setitem__(x > 0.5, x.shape[0])), "[n,m]"),
        (written(lambda x: x.__setitem__(0, [1.0])), "[n,m]"),
        (lambda x: x.as_strided((x.shape[0], 2, 2), (x.stride(0), 1, 1)), "[n,m]"),
        (lambda x: x.t().as_strided((2, 2), (1, 2), 1), "[n,m]"),
        (lambda x: (torch.view_as_real(x), x.real, x.imag), "complex64[n,m]"),
        (lambda x: torch.view_as_complex(x), "[n,m]"),
        (lambda x: torch.view_as_complex(x.t()), "[2,m]"),
        (lambda x: x.imag, "[n]"),
    ],
)
def test_picking_and_writing(call, specs):
    agree(call, *specs.split(), sizes=SIZES, most=8)


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("reduce", ["sum", "prod", "mean", "amax", "min", "median"])
def test_scatter_reduce(reduce, include_self):
    agree(
        lambda x, i: x.scatter_reduce(0, i, x * 3, reduce, include_self=include_self), "[3,m]", "int64[2,m]", sizes=[2]
    )


def test_an_index_that_is_an_input_may_not_be_negative():
    report = agree(lambda x, i: x.index_select(0, i), "[5,3]", "int64[k]", sizes=SIZES)
    assert [(each.min, each.max) for each in report.element_conditions] == [(0, 4)]


def test_a_loop_over_the_few_rows_that_the_data_picks():
    def experts(x):
        total = x.new_zeros(x.shape[0])
        for row in (x.sum(0) > 0).nonzero():
            total = total + x[:, row[0]]
        return total

    assert pc.check(Calling(experts), abstract("[n,3]")).verdict == "valid"
