"""The reference data, through the scripts that come with it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def score(corpus):
    def run(script, *arguments):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        command = [sys.executable, corpus.parent / "tools" / script, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": path}, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_real_graphs_get_exact_shapes(corpus, score, tmp_path):
    score("annotate.py", "primcheck", corpus / "onnx", tmp_path)
    totals = json.loads(score("score_onnx.py", corpus / "onnx", tmp_path, "--json"))["totals"]
    assert (totals["failed"], totals["wrong"]) == (0, 0)
    assert totals["exact_percent_mean"] >= 99.5
    assert totals["fully_exact"] >= 38


def test_no_real_graph_gets_an_error_or_is_undecided(corpus):
    import primcheck as pc

    verdicts = {path.name: pc.check(path).verdict for path in (corpus / "onnx").glob("*.onnx.gz")}
    assert set(verdicts.values()) == {"valid", "conditional"}, verdicts


@pytest.mark.parametrize("part", ["reports", "sizes"])
def test_every_recorded_run_is_predicted(corpus, score, part):
    assert "(100.0%), 0 false alarms" in score("score_verdicts.py", part, corpus)


def test_faults_are_predicted_and_traced(corpus, score):
    summary = score("score_verdicts.py", "faults", corpus, "--at-least", "99")
    traced, harmful = map(int, re.search(r"(\d+)/(\d+) traced", summary).groups())
    assert traced >= 0.9 * harmful


REWRITTEN = {
    "distilbert_ortopt_fp16": "distilbert_optimum",
    "gemma2_slim": "gemma2_kv_optimum",
    "keras_bilstm_fp16": "keras_bilstm",
    "keras_mobilenetv3_int8": "keras_mobilenetv3",
    "ppocr_cls_int8": "ppocr_cls_published",
    "ppocr_cls_opset21": "ppocr_cls_published",
    "ppocr_cls_ortall": "ppocr_cls_published",
    "rtdetr_slim": "rtdetr_optimum",
    "yolos_fp16": "yolos_optimum",
}


def test_a_rewritten_graph_replaces_its_original_unless_its_types_changed(corpus):
    import primcheck as pc

    def compared(old, new):
        return pc.diff(*(corpus / f"producers/onnx/{name}.onnx.gz" for name in (old, new)))

    assert [new for new, old in REWRITTEN.items() if not compared(old, new).can_replace] == []
    halved = compared("genai_qwen2_fp32", "genai_qwen2_cuda")
    assert {each.code for each in halved.errors} == {"input-changed", "output-changed"}
