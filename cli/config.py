"""The `[tool.primcheck]` table of pyproject.toml."""

from __future__ import annotations

import contextlib
import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..formats.io.text import decode
from ..report.places import split_function
from .options import InputSpec, UsageError, pick, read_codes, read_sizes, read_spec, read_target
from .settings import Settings
from .silencing import NodeIgnore
from .values import read_value

_GENERAL_KEYS = ("target", "select", "ignore", "strict", "models")
_PER_NODE = "per-node-ignores"
_MODEL_KEYS = ("dims", "assume", "inputs", "values", "expect", "target", "select", "ignore", "strict", _PER_NODE)
_CONTRACT_KEYS = set(_MODEL_KEYS) - set(_GENERAL_KEYS)
_LOOKALIKES = {"\u00a0": "no-break spaces", "\u201c": "curly quotes"}  # text that was pasted brings them


class ModelTable(NamedTuple):
    pattern: str
    subjects: tuple[str, ...]  # the files and folders that the pattern matches
    settings: Settings


class Config(NamedTuple):
    path: str | None = None
    general: Settings = Settings()
    models: tuple[ModelTable, ...] = ()

    def settings_for(self, subject: str) -> Settings:
        """The general settings, then those of each table that matches, in the file's order."""
        settings = self.general
        for table in self.tables_for(subject):
            settings = settings.then(table.settings)
        return settings

    def tables_for(self, subject: str) -> list[ModelTable]:
        return [table for table in self.models if any(_covers(each, subject) for each in table.subjects)]

    def subjects(self) -> list[str]:
        return [subject for table in self.models for subject in table.subjects]

    def strays(self) -> list[str]:
        """A message for each table that matches nothing, and whose contract would so go unchecked."""
        return [f"{self.path}: no file matches the model `{each.pattern}`" for each in self.models if not each.subjects]


def _covers(configured: str, subject: str) -> bool:
    (outer, wanted), (inner, function) = split_function(configured), split_function(subject)
    return wanted in (None, function) and Path(inner).resolve().is_relative_to(Path(outer).resolve())


def find_config(start: Path | None = None) -> Config:
    """That of the nearest pyproject.toml that has one, from `start` or the working directory upwards."""
    start = start or Path.cwd()
    for folder in (start, *start.parents):
        path = os.path.relpath(folder / "pyproject.toml")
        if _mentions_us(path) and (table := _our_table(_document(path))) is not None:
            return _config(path, table)
    return Config()


def _mentions_us(path: str) -> bool:
    """A file that does not is not ours to parse, or to complain of."""
    try:
        return "primcheck" in decode(Path(path).read_bytes(), "replace")
    except OSError:
        return False


def read_config(path: str) -> Config:
    """That of a named file, which holds a `[tool.primcheck]` table, or the same keys at its top."""
    document = _document(path)
    table = _our_table(document)
    if table is None and document.keys() & {"tool", "project", "build-system"}:
        raise UsageError(f"{path} has no [tool.primcheck] table")
    return _config(path, document if table is None else table)


def _our_table(document: dict[str, Any]) -> Any:
    tools = document.get("tool")
    return tools.get("primcheck") if isinstance(tools, dict) else None


def _document(path: str) -> dict[str, Any]:
    import tomllib

    text = _text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        pasted = next((f"; retype its {name}" for char, name in _LOOKALIKES.items() if char in text), "")
        raise UsageError(f"{path} is not valid TOML: {error}{pasted}") from None


