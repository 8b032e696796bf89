"""Reads `probes.txt`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

import onnx

_HEADING = re.compile(r"^== ([\w-]+): (.*), in opset (\d+)$", re.MULTILINE)
_HEADER = '<ir_version: 8, opset_import: ["": {}, "local": 1, "com.microsoft": 1, "ai.onnx.ml": 1]>'


class Probe(NamedTuple):
    model: onnx.ModelProto
    outcome: str  # of a release that has the departure


def read_probes() -> dict[str, Probe]:
    _, *parts = _HEADING.split(Path(__file__).with_suffix(".txt").read_text("utf-8"))
    return {
        name: Probe(onnx.parser.parse_model(_HEADER.format(opset) + text), outcome)
        for name, outcome, opset, text in zip(parts[::4], parts[1::4], parts[2::4], parts[3::4], strict=True)
    }
