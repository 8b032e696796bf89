"""Users' own primitives as ONNX operators, and the modules that define them."""

from __future__ import annotations

import ast
import importlib
import importlib.util
import os
import re
import sys
import traceback
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

import attrs

from ..abstract import Abstract, AbstractTensor
from ..checks import CheckAndConvert, CheckError, LoadError, make_error, to_dtype
from ..graph import Weight
from ..primitives import Primitive
from ..primitives.core.signature import Signature, parameter_of

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from ..formats.onnx.table import Lowering, OnnxNode

ENTRY_POINTS = "primcheck.plugins"
_CALL = re.compile(r"(.+?:[\w.]+)(\(.*\))", re.DOTALL)
P = TypeVar("P", bound=type[Primitive])


def onnx_operator(domain: str, name: str | None = None, *, attributes: Mapping[str, str] = {}) -> Callable[[P], P]:
    """Make the decorated primitive the ONNX operator `name` of `domain`; by default it has the name of the class.

    A node's inputs are the operands, and its attributes the `attrs` fields of the same names.
    `attributes` maps the name of an ONNX attribute onto that of a field, where they differ.
    """
    if not isinstance(domain, str):
        raise TypeError('`onnx_operator` needs a domain, as in `@onnx_operator("com.example")`')

    def register(primitive: P) -> P:
        from ..formats.onnx.table import canonical_domain, operator

        if not (isinstance(primitive, type) and issubclass(primitive, Primitive)):
            raise TypeError(f"`onnx_operator` decorates a subclass of Primitive, but got {primitive!r}")
        if unknown := [field for field in attributes.values() if field not in _fields(primitive)]:
            raise TypeError(f"{primitive.__name__} has no field `{unknown[0]}`")

        @operator(name or primitive.__name__, domain=canonical_domain(domain))
        def entry(node: OnnxNode) -> Lowering:
            return _lowered(primitive, node, attributes)

        return primitive

    return register


def _fields(primitive: type[Primitive]) -> dict[str, attrs.Attribute[Any]]:
    return {field.alias: field for field in getattr(primitive, "__attrs_attrs__", ()) if field.init}


def _lowered(primitive: type[Primitive], node: OnnxNode, renamed: Mapping[str, str]) -> Lowering:
    from ..formats.onnx.table import Lowering

    spelling = {field: attribute for attribute, field in renamed.items()}
    fields = {spelling.get(name, name): field for name, field in _fields(primitive).items()}
    for name in node.attributes:
        if name not in fields:
            has = f"it has {', '.join(fields)}" if fields else None
            raise make_error("attribute-type", f"{node.op_type} has no attribute `{name}`", has)
    given = {
        field.alias or field.name: _field_value(node, name, field)
        for name, field in fields.items()
        if name in node.attributes or field.default is attrs.NOTHING
    }
    try:
        action = primitive(**given)
    except CheckError:
        raise
    except (TypeError, ValueError) as error:  # from a validator of `attrs`, whose first argument is the message
        code = "attribute-type" if isinstance(error, TypeError) else "invalid-attribute"
        raise make_error(code, f"{node.op_type} has a bad attribute: {next(iter(error.args), '')}") from None
    return Lowering(action, constraints=partial(_check_dtypes, primitive.signature))


def _field_value(node: OnnxNode, name: str, field: attrs.Attribute[Any]) -> Any:
    """ONNX writes bools and dtypes as ints."""
    value = node[name]
    if isinstance(value, Weight):
        return value.load()
    if isinstance(value, int) and field.converter is to_dtype:  # type: ignore[comparison-overlap]
        return node.dtype(name, takes_zero=True)
    is_flag = field.type in (bool, "bool") or isinstance(field.default, bool)
    return bool(value) if is_flag and value in (0, 1) else value


