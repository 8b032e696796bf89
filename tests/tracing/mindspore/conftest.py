import importlib

import pytest

import primcheck as pc


@pytest.fixture
def ms():
    with pc.as_mindspore():
        yield importlib.import_module("mindspore")
