"""Sizes and conditions as interned terms."""
