import copy

import pytest
from torch_calls import agree, torch

SIZES = (0, 1, 2, 3)

RESHAPING = [
    lambda x: (x.view(-1), x.view(x.size(0), x.size(1), 2, 2), x.view(size=(-1, 2)), x.view_as(x), x.view(x.dtype)),
    lambda x: x.view(x.shape[0], -1),
    lambda x: x.reshape(3, -1),
    lambda x: x.view(x.shape[0], x.shape[1] / 1, 4),
    lambda x: (x.flatten(), x.flatten(1), torch.flatten(x, 0, 1), x.ravel(), x.flatten(1, 1) is x, x.reshape_as(x.mT)),
    lambda x: x.flatten(2, 1),
    lambda x: (x.unflatten(2, (2, -1)), x.unflatten(-1, (1, 4))),
    lambda x: x.unflatten(1, (2, -1)),
    lambda x: x.unflatten(2, (3, 2)),
    lambda x: x.squeeze(),
    lambda x: (x.squeeze(0), x.squeeze((1, 2)), x.squeeze(dim=-1), x.unsqueeze(-1), torch.unsqueeze(x, 1)),
    lambda x: x.unsqueeze(4),
    lambda x: (torch.atleast_1d(x), torch.atleast_3d(x.flatten()), *torch.atleast_3d(x.flatten(1), x)),
    lambda x: (x.clone(), x.detach(), x.data, copy.deepcopy(x), x.contiguous() is x, x.mT.contiguous()),
    lambda x: (x.is_contiguous(), x.transpose(0, 1).is_contiguous(), x[..., :2].is_contiguous()),
]
REORDERING = [
    lambda x: (x.permute(2, 0, 1), x.permute((0, -1, 1)), x.transpose(0, -1), x.mT, x.swapaxes(0, 1), x.flatten(1).t()),
    lambda x: x.permute(0, 1),
    lambda x: x.permute(0, 1, 1),
    lambda x: x.t(),
    lambda x: (x.movedim(0, -1), x.movedim((0, 1), (2, 0)), x.flatten(1).T),
    lambda x: (x.expand(2, -1, -1, 4), x[:, None].expand(-1, 3, -1, -1), torch.broadcast_to(x, (1, *x.shape))),
    lambda x: x.expand(3, -1, -1),
    lambda x: x.expand(-1, 4),
    lambda x: torch.broadcast_tensors(x, x.transpose(0, 1)),
]
PARTS = [
    lambda x: (x.select(1, -1), x.select(2, 3)),
    lambda x: (x.narrow(1, 1, 2), x.narrow(2, -3, 2)),
    lambda x: x.narrow(1, -2, 2),
    lambda x: (*x.split(3, 2), *torch.split(x, [1, 3], dim=-1), *x.split([1, x.shape[1] - 1], 1)),
    lambda x: x.split([1, 2], 1),
    lambda x: (*x.chunk(2, -1), *x.chunk(3, -1)),
    lambda x: x.chunk(3, 1),
    lambda x: (*x.tensor_split(2, 1), *x.tensor_split([1, 3], dim=0)),
    lambda x: (*x.unbind(2), *x.permute(2, 0, 1)),
    lambda x: (x.unfold(1, 2, 1), x.unfold(2, 2, 2)),
    lambda x: (x.diagonal(), x.diagonal(1, 1, 2), x.diagonal(-1, 2, 0)),
]
SUBSCRIPTS = [
    lambda x: (x[0], x[:, -1], x[..., 1:3], x[None, :, None], x[:, ::2], x[...], x[:], x[()]),
    lambda x: x[:, : x.shape[0]],
    lambda x: x[:, ::-1],
    lambda x: x[0, 0, 0, 0],
    lambda x: x[:, : x.shape[1] / 2],
    lambda x: (x[0, :, [1, 2]], x[[0, 0], :, [1, 2]], x[:, [0], [1, 2]], x[..., [[0], [1]]]),
    lambda x: (x[True], x[False], x[:, True, :, 0]),
    lambda x: x[:, :, [True, False, True, True]],
    lambda x: x.flatten()[[4]],
]


@pytest.mark.parametrize("call", [*RESHAPING, *REORDERING, *PARTS, *SUBSCRIPTS])
def test_views(call):
    agree(call, "[n,m,4]", sizes=SIZES, most=10)


@pytest.mark.parametrize(
    "index", ["int64[k]", "int32[k,2]", "int64[]", "bool[n]", "bool[n,m]", "bool[m]", "bool[]", "[k]", "int16[k]"]
)
def test_a_tensor_as_an_index(index):
    agree(lambda x, i: (x[i], x[i, ..., 1:]), "[n,m,4]", index, sizes=(1, 2, 3), most=6)
