"""A stand-in for the `mindspore` package, so that its models run and are checked as they stand."""

from .importing import as_mindspore

__all__ = ["as_mindspore"]
