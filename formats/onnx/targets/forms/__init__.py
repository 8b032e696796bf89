"""The forms of nodes on which a runtime departs from the specification, a family of operators to a file."""

from . import (  # noqa: F401 - they fill the registry
    attention,
    attributes,
    empty_tensors,
    erratic_kernels,
    functions,
    indexing,
    mixed_dtypes,
    normalization,
    quantization,
    recurrent,
    resizing,
    signals,
    vendor,
    windows,
)

# The gaps in which a run succeeds, with other shapes.
OF_SHAPES = frozenset({"dilated-same-pooling", "dropping-a-split-axis", "empty-split", "same-with-a-small-kernel"})
