"""The forms of nodes on which a runtime departs from the specification, a family of operators to a file."""

from . import attention, empty_tensors, functions, indexing, recurrent, resizing, signals, vendor, windows  # noqa: F401 - they fill the registry

# The gaps in which a run succeeds, with other shapes.
OF_SHAPES = frozenset({"dilated-same-pooling", "same-with-a-small-kernel"})
