import os
from pathlib import Path

import numpy as np
import pytest

MODEL = """<ir_version: 10, opset_import: ["" : 18]>
g (int64[t] "ids:0", float[10] table, bool[1] skip) => (float[] y) {
    y = If (skip) <then_branch = a () => (p) { p = Neg (table) },
        else_branch = b () => (q) { q = Gather (table, "ids:0") }>
}"""


@pytest.fixture(autouse=True)
def files(primcheck):
    Path("m.onnxtxt").write_text(MODEL)
    np.save("good.npy", np.array([1, 9], "int32"))
    np.savez("bad.npz", **{"ids:0": np.array([1, 10]), "other": np.zeros(1)})


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("--value ids:0=0..9", 0),
        ("--value ids:0=-10..+9", 0),
        ("--value ids:0=0..10", 1),
        ("--value ids:0=0..10 --value skip=TRUE", 0),
        ("--value ids:0=0..10 --value skip=0", 1),
        ("--value ids:0=good.npy", 0),
        ("--value ids:0=bad.npz", 1),
    ],
)
def test_a_value_is_a_contract(primcheck, options, status):
    assert primcheck(f"check m.onnxtxt --strict {options}").status == status


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--value skip", "write NAME=VALUE"),
        ("--value skip=maybe", "`maybe` is not a value"),
        ("--value skip=2", "cannot hold 2"),
        ("--value ids:0=9..1", "is empty"),
        ("--value ids:0=absent.npy", "absent.npy"),
        ("--value skip=1 --value skip=0", "twice"),
        ("--value skipp=1", "did you mean `skip`"),
        ("--value ids:0=good.npy --dim t=3", "settle `t`"),
    ],
)
def test_a_bad_value_names_its_cause(primcheck, options, complaint):
    result = primcheck(f"check m.onnxtxt {options}")
    assert result.status == 2 and complaint in result.out + result.err


def test_values_can_be_configured_with_files_beside_the_configuration(primcheck, monkeypatch):
    table = '[tool.primcheck.models."m.onnxtxt"]\nvalues = { skip = false, "ids:0" = "good.npy" }\n'
    Path("pyproject.toml").write_text(table)
    os.mkdir("sub")
    monkeypatch.chdir("sub")
    assert primcheck("check --format json").files[0]["contract"]["terms"] == ["t=2", "skip=false", "ids:0=[1, 9]"]
