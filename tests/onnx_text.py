"""Small graphs for tests, written in ONNX's text syntax."""

import onnx.parser

import primcheck as pc


def model_of(text, opset=21):
    header = f'<ir_version: 10, opset_import: ["": {opset}, "local": 1, "com.example": 1]>'
    return onnx.parser.parse_model(f"{header}\n{text}")


def graph_of(text, opset=21):
    return pc.load(model_of(text, opset))
