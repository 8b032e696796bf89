"""The operators on strings and tokens."""

from __future__ import annotations

from itertools import pairwise

from ....checks import make_error
from ....primitives import Primitive
from ....primitives.array import text
from ..table import OnnxNode, operator


@operator("StringConcat")
def string_concat(node: OnnxNode) -> Primitive:
    return text.JoinStrings()


@operator("StringSplit")
def string_split(node: OnnxNode) -> Primitive:
    return text.SplitStrings(node.get("delimiter"), node.get("maxsplit", -1))


@operator("StringNormalizer")
def string_normalizer(node: OnnxNode) -> Primitive:
    stop_words = frozenset(node.get("stopwords", ()))
    return text.NormalizeStrings(stop_words, node["case_change_action"].lower(), node.flag("is_case_sensitive"))


@operator("RegexFullMatch")
def regex_full_match(node: OnnxNode) -> Primitive:
    return text.MatchStrings(node["pattern"])


@operator("TfIdfVectorizer")
def tf_idf_vectorizer(node: OnnxNode) -> Primitive:
    if (mode := node["mode"]) not in ("TF", "IDF", "TFIDF"):
        raise make_error("invalid-attribute", f"TfIdfVectorizer needs `mode` to be TF, IDF or TFIDF, but got {mode!r}")
    pool = node.get("pool_strings") or node.get("pool_int64s", ())
    ngrams: list[tuple[int | str, ...]] = []
    for length, (start, stop) in enumerate(pairwise((*node["ngram_counts"], len(pool))), start=1):
        if not 0 <= start <= stop <= len(pool) or (stop - start) % length:
            raise make_error("invalid-attribute", f"TfIdfVectorizer's `ngram_counts` mark out no whole {length}-grams")
        ngrams += [pool[first : first + length] for first in range(start, stop, length)]
    if (count := len(node.get("weights", ()))) not in (0, len(node["ngram_indexes"])):
        raise make_error("invalid-attribute", f"TfIdfVectorizer needs a weight for each n-gram, but got {count}")
    return text.CountNgrams(
        tuple(ngrams),
        node["ngram_indexes"],
        shortest=node["min_gram_length"],
        longest=node["max_gram_length"],
        max_skip=node["max_skip_count"],
        weights=() if mode == "TF" else node.get("weights", ()),
        binary=mode == "IDF",
    )
