- id: primcheck
  name: primcheck
  description: Check the shapes and dtypes of ONNX and MindIR models, and the input sizes that they accept.
  entry: primcheck check
  language: python
  files: '(?i)\.(onnx|onnxtxt|onnxtext|mindir)(\.gz)?$'
  require_serial: true
