"""A differential fuzzer that holds primcheck to its guarantee, with ONNX Runtime as the witness."""
