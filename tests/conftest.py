from pathlib import Path

import onnx
import pytest
from hypothesis import HealthCheck, settings

from primcheck.formats.onnx import reader, versions
from primcheck.formats.onnx.table import NEWEST_OPSETS

HAS_OLD_ONNX = onnx.defs.onnx_opset_version() < NEWEST_OPSETS[""]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """The folder of reference data, which lies beside the checkout and is not part of it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared/corpus")
    return folder


@pytest.fixture(autouse=HAS_OLD_ONNX)
def opsets_of_the_installed_onnx(request, monkeypatch):
    """With an old `onnx`, a test is skipped where it comes to read a node of an opset that is too new."""

    def skipping(domain, opset):
        is_lacking = versions.lacks_schemas(domain, opset)
        if is_lacking and opset <= NEWEST_OPSETS[domain]:
            pytest.skip(f"needs opset {opset}, which onnx {onnx.__version__} lacks")
        return is_lacking

    if request.path.name != "test_versions.py":
        monkeypatch.setattr(reader, "lacks_schemas", skipping)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """So is one whose model is written in a newer text syntax. primcheck itself never lets this error through."""
    try:
        return (yield)
    except onnx.parser.ParseError:
        if HAS_OLD_ONNX:
            pytest.skip(f"needs a text syntax that onnx {onnx.__version__} lacks")
        raise
