import numpy as np

from primcheck.primitives.array.text import CountNgrams, JoinStrings, MatchStrings, NormalizeStrings, SplitStrings
from samples import ints

WORDS = np.array([["a b", "The", "c,d e"]], object)

SAMPLES = [
    (JoinStrings(), WORDS, WORDS.T),
    (SplitStrings(), WORDS),
    (SplitStrings(",", 1), WORDS[0]),
    (NormalizeStrings(frozenset({"the"}), "upper"), WORDS),
    (NormalizeStrings(), WORDS[0]),
    (MatchStrings("[a-z ]+"), WORDS),
    (CountNgrams(((1,), (2, 3)), (3, 0), longest=2, max_skip=1, weights=(2.0, 3.0)), ints(2, 7)),
    (CountNgrams((("The",),), (0,), binary=True), WORDS[0]),
]
