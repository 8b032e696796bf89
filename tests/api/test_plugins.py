import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest
from onnx_text import graph_of

import primcheck as pc
from primcheck.api.plugins import load_function, load_plugins
from primcheck.checks import to_dtype

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "custom_primitive.py"
X = np.arange(6, dtype=np.float32)


@pytest.fixture
def fold():
    return load_function(f"{EXAMPLE}:Fold")


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])


def folding(attributes, dtype="float"):
    return graph_of(f"g ({dtype}[n] x) => (y) {{ y = com.example.Fold{attributes}(x) }}")


def test_a_primitive_works_eagerly_traced_and_in_onnx(fold):
    assert fold(3)(pc.Tensor(X)).tolist() == [3, 12]
    pc.testing.check_rules(fold(3), X)
    for graph in pc.trace(fold(3), pc.AbstractTensor(("n",), "float32")), folding("<size = 3>"):
        assert [each.expr for each in pc.check(graph).conditions] == ["n % 3 == 0"]
        assert [each.tolist() for each in pc.run(graph, [X]).values()] == [[3, 12]]


@pytest.mark.parametrize(
    ("attributes", "dtype", "code"),
    [
        ("<sise = 3>", "float", "attribute-type"),
        ("<size = 1.5>", "float", "attribute-type"),
        ("<size = 0>", "float", "invalid-attribute"),
        ("", "int32", "unsupported-dtype"),
    ],
)
def test_a_node_is_held_to_the_fields_and_the_signature(fold, attributes, dtype, code):
    assert [each.code for each in pc.check(folding(attributes, dtype)).diagnostics] == [code]


def test_attributes_are_renamed_and_converted():
    @pc.onnx_operator("com.example", "Retyped", attributes={"to": "dtype"})
    @attrs.frozen
    class Retype(pc.Primitive):
        dtype: pc.DType = attrs.field(converter=to_dtype)
        quietly: bool = False

        signature = (pc.Operand("x"),)

    graph = graph_of("g (float[n] x) => (y) { y = com.example.Retyped<to = 6, quietly = 1>(x) }")
    assert repr(graph.nodes[0].operation.action) == repr(Retype(pc.int32, True))
    missing = graph_of("g (float[n] x) => (y) { y = com.example.Retyped(x) }")
    assert [each.code for each in pc.check(missing).diagnostics] == ["attribute-type"]


def test_registering_an_operator_does_not_import_onnx():
    code = f"import runpy, sys; runpy.run_path({str(EXAMPLE)!r}); sys.exit('onnx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_file_is_imported_once_and_can_import_its_neighbours(tmp_path):
    (tmp_path / "plugin_counter.py").write_text("loads = []")
    (tmp_path / "my-plugin.py").write_text("import plugin_counter; plugin_counter.loads.append(1)")
    load_plugins([tmp_path / "my-plugin.py", str(tmp_path / "my-plugin.py"), "plugin_counter"])
    assert sys.modules["plugin_counter"].loads == [1]


def test_a_file_does_not_replace_the_module_of_its_name(tmp_path):
    (tmp_path / "json.py").write_text("def model(): return 1")
    assert load_function(f"{tmp_path}/json.py:model")() == 1
    assert hasattr(sys.modules["json"], "loads")


def test_entry_points_are_loaded(tmp_path, monkeypatch):
    (tmp_path / "installed_plugin.py").write_text("")
    info = tmp_path / "installed_plugin-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: installed-plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[primcheck.plugins]\nmine = installed_plugin\n")
    monkeypatch.syspath_prepend(tmp_path)
    load_plugins()
    assert "installed_plugin" in sys.modules


@pytest.mark.parametrize(
    ("source", "name", "cause"),
    [
        (None, "model", "no such file"),
        ("\n1 / 0", "model", r"ZeroDivisionError at .*broken.py:2"),
        ("def model(:", "model", "SyntaxError"),
        ("raise SystemExit(3)", "model", "SystemExit"),
        ("model = 3", "model", "not a function"),
        ("model = 3", "other", "has no `other`"),
    ],
)
def test_a_bad_target_is_a_load_error_that_names_the_cause(tmp_path, source, name, cause):
    if source is not None:
        (tmp_path / "broken.py").write_text(source)
    with pytest.raises(pc.LoadError, match=cause):
        load_function(f"{tmp_path}/broken.py:{name}")
