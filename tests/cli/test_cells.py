from pathlib import Path

import pytest

SOURCE = """
from mindspore import Tensor, nn, ops

class Net(nn.Cell):
    def __init__(self, width=4, *, table=None):
        super().__init__()
        self.dense = nn.Dense(width, 2)
        if table == "a:b":
            self.table = ops.lgamma(Tensor([1.0]))

    def construct(self, features):
        return self.dense(features)

net = Net()

def misspelt(features):
    return ops.rellu(features)

def stock():
    return nn.Dense(4, 2)
"""
INPUT = "--input", "features=float32[n,4]"


@pytest.fixture(autouse=True)
def source(folder, monkeypatch):
    Path("cells_under_test.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(folder)


@pytest.mark.parametrize("subject", [".py:net", ".py:Net()", ".py:Net(4, table=None)", ":Net(width=4)"])
def test_a_cell_is_a_subject(primcheck, subject):
    (report,) = primcheck("check --format json", f"cells_under_test{subject}", *INPUT).files
    assert (report["verdict"], report["outputs"]["output"]["shape"]) == ("valid", ["n", 2])


def test_a_fault_names_the_layer_and_the_line(primcheck):
    result = primcheck("check", "cells_under_test.py:Net(5)", *INPUT)
    assert result.status == 1
    assert "node dense" in result.out
    assert ":12: return self.dense(features)" in result.out


def test_an_exception_in_a_module_is_put_down_to_its_line(primcheck):
    result = primcheck("check", "cells_under_test:misspelt", *INPUT)
    assert result.status == 2
    assert "cells_under_test.py:17: module 'mindspore.ops' has no attribute 'rellu'" in result.out + result.err


def test_a_stock_layer_has_no_line(primcheck):
    result = primcheck("check", "cells_under_test.py:stock()", "--input", "x=float32[n,k]")
    assert "k == 4" in result.out
    assert "checking.py" not in result.out


def test_building_with_a_name_that_has_no_rule_is_undecided(primcheck):
    (report,) = primcheck("check --format json", "cells_under_test.py:Net(table='a:b')", *INPUT).files
    assert report["verdict"] == "undecided"
    assert "ops.lgamma" in report["diagnostics"][0]["message"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Net", "is a class"), ("Net(k)", "literals"), ("Net(1)(2)", "literals"), ("Net(depth=1)", "depth")],
)
def test_a_bad_subject_is_refused(primcheck, name, cause):
    result = primcheck("check", f"cells_under_test.py:{name}", *INPUT)
    assert result.status == 2
    assert cause in result.out + result.err
