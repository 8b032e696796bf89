"""The calls recorded from MindSpore, eagerly and with dynamic shapes."""

import importlib.util

import pytest

MUST_ALL_AGREE = {"SetSize", "Stack", "Gather", "Pad", "PadV3", "MirrorPad"}


@pytest.mark.parametrize("part", ["eager", "static"])
def test_results_agree_with_mindspore(corpus, part):
    spec = importlib.util.spec_from_file_location("scorer", corpus.parent / "tools" / "score_mindspore.py")
    scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    cases = scorer.collect(corpus / "mindspore", part)
    differing = {}
    for name, replay in cases:
        try:
            replay()
            replay()  # a repeated eager call takes another path, through the cache
        except scorer.Mismatch as mismatch:
            differing[name] = str(mismatch)
    assert len(differing) <= 0.003 * len(cases), differing
    assert not [name for name in differing if name.partition("/")[0] in MUST_ALL_AGREE]