def _text(path: str) -> str:
    try:
        return decode(Path(path).read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None


@contextlib.contextmanager
def _within(where: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None


def _config(path: str, table: Any) -> Config:
    with _within(f"{path}: [tool.primcheck]"):
        if misplaced := _table(table).keys() & _CONTRACT_KEYS:
            raise UsageError(
                f'`{min(misplaced)}` belongs to a model; put it under [tool.primcheck.models."model.onnx"]'
            )
        entries = _entries(table, _GENERAL_KEYS)
        general = _settings(entries)
        general = general._replace(target=None, general_target=general.target)
        with _within("models"):
            tables = _table(entries.get("models", {}))
    models = []
    for pattern, entry in tables.items():
        with _within(f'{path}: [tool.primcheck.models."{pattern}"]'):
            _refuse_unquoted(pattern, _table(entry))
            entries, subjects = _entries(entry, _MODEL_KEYS), _matches(os.path.dirname(path), pattern)
            is_shared = len(subjects) > 1 or any(map(os.path.isdir, subjects))
            with _within(_PER_NODE):
                pairs = _codes_by_node(entries.get(_PER_NODE, {}))
                ignores = tuple(NodeIgnore(node, code, path, pattern, is_shared) for node, code in pairs)
            settings = _settings(entries, os.path.dirname(path))._replace(node_ignores=ignores)
            models.append(ModelTable(pattern, subjects, settings))
    return Config(path, general, tuple(models))


def _refuse_unquoted(pattern: str, entry: dict[str, Any]) -> None:
    for suffix in entry.keys() & {"onnx", "onnxtxt", "mindir"}:
        raise UsageError(f'a file name needs quotes: [tool.primcheck.models."{pattern}.{suffix}"]')


def _matches(folder: str, pattern: str) -> tuple[str, ...]:
    file, function = split_function(pattern.strip().replace("\\", "/"))
    if "\0" in file:
        raise UsageError("this is not a path")
    literal = os.path.exists(os.path.join(folder, file))
    found = [file] if literal else sorted(glob.glob(file, root_dir=folder or None, recursive=True))
    return tuple(os.path.normpath(os.path.join(folder, each)) + (f":{function}" if function else "") for each in found)


def _entries(table: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {pick(key, keys, "key"): value for key, value in table.items()}


def _settings(entries: dict[str, Any], folder: str = "") -> Settings:
    settings = Settings()
    for key, value in entries.items():
        with _within(key):
            match key:
                case "dims":
                    dims = tuple((name, read_sizes(text)) for name, text in _flattened(value))
                    settings = settings._replace(dims=dims)
                case "inputs":
                    inputs = tuple((name, InputSpec(*read_spec(text))) for name, text in _flattened(value))
                    settings = settings._replace(inputs=inputs)
                case "expect":
                    expect = tuple((name, read_spec(text)) for name, text in _flattened(value))
                    settings = settings._replace(expect=expect)
                case "values":
                    values = tuple((name, read_value(text, folder)) for name, text in _flattened(value))
                    settings = settings._replace(values=values)
                case "assume":
                    settings = settings._replace(assume=_texts(value))
                case "target":
                    settings = settings._replace(target=read_target(str(value)))
                case "select":
                    settings = settings._replace(select=read_codes(_texts(value)) or None)
                case "ignore":
                    settings = settings._replace(ignore=read_codes(_texts(value)))
                case "strict" if isinstance(value, bool):
                    settings = settings._replace(strict=value)
                case "strict":
                    raise UsageError("expected true or false, without quotes")
    return settings


def _table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"expected a table, but got {value!r}")
    return value


def _codes_by_node(table: Any) -> Iterator[tuple[str, str]]:
    for node, value in _leaves(table):
        with _within(f"`{node}`"):
            if not (codes := read_codes(_texts(value))):
                raise UsageError('name the codes to silence, as in ["declared-shape"]')
        yield from ((node, code) for code in sorted(codes))


def _flattened(table: Any) -> Iterator[tuple[str, str]]:
    return ((name, str(value)) for name, value in _leaves(table))


def _leaves(table: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each name and its value. TOML reads the unquoted name `net.dyn.0` as nested tables."""
    for name, value in _table(table).items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _texts(value: Any) -> tuple[str, ...]:
    texts = [value] if isinstance(value, str) else value
    if not (isinstance(texts, list) and all(isinstance(each, str) for each in texts)):
        raise UsageError(f"expected a list of strings, but got {value!r}")
    return tuple(texts)
