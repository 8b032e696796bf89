"""Objects and memory that two names share, and the Python values around tensors."""

import dataclasses

import numpy as np
import pytest
from torch_calls import Calling, agree, torch

import primcheck as pc

X = pc.AbstractTensor(("n", 6), "float32")


def array_of_a_tensor():
    tensor = torch.tensor([2])
    return tensor, tensor.numpy()


def tensor_of_an_array(convert):
    array = np.array([2])
    return convert(array), array


PAIRS = [array_of_a_tensor, lambda: tensor_of_an_array(torch.from_numpy), lambda: tensor_of_an_array(torch.as_tensor)]


@pytest.mark.parametrize("pair", PAIRS)
@pytest.mark.parametrize("written", [0, 1])
def test_a_write_to_memory_that_numpy_shares_is_undecided(pair, written):
    def forward(x):
        both = pair()
        x = x + both[0]
        both[written][0] = 3
        return x.view(-1, int(both[1 - written][0]))

    report = pc.check(Calling(forward), X)
    assert report.verdict == "undecided" and "shares its memory" in str(report)


@pytest.mark.parametrize("pair", PAIRS)
def test_shared_memory_may_be_read_and_its_copy_written(pair):
    def forward(x):
        tensor, array = pair()
        tensor = tensor.clone()
        tensor += 1
        return x.view(-1, int(tensor[0]), int(array[0]))

    agree(forward, "[n,6]")


def test_contiguous_gives_its_own_operand_at_size_one():
    def forward(x):
        y = x.t()
        z = y.contiguous()
        return x[:, :2] if z is y else x

    agree(forward, "[n,6]")


def test_a_change_of_shape_that_may_reach_the_operand_of_contiguous_is_undecided():
    def forward(x):
        y = x.t()
        y.contiguous().unsqueeze_(0)
        return y

    assert pc.check(Calling(forward), X).verdict == "undecided"


def test_a_float_that_numpy_computes_from_a_size_is_numpys():
    agree(lambda x: (x[:, :2] if isinstance(np.sqrt(x.shape[0]), np.floating) else x) * np.sqrt(x.shape[0]), "[n,6]")


def test_a_size_times_an_int32_keeps_that_dtype():
    module = Calling(lambda x: torch.tensor(x.shape[0] * np.int32(2)))
    (output,) = pc.check(module, X, dims={"n": (1, 3)}).outputs.values()
    assert str(output.dtype) == str(module(torch.ones(2, 6)).dtype).removeprefix("torch.")


def test_outputs_whose_names_read_alike_are_all_kept():
    report = pc.check(Calling(lambda x: {0: x, "0": x.t()}), X)
    assert {name: str(x) for name, x in report.outputs.items()} == {"0": "float32[n, 6]", "0_": "float32[6, n]"}


def test_a_size_in_a_dataclass_is_an_output():
    result = dataclasses.make_dataclass("Result", ["y", "rows", "columns"])
    assert list(pc.check(Calling(lambda x: result(x, *x.shape)), X).outputs) == ["y", "rows", "columns"]


@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_parameter_says_whether_it_needs_a_gradient(is_frozen):
    layer = torch.nn.Linear(6, 2).requires_grad_(not is_frozen)
    agree(lambda x: layer(x) if layer.weight.requires_grad else x, "[n,6]")


def test_a_buffer_that_was_read_can_still_grow():
    table = torch.arange(6)
    assert pc.check(Calling(lambda x: x[:, table]), X).verdict == "valid"
    assert table.resize_(600).shape == (600,)


def test_two_arrays_of_one_tensor_share_their_memory():
    def forward(x):
        tensor = torch.tensor([2])
        first, second = tensor.numpy(), tensor.numpy()
        first[0] = 3
        return x.new_zeros(int(second[0]))

    assert pc.check(Calling(forward), X).verdict == "undecided"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "call",
    [
        lambda x: torch.tensor([np.sqrt(64) / min(x.shape[0], 4)]),
        lambda x: x * (np.float64(1) / (x.shape[0] - 1)),
        lambda x: x[:, : np.int64(4) // (x.shape[0] - 1)],
    ],
)
def test_a_division_of_numpys_keeps_its_dtype_and_may_be_by_zero(call):
    agree(call, "[n,6]", values=False)


def test_whether_a_view_of_a_parameter_needs_a_gradient_is_undecided():
    layer = torch.nn.Linear(6, 2)
    assert pc.check(Calling(lambda x: layer(x) if layer.weight.t().requires_grad else x), X).verdict == "undecided"
