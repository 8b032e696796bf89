"""A concrete tensor."""


class Tensor:
    """A concrete tensor."""
