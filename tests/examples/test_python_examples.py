import runpy
from pathlib import Path

import numpy as np
import pytest

import primcheck as pc
from primcheck.api.plugins import load_function

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def from_example(target):
    return load_function(f"{EXAMPLES}/{target}")


@pytest.mark.parametrize("name", ["unet.py", "gpt.py"])
def test_an_example_runs_as_a_script(name, capsys):
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    assert "conditional" in capsys.readouterr().out


def test_the_unet_accepts_the_sizes_at_which_it_runs():
    unet = from_example("unet.py:unet")
    report = pc.check(unet)
    assert report.outputs["scores"].shape == ("batch", 2, "height", "width")
    assert {each.expr for each in report.conditions} >= {"height % 8 == 0", "width % 8 == 0"}
    image = np.random.default_rng(0).random((2, 3, 8, 24), np.float32)
    traced = pc.run(pc.trace(unet), [image], verify=True)["scores"]
    np.testing.assert_allclose(traced.numpy(), unet(pc.Tensor(image))["scores"].numpy(), atol=1e-6)
    assert report.accepts(batch=2, height=8, width=24)
    assert not report.accepts(batch=2, height=8, width=20)
    with pytest.raises(pc.CheckError):
        unet(pc.Tensor(image[..., :20]))


def test_the_decoder_is_limited_by_its_positions():
    report = pc.check(from_example("gpt.py:decoder"))
    assert report.outputs["logits"].shape == ("batch", "seq", 100)
    assert report.outputs["present.1.keys"].shape == ("batch", 4, "past + seq", 8)
    assert report.accepts(batch=1, past=0, seq=128)
    assert not report.accepts(batch=1, past=100, seq=29)


def test_decoding_with_the_cache_agrees_with_decoding_at_once():
    decoder, empty = from_example("gpt.py:decoder"), from_example("gpt.py:empty_cache")(2)
    tokens = pc.Tensor([[5, 6, 7, 8], [9, 1, 2, 3]])
    whole = decoder(tokens, empty)["logits"].numpy()
    cache = decoder(tokens[:, :3], empty)["present"]
    last = pc.run(pc.trace(decoder), {"tokens": tokens[:, 3:], "cache": cache}, verify=True)["logits"]
    np.testing.assert_allclose(last.numpy(), whole[:, 3:], atol=1e-5)
