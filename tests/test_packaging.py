import subprocess
import sys
import tomllib
from pathlib import Path

import primcheck as pc

ROOT = Path(__file__).parents[1]


def test_the_list_of_packages_is_whole():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    layers = [init.parent for init in ROOT.glob("*/__init__.py")]
    found = [init.parent.relative_to(ROOT).parts for layer in layers for init in layer.rglob("__init__.py")]
    assert sorted(listed) == sorted(["primcheck", *(".".join(("primcheck", *parts)) for parts in found)])


def test_the_root_holds_no_other_module():
    assert sorted(path.name for path in ROOT.glob("*.py")) == ["__init__.py", "__main__.py"]


def test_the_version_is_stated_alike():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] == pc.__version__


def test_every_public_name_exists_and_is_documented():
    reference = (ROOT / "docs" / "api.md").read_text()
    assert [name for name in pc.__all__ if getattr(pc, name) is None or f"`{name}" not in reference] == []


def test_rare_onnx_operators_load_on_demand(tmp_path):
    code = """if True:
        import pkgutil, sys
        import primcheck as pc
        from primcheck.formats.onnx import operators

        def unloaded():
            names = (each.name for each in pkgutil.iter_modules(operators.__path__))
            return {name for name in names if f"{operators.__name__}.{name}" not in sys.modules}

        pc.check(sys.argv[1])
        assert {"attention", "text", "extensions"} <= unloaded()
        assert operators.find_entry("", "TopK") and "text" in unloaded()
        assert operators.find_entry("com.microsoft", "FusedConv")
        assert operators.find_entry("", "NoSuchOperator") is None and not unloaded()
    """
    subprocess.run([sys.executable, "-c", code, ROOT / "examples" / "unet.onnx"], cwd=tmp_path, check=True)


def test_importing_loads_only_numpy_and_attrs(tmp_path):
    code = "import sys; from primcheck import ops; print(*{'onnx', 'ml_dtypes', 'rich', 'google'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, check=True).stdout.strip()
        == b""
    )
