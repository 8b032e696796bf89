"""Prints what one ONNX Runtime can do, as JSON. `generate.py` runs this with each runtime on the path.

It reads its models from standard input, so that it needs nothing but the runtime and NumPy.
"""

from __future__ import annotations

import base64
import json
import os
import signal
import sys
from typing import Any

import numpy as np
import onnxruntime
from onnxruntime.capi import _pybind_state as registry

PROVIDER = "CPUExecutionProvider"
MAX_SECONDS = 10


def outcome(model: bytes) -> str:
    """`refused` on loading, `fails` on inputs of ones, or `gives` and the shapes of the outputs."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(model, options, providers=[PROVIDER])
    except Exception:
        return "refused"
    feeds = {each.name: np.ones(_shape(each.shape), _dtype(each.type)) for each in session.get_inputs()}
    try:
        results = session.run(None, feeds)
    except Exception:
        return "fails"
    return " ".join(["gives", *(str(list(np.shape(each))) for each in results)])


def in_a_fork(model: bytes) -> str:
    """Some models crash a release or make it hang, which counts as failing."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        signal.alarm(MAX_SECONDS)  # its default action ends the process
        os.write(writing, outcome(model).encode())
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        said = pipe.read()
    os.waitpid(child, 0)
    return said or "fails"


def _shape(dims: list[int | str | None]) -> list[int]:
    """A dim that is named like `n3` is dynamic to the runtime, and is run at 3."""
    return [dim if isinstance(dim, int) else int(str(dim).lstrip("abcdefghijklmnopqrstuvwxyz")) for dim in dims]


def _dtype(spelling: str) -> str:
    name = spelling.removeprefix("tensor(").removesuffix(")")
    return {"float": "float32"}.get(name, name)


def schemas() -> list[dict[str, Any]]:
    return [
        {
            "domain": each.domain,
            "name": each.name,
            "since": each.since_version,
            "deprecated": each.deprecated,
            "inputs": [(formal.name, formal.typeStr) for formal in each.inputs],
            "outputs": [(formal.name, formal.typeStr) for formal in each.outputs],
            "most": (each.max_input, each.max_output),
            "attributes": sorted(each.attributes),
        }
        for each in registry.get_all_operator_schema()
    ]


def kernels() -> list[dict[str, Any]]:
    return [
        {"domain": each.domain, "name": each.op_name, "versions": each.version_range, "types": each.type_constraints}
        for each in registry.get_all_opkernel_def()
        if each.provider == PROVIDER
    ]


def main() -> None:
    onnxruntime.set_default_logger_severity(4)
    outcomes = {name: in_a_fork(base64.b64decode(model)) for name, model in json.load(sys.stdin).items()}
    json.dump({"schemas": schemas(), "kernels": kernels(), "outcomes": outcomes}, sys.stdout)


if __name__ == "__main__":
    main()
