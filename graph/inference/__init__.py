"""The inference pass: a graph in, abstract values and requirements out."""

from . import branches, loops  # noqa: F401 - they register their rules with `infer_control`
from .analysis import Analysis, analyse

__all__ = ["Analysis", "analyse"]
