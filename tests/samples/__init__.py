"""Valid calls of every primitive, a file for each family. Each has `SAMPLES`: tuples of (primitive, *arguments)."""

import importlib
import pkgutil

import numpy as np


def floats(*shape, dtype="float32", low=-2.0, high=2.0):
    return np.random.default_rng(list(shape)).uniform(low, high, shape).astype(dtype)


def ints(*shape, dtype="int64", low=0, high=5):
    """Integers from `low` up to, but not including, `high`."""
    return np.random.default_rng(list(shape)).integers(low, high, shape).astype(dtype)


def bools(*shape):
    return np.asarray(floats(*shape) > 0)


def modules_in(package):
    """Every module of `package`, at any depth."""
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return [importlib.import_module(module.name) for module in found if not module.ispkg]
