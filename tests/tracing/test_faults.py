import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, ops

ROWS = AbstractTensor(("batch", 8), "float32")


def ones(*shape):
    return np.ones(shape, np.float32)


def found(function, *args):
    """Each finding's code, and the comment on its line."""
    diagnostics = pc.check(function, *(args or [ROWS])).diagnostics
    assert all(each.location.file == __file__ for each in diagnostics)
    return [(each.code, each.location.code.partition("# ")[2]) for each in diagnostics]


def test_three_faults_in_fifty_layers_are_found_in_one_pass():
    def network(x):
        for layer in range(50):
            batch, width = x.shape
            if layer == 7:
                x = x @ ones(9, 8)  # wrong weight
            if layer == 23:
                x = x + ones(7)  # wrong bias
            if layer == 41:
                x = ops.gather(x, ops.zeros((8,)), 1)  # float indices
            x = ops.relu(x.reshape(batch, width) @ ones(8, 8) + ones(8))
        return x

    assert found(network) == [
        ("dim-mismatch", "wrong weight"),
        ("broadcast-mismatch", "wrong bias"),
        ("unsupported-dtype", "float indices"),
    ]


def test_a_repeated_fault_is_found_at_each_line():
    def function(x):
        a = x @ ones(9, 8)  # first
        b = x @ ones(9, 8)  # second
        return a, b

    assert found(function) == [("dim-mismatch", "first"), ("dim-mismatch", "second")]


def test_the_trace_goes_on_past_a_value_of_unknown_rank():
    def function(x):
        lost = ops.Add()(x)  # too few
        rows, columns = lost.shape
        lost = lost.reshape(rows * columns, lost.shape[-1])
        ops.ReLU()("x")  # no tensor
        return lost, x @ x.T @ ones(3)[:, None, None] + ops.stack((x, x.T[:3]))[5]  # last

    assert [line for _, line in found(function)][:3] == ["too few", "no tensor", "last"]


def test_faults_before_an_undecided_branch_are_kept():
    def function(x):
        y = x @ ones(9, 8)  # fault
        return [y] * x.shape[0]  # branch

    assert sorted(found(function)) == [("dim-mismatch", "fault"), ("undecided-branch", "branch")]
    with pytest.raises(pc.CheckError) as raised:
        pc.trace(function, ROWS)
    assert len(raised.value.diagnostics) == 2


def test_a_branch_on_what_a_fault_left_unknown_is_no_second_fault():
    def function(x):
        y = x + ones(7)  # fault
        return y if y.shape[1] == 8 else x

    assert found(function) == [("broadcast-mismatch", "fault")]


def test_a_bad_attribute_is_found_at_its_line():
    def function(x):
        return ops.Stack(axis="first")((x, x))  # attribute

    assert found(function) == [("attribute-type", "attribute")]


def test_the_functions_own_exceptions_pass_through():
    with pytest.raises(ZeroDivisionError):
        pc.check(lambda x: 1 / 0, ROWS)
    assert ops.add(pc.Tensor(1), 1).item() == 2


def test_a_result_that_is_no_tensor_is_refused():
    assert [each.code for each in pc.check(lambda x: (x, "done"), ROWS).diagnostics] == ["argument-kind"]


def test_a_faulty_graph_is_returned_but_does_not_run():
    graph = pc.trace(lambda x: x + ones(7), ROWS)
    assert pc.check(graph).verdict == "invalid"
    with pytest.raises(pc.CheckError):
        pc.run(graph, [ones(1, 8)])