def _check_dtypes(signature: Signature, check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
    """The signature stands in for a schema. Nodes are never promoted, so promoted operands need one dtype."""
    tensors = [
        (parameter_of(signature, i), x) for i, x in enumerate(inputs) if isinstance(x, AbstractTensor) and signature
    ]
    for parameter, x in tensors:
        if parameter.dtypes is not None:
            check.dtype(x, parameter.dtypes)
    if not check.failed:
        check.same_dtype(x for parameter, x in tensors if parameter.promote)


def installed_plugins() -> list[EntryPoint]:
    from importlib import metadata

    return list(metadata.entry_points(group=ENTRY_POINTS))


def load_plugins(specs: Iterable[str | os.PathLike[str]] = ()) -> None:
    """Import the installed `primcheck.plugins` entry points, and then `specs`: module names, or paths of files.

    Each is imported once. Raises LoadError if one is missing or fails.
    """
    for entry_point in installed_plugins():
        with _blaming(f"the installed plugin `{entry_point.name}`"):
            entry_point.load()
    for spec in specs:
        _import(os.fspath(spec), "the plugin")


def load_function(target: str) -> Callable[..., Any]:
    """The function or the model that `file.py:name` or `package.module:name` names. This runs the module.

    `file.py:build(depth=2)` is what that call returns. Its arguments are literals.
    """
    call = _CALL.fullmatch(target)
    spec, _, name = (call[1] if call else target).rpartition(":")
    args, keywords = _literal_arguments(call[2]) if call else ([], {})
    if not spec or not name:
        raise LoadError(f"{target} names no function; write it as FILE.py:FUNCTION")
    found: Any = _import(spec, "the module")
    for part in name.split("."):
        if not hasattr(found, part):
            own = [key for key, value in vars(found).items() if hasattr(value, "__primcheck_inputs__")]
            raise LoadError(f"{spec} has no `{name}`" + (f"; it declares inputs for {', '.join(own)}" if own else ""))
        found = getattr(found, part)
    if not callable(found):
        raise LoadError(f"`{name}` in {spec} is {type(found).__name__}, not a function")
    if call:
        with _blaming(f"the model {target}"):
            found = found(*args, **keywords)
        if not callable(found):
            raise LoadError(f"{target} returns {type(found).__name__}, not a function or a model")
    elif isinstance(found, type) and (hasattr(found, "construct") or hasattr(found, "forward")):
        raise LoadError(f"`{name}` in {spec} is a class; build the model, as in '{target}()'")
    return found  # type: ignore[no-any-return]


def _literal_arguments(text: str) -> tuple[list[Any], dict[str, Any]]:
    """Those of `(1, depth=2)`."""
    try:
        call = ast.parse(f"call{text}", mode="eval").body
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and all(each.arg for each in call.keywords):
            keywords = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
            return list(map(ast.literal_eval, call.args)), keywords
    except (SyntaxError, ValueError, TypeError):
        pass
    raise LoadError(f"cannot read the arguments {text}: they must be literals, as in (18, classes=10, mode='same')")


def _import(spec: str, role: str) -> ModuleType:
    is_path = spec.lower().endswith(".py") or os.sep in spec
    if is_path and not os.path.isfile(spec):
        raise LoadError(f"cannot load {role} {spec}: there is no such file")
    with _blaming(f"{role} {spec}"):
        return _import_file(Path(spec)) if is_path else importlib.import_module(spec)


def _import_file(path: Path) -> ModuleType:
    """As when Python runs a script, the file can import those beside it, and they get this same module."""
    from importlib.machinery import SourceFileLoader

    full = path.resolve()
    if str(full.parent) not in sys.path:
        sys.path.append(str(full.parent))
    name = path.stem
    if not name.isidentifier() or _file_of(name) != full:
        name = f"_primcheck_plugin_{zlib.crc32(os.fsencode(full)):x}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, full, loader=SourceFileLoader(name, str(full)))
        assert spec is not None and spec.loader is not None
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _file_of(name: str) -> Path | None:
    """The file that `import name` would give."""
    importlib.invalidate_caches()
    spec = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else importlib.util.find_spec(name)
    return Path(spec.origin).resolve() if spec and spec.origin else None


@contextmanager
def _blaming(subject: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.name == "<module>"]
        where = f" at {frames[-1].filename}:{frames[-1].lineno}" if frames else ""
        reason = " ".join(str(error).split())
        raise LoadError(f"cannot load {subject}: {type(error).__name__}{where}: {reason}") from error
