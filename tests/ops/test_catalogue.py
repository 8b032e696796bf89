import importlib
import pkgutil
from pathlib import Path

from primcheck import ops
from primcheck.ops import catalogue

ENTRIES = {entry.name: entry for entry in catalogue.entries()}


def test_the_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "primitives.md"
    assert page.read_text() == catalogue.reference_page(), "run: python -m primcheck.ops.catalogue > docs/primitives.md"


def test_every_module_is_exported_and_no_name_comes_twice():
    modules = [
        importlib.import_module(f"{ops.__name__}.{each.name}")
        for each in pkgutil.iter_modules(ops.__path__)
        if not each.ispkg
    ]
    names = [name for module in modules for name in getattr(module, "__all__", ())]
    assert sorted(names) == sorted(set(ops.__all__))
    assert all(callable(getattr(ops, name)) for name in names)


def test_an_entry_gives_the_signature_dtypes_and_backends():
    assert ENTRIES["Stack"].signature == "Stack(axis=0)(*tensors)"
    assert ENTRIES["Sqrt"].parameters == (("x", "tensor", "floats, complex", "others become float32"),)
    assert {"cpu", "generic"} <= set(ENTRIES["Pow"].backends)


def test_every_primitive_is_documented_and_has_a_generic_kernel():
    assert [name for name, entry in ENTRIES.items() if not entry.doc] == []
    assert [name for name, entry in ENTRIES.items() if "generic" not in entry.backends] == ["Rank", "Shape", "Size"]
