"""Layers as inference engines fuse them."""
