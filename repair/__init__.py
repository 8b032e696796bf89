"""Edits of an ONNX model, which is then read, checked and run again."""
