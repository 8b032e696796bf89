"""Text from the bytes of a file."""

from __future__ import annotations

import io
import json


def decode(data: bytes | memoryview, errors: str = "strict") -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte order mark, and with any line ends."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(bytes(data[:4])), errors).read()
