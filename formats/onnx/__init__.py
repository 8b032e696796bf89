"""ONNX. Importing a module of this package imports `onnx`."""
