"""How a fault in PyTorch source is worded."""

import pytest
from torch_calls import Calling, abstract, torch

import primcheck as pc

CALLS = {
    "add": lambda x: x + x[:, :2],
    "matmul": lambda x: x @ x,
    "cat": lambda x: torch.cat([x, x.T]),
    "view": lambda x: x.view(5),
    "reshape": lambda x: x.flatten().reshape(5),
    "topk": lambda x: x.topk(9),
    "conv1d": lambda x: torch.nn.functional.conv1d(x, x[None, :1]),
    "masked_fill": lambda x: x.masked_fill(x[:, :2] > 0, 1.0),
    "index_select": lambda x: x.index_select(1, torch.tensor([7])),
    "gather": lambda x: x.gather(1, torch.tensor([[7]])),
    "scatter": lambda x: x.scatter(1, torch.tensor([[7]]), 1.0),
    "index_add": lambda x: x.index_add(1, torch.tensor([7]), x[:, :1]),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_fault_is_reported_once_and_names_pytorchs_function(name):
    (error,) = pc.check(Calling(CALLS[name]), abstract("[2,3]")).errors
    assert error.op == name
    assert error.message.startswith(f"{name} needs")


def test_equal_nodes_of_two_functions_keep_their_names():
    report = pc.check(Calling(lambda x: (torch.cat([x, x.T]), torch.concat([x, x.T]))), abstract("[2,3]"))
    assert [error.op for error in report.errors] == ["cat", "concat"]


@pytest.mark.parametrize("name", ["embedding", "Transpose", "matmul"])
def test_a_parameter_may_have_the_name_of_a_function(name):
    model = Calling(lambda ids: torch.embedding(getattr(model, name), ids) @ getattr(model, name).T)
    model.register_parameter(name, torch.nn.Parameter(torch.zeros(9, 4)))
    assert pc.check(model, abstract("int64[n,s]")).outputs["output"].shape == ("n", "s", 9)
