"""Checks a few nodes written in ONNX's text syntax, where an operand may be a literal: `y = Tile(x, [2, 1])`."""

import re
from ast import literal_eval

import numpy as np
from onnx import numpy_helper
from onnx_text import model_of

import primcheck as pc
from primcheck.abstract import evaluate

# A number or a nested list of them, in an operand's place. Attributes follow an `=`, and dims a `[`.
_LITERAL = re.compile(r"(?:(?<=\()|(?<=, ))(\[\[.*?\]\]|\[[-\d., ]*\]|-?[\d.]+|True|False)(?=[,)])(?![^\[(]*\])")


def model(inputs, nodes, opset=21):
    """Its output is `y`. Literals are int64, float32 or bool."""
    constants = []

    def named(match):
        array = np.array(literal_eval(match[1]))
        dtype = "int64" if not array.size else "float32" if array.dtype == float else array.dtype
        constants.append(numpy_helper.from_array(array.astype(dtype), f"k{len(constants)}"))
        return constants[-1].name

    made = model_of(f"g ({inputs}) => (y) {{ {_LITERAL.sub(named, nodes)} }}", opset)
    made.graph.initializer.extend(constants)
    return made


def check(inputs, nodes, opset=21):
    return pc.check(model(inputs, nodes, opset))


def shape(report, name="y"):
    return ", ".join(map(str, report.values[name].shape))


def shape_at(report, **sizes):
    return tuple(evaluate(dim, sizes) for dim in report.outputs["y"].shape)


def codes(report):
    return [each.code for each in report.diagnostics]


def conditions(report):
    return [each.expr for each in report.conditions]


def accepted(report, sizes=range(1, 13)):
    """The values of `n` at which it works."""
    return [n for n in sizes if report.accepts(n=n)]
