"""The public primitives, with the names and arguments of `mindspore.ops`."""
