"""Calls whose results have no elements, of which PyTorch asks less."""

import pytest
from torch_calls import Calling, abstract, agree, torch

import primcheck as pc


def beyond():
    return torch.tensor([7])


def assigned(x):
    x = x.clone()
    x[:, beyond()] = 1.0
    return x


CALLS = {
    "an index": lambda x: x[:, beyond()],
    "a first index": lambda x: x[beyond()],
    "a list": lambda x: x[..., [-7]],
    "two indices": lambda x: x[beyond(), :, beyond()],
    "a mask and an index": lambda x: x[torch.ones(x.shape[0], dtype=torch.bool), :, beyond()],
    "an assignment": assigned,
    "index_put": lambda x: x.index_put((beyond(),), torch.tensor(1.0)),
    "index_fill": lambda x: x.index_fill(1, beyond(), 1.0),
    "index_add": lambda x: x.index_add(1, beyond(), x.new_ones(x.shape[0], 1, x.shape[2])),
    "index_copy": lambda x: x.index_copy(1, beyond(), x.new_ones(x.shape[0], 1, x.shape[2])),
    "index_select": lambda x: x.index_select(1, beyond()),
}


@pytest.mark.parametrize("spec", ["[0,3,2]", "[1,0,2]", "[1,3,0]", "[0,0,2]", "[1,0,0]", "[1,3,2]"])
@pytest.mark.parametrize("name", CALLS)
def test_an_index_out_of_range_is_a_fault_where_pytorch_reads_it(name, spec):
    agree(CALLS[name], spec)


@pytest.mark.parametrize(
    ("spec", "verdict"),
    [
        ("[1,2,2,5]", "undecided"),
        ("[2,2,5]", "undecided"),
        ("float64[1,2,2,5]", "invalid"),
        ("[1,2,2,1]", "invalid"),
        ("[1,2,3,5]", "valid"),
        ("[1,2,h,5]", "conditional"),
    ],
)
def test_an_empty_transposed_convolution_is_a_fault_only_with_every_kernel(spec, verdict):
    subject = Calling(lambda x: torch.conv_transpose2d(x, x.new_ones(2, 2, 3, 3), padding=2))
    assert pc.check(subject, abstract(spec)).verdict == verdict


@pytest.mark.parametrize("function", [torch.index_add, torch.index_copy])
def test_an_empty_vector_has_no_place_for_an_index(function):
    agree(lambda x: function(x, 0, beyond(), x.new_ones(1)), "[0]")
