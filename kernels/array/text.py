"""Kernels on strings and tokens. Strings are Python objects, so these loop."""

from __future__ import annotations

import math
import re

import numpy as np

from ...checks import make_error
from ...primitives.array.text import CountNgrams, JoinStrings, MatchStrings, NormalizeStrings, SplitStrings
from ..registry import kernel


def _strings(x: np.ndarray) -> list[str]:
    return [item.decode() if isinstance(item, bytes) else item for item in x.ravel().tolist()]


@kernel(JoinStrings)
def join_strings(op: JoinStrings, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    left, right = np.broadcast_arrays(x, y)
    return np.array([a + b for a, b in zip(_strings(left), _strings(right), strict=True)], object).reshape(left.shape)


@kernel(SplitStrings)
def split_strings(op: SplitStrings, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    texts = _strings(x) if op.delimiter else [text.strip() for text in _strings(x)]
    rows = [text.split(op.delimiter or None, op.max_splits) if text else [] for text in texts]
    width = max(map(len, rows), default=0)
    parts = np.array([row + [""] * (width - len(row)) for row in rows], object).reshape(*x.shape, width)
    return parts, np.array(list(map(len, rows)), np.int64).reshape(x.shape)


@kernel(NormalizeStrings)
def normalize_strings(op: NormalizeStrings, x: np.ndarray) -> np.ndarray:
    key = str if op.case_sensitive else str.lower
    dropped = set(map(key, op.stop_words))
    kept = [word for word in _strings(x) if key(word) not in dropped]
    if op.case != "none":
        kept = [word.lower() if op.case == "lower" else word.upper() for word in kept]
    return np.array(kept or [""], object).reshape(*x.shape[:-1], -1)


@kernel(MatchStrings)
def match_strings(op: MatchStrings, x: np.ndarray) -> np.ndarray:
    try:
        pattern = re.compile(op.pattern, re.ASCII)  # as in RE2, \w and \d stand for ASCII characters only
    except re.error as error:
        raise make_error(
            "invalid-attribute", f"Python's `re` cannot read the pattern {op.pattern!r}: {error}"
        ) from None
    return np.array([pattern.fullmatch(text) is not None for text in _strings(x)], bool).reshape(x.shape)


@kernel(CountNgrams)
def count_ngrams(op: CountNgrams, tokens: np.ndarray) -> np.ndarray:
    column_of = dict(zip(op.ngrams, op.columns, strict=False))
    lengths = {len(ngram) for ngram in op.ngrams if op.shortest <= len(ngram) <= op.longest}
    rows = tokens.reshape(math.prod(tokens.shape[:-1]), math.prod(tokens.shape[-1:]))
    counts = np.zeros((len(rows), max(op.columns) + 1), np.float32)
    for found, row in zip(counts, map(_strings, rows), strict=True):
        for length in lengths:
            for step in range(1, min(op.max_skip, len(row)) + 2 if length > 1 else 2):
                for ngram in zip(*(row[place * step :] for place in range(length)), strict=False):
                    if ngram in column_of:
                        found[column_of[ngram]] += 1
    if op.binary:
        np.minimum(counts, 1, out=counts)
    if op.weights:
        counts[:, list(op.columns)] *= np.array(op.weights, np.float32)
    return counts.reshape(*tokens.shape[:-1], counts.shape[1])
