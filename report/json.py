"""A report as JSON. `schema.json`, beside this file, describes it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..abstract import (
    Abstract,
    AbstractMap,
    AbstractOptional,
    AbstractScalar,
    AbstractSequence,
    AbstractTensor,
    AbstractTuple,
    Dim,
    DType,
    dim_text,
    unknown_dtype,
)
from ..checks import Diagnostic, Label, Location, Origin
from ..graph.verdict.conclusion import Condition, ElementCondition, Unchecked
from ..graph.verdict.contract import ContractResult, Expectation
from ..graph.verdict.result import Result, Silenced

SCHEMA_VERSION = 1

Json = dict[str, Any]


def document(entries: Iterable[Json]) -> Json:
    """What `--format json` prints, from each file's entry."""
    return {"schema_version": SCHEMA_VERSION, "files": list(entries)}


def to_json(report: Result) -> Json:
    """One file's entry."""
    return {
        "path": report.path,
        "verdict": str(report.verdict),
        "target": report.target,
        "symbols": dict(report.symbols),
        "inputs": {name: value_json(value) for name, value in report.inputs.items()},
        "outputs": {name: value_json(value) for name, value in report.outputs.items()},
        "assumptions": [str(each) for each in report.assumptions],
        "conditions": [_condition(each) for each in report.conditions],
        "element_conditions": [element_condition_json(each) for each in report.element_conditions],
        "unchecked": [unchecked_json(each) for each in report.unchecked],
        "contract": report.contract and contract_json(report.contract),
        "diagnostics": [diagnostic_json(each) for each in report.diagnostics],
        "silenced": [_silenced(each) for each in report.silenced],
    }


def value_json(value: Abstract) -> Json:
    """A dtype and a shape. What is not a tensor has no shape, and says what it is under `kind` and `text`."""
    if isinstance(value, AbstractTensor):
        return {"dtype": _dtype(value.dtype), "shape": None if value.rank is None else list(map(_dim, value.shape))}
    if isinstance(value, AbstractScalar):
        return {"dtype": _dtype(value.dtype), "shape": [], "kind": "scalar", "text": str(value)}
    kinds = {AbstractSequence: "sequence", AbstractOptional: "optional", AbstractMap: "map", AbstractTuple: "tuple"}
    dtype = _dtype(value.dtype) if isinstance(value, AbstractSequence) else None
    return {"dtype": dtype, "shape": None, "kind": kinds.get(type(value), "none"), "text": str(value)}


def _dtype(dtype: DType) -> str | None:
    return None if dtype is unknown_dtype else dtype.name


def _dim(dim: Dim) -> int | str | None:
    if isinstance(dim, int):
        return dim
    text = dim_text(dim)
    return None if text == "?" else text


def _condition(condition: Condition) -> Json:
    return {
        "expr": condition.expr,
        "main_case": condition.main_case,
        "when": condition.when,
        "values": list(condition.values),
        "origins": list(condition.origins),
        "imposed_by": [
            {
                "value": each.value,
                "node": each.node,
                "op": each.op,
                "message": each.message,
                "location": _location(each.location),
            }
            for each in condition.imposed_by
        ],
    }


def element_condition_json(condition: ElementCondition) -> Json:
    low, high = _dim(condition.min), _dim(condition.max)
    return {"input": condition.input, "min": low, "max": high, "values": list(condition.values)}


def unchecked_json(entry: Unchecked) -> Json:
    location = _location(entry.location)
    return {"value": entry.value, "needs": entry.needs, "node": entry.node, "op": entry.op, "location": location}


def contract_json(contract: ContractResult) -> Json:
    return {
        "status": contract.status,
        "terms": list(contract.terms),
        "counterexample": None if contract.counterexample is None else dict(contract.counterexample),
        "nearest": [dict(each) for each in contract.nearest],
        "expected": [_expectation(each) for each in contract.expected],
    }


def _expectation(expectation: Expectation) -> Json:
    sizes = None if expectation.counterexample is None else dict(expectation.counterexample)
    return {
        "output": expectation.output,
        "type": expectation.type,
        "status": expectation.status,
        "counterexample": sizes,
    }


def diagnostic_json(diagnostic: Diagnostic) -> Json:
    return {
        "code": diagnostic.code,
        "severity": str(diagnostic.severity),
        "message": diagnostic.message,
        "node": diagnostic.node,
        "op": diagnostic.op,
        "value": diagnostic.value,
        "origins": list(diagnostic.origins),
        "location": _location(diagnostic.location),
        "help": diagnostic.help,
        "cause": diagnostic.cause,
        "culprit": diagnostic.culprit,
        "labels": [_label(each) for each in diagnostic.labels],
    }


def _silenced(entry: Silenced) -> Json:
    by = {"file": entry.by.file, "line": entry.by.line, "reason": entry.by.reason or None}
    return diagnostic_json(entry.finding) | {"silenced_by": by}


def _label(label: Label) -> Json:
    return {
        "input": label.input,
        "name": label.name,
        "aspect": label.aspect,
        "index": label.index,
        "type": None if label.abstract is None else value_json(label.abstract),
        "chain": [_origin(each) for each in label.chain],
    }


def _origin(origin: Origin) -> Json:
    return {
        "value": origin.value,
        "kind": origin.kind,
        "text": origin.text,
        "node": origin.node,
        "op": origin.op,
        "location": _location(origin.location),
    }


def _location(location: Location | None) -> Json | None:
    return None if location is None else {"file": location.file, "line": location.line, "code": location.code}
