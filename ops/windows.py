"""Reads MindSpore's spelling of window attributes."""

from __future__ import annotations

from typing import Any

from ..checks import make_error
from ..checks.validators import is_at_least, to_sizes

Sizes = int | tuple[int, ...]


def per_axis(subject: str, name: str, value: Any, count: int, least: int = 1) -> tuple[int, ...]:
    """A value for each of `count` spatial axes, from one for all, one for each, or those after two ones."""
    values = to_sizes(value)
    if not isinstance(value, tuple | list) or len(values) == 1 == count:
        values *= count // len(values)
    elif len(values) == count + 2 and set(values[:2]) <= {least, 1}:
        values = values[2:]
    if len(values) != count or not all(is_at_least(each, least, f"`{name}`") for each in values):
        message = f"{subject} needs `{name}` to be one int or {count}, each at least {least}, but got {value!r}"
        raise make_error("invalid-attribute", message)
    return values


def padding(subject: str, pad_mode: str, pad: Any, count: int) -> dict[str, Any]:
    """The `pads` and `same` of a general primitive. `pad` is for all sides, for each axis, or for each side."""
    if pad_mode not in ("valid", "same", "pad"):
        message = f"{subject} needs `pad_mode` to be 'valid', 'same' or 'pad', but got {pad_mode!r}"
        raise make_error("invalid-attribute", message)
    widths = to_sizes(pad)
    lengths = (count, 2 * count) if isinstance(pad, tuple | list) else (1, count, 2 * count)
    if len(widths) not in lengths or not all(is_at_least(width, 0, "a padding") for width in widths):
        message = f"{subject} needs its padding to be an int, or {count} or {2 * count}, none negative, but got {pad!r}"
        raise make_error("invalid-attribute", message)
    if pad_mode != "pad" and any(widths):
        message = f"{subject} is given the padding {pad!r}, which `pad_mode` {pad_mode!r} does not use"
        raise make_error("invalid-attribute", message, help="pass pad_mode='pad'")
    pads = widths[::2] + widths[1::2] if len(widths) == 2 * count else widths * (2 * count // len(widths))
    return {"pads": pads, "same": "upper" if pad_mode == "same" else None}
