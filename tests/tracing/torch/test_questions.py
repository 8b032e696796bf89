import pytest
from torch_calls import agree, torch


@pytest.mark.parametrize(
    "call",
    [
        lambda x: (x.size(0), x.size(-1), x.shape[1], x.numel(), x.dim(), x.element_size()),
        lambda x: x.size(2),
        lambda x: (x.is_floating_point(), x.is_complex(), x.is_cuda, isinstance(x.shape, torch.Size)),
        lambda x: (isinstance(x.shape[0], int), isinstance(x.shape[0], torch.SymInt), torch.is_tensor(x)),
        lambda x: len(x),
        lambda x: bool(x),
        lambda x: (x.half(), x.long(), x.bool(), x.to(torch.int8), x.to("cpu", torch.float64), x.to(x.int())),
        lambda x: (x.type(torch.LongTensor), x.type_as(x.double()), x.type(x.half().type()), x.to(dtype=int)),
        lambda x: (x.float() is x, x.to(x.device) is x, x.to(torch.float32, copy=True) is x),
    ],
)
def test_questions_and_conversions(call):
    agree(call, "[n,m]")
