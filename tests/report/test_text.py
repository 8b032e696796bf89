import re

import pytest
from small_models import layered, named, parse

import primcheck as pc
from primcheck.checks import Diagnostic, Label, Location, Origin
from primcheck.graph.verdict.conclusion import Verdict
from primcheck.report.grouping import finding_groups, signature_rows
from primcheck.report.layout import width_of
from primcheck.report.text import to_text

TENSOR = pc.AbstractTensor


def mismatch(location=None):
    up = (Origin("up", "node", "56", "/up/Resize", "Resize", location), Origin("image", "input", "55"))
    labels = (
        Label(0, "size", 1, TENSOR(("n", 56), "float32"), "up", up),
        Label(1, "size", 1, TENSOR(("n", 55), "float32"), "image", up[1:]),
    )
    message = "Concat needs equal sizes on axis 1, but got 56 and 55"
    return Diagnostic("dim-mismatch", message, labels, node="/Concat", op="Concat", location=location, help="pad it")


def test_a_finding_names_the_node_the_inputs_and_their_origins():
    assert to_text(pc.Report(Verdict.INVALID, (mismatch(),), path="unet.onnx")).splitlines() == [
        "unet.onnx: invalid, cannot run (1 error)",
        "",
        "error[dim-mismatch]: Concat needs equal sizes on axis 1, but got 56 and 55",
        "  --> unet.onnx, node /Concat",
        "   | input 0  up     float32[n, 56]   56, from /up/Resize <- 55, from input `image`",
        "   | input 1  image  float32[n, 55]   55, from input `image`",
        "   = help: pad it",
    ]


def test_a_chain_that_does_not_fit_goes_a_step_a_line():
    report = pc.Report(Verdict.INVALID, (mismatch(Location("unet.py", 41, "up(x)")),))
    lines = to_text(report, width=80).splitlines()
    assert "   |     56, from /up/Resize (unet.py:41: up(x))" in lines
    assert "   |     <- 55, from input `image`" in lines


def test_the_verdict_and_the_signature_lead_and_a_condition_names_its_node():
    lines = to_text(pc.check(parse("conditional"))).splitlines()
    assert lines[0].startswith("conditional, ")
    assert lines[1:3] == ["  input   x  float32[batch, 1, height, 4]", "  output  y  float32[batch, 2, height, 4]"]
    assert "/join" in lines[lines.index("  needs height % 2 == 0") + 1]


def test_a_fault_repeated_in_32_layers_is_one_finding_with_a_count():
    report = pc.check(layered(32))
    text = to_text(report)
    assert len(report.diagnostics) == 32
    assert text.count("error[") == 1
    assert "32 times" in text
    assert "past_{0..31}_key" in text
    assert len(text.splitlines()) < 20


def test_different_faults_are_not_merged():
    def at(line):
        return mismatch(Location("net.py", line))

    def saying(message):
        return Diagnostic("dtype-mismatch", message)

    findings = [at(1), at(2), saying("got float16"), saying("got float32"), saying("got 3"), saying("got 4"), at(1)]
    assert [len(group) for group in finding_groups(findings)] == [2, 1, 1, 1, 1, 1]


def test_only_inputs_of_one_type_are_folded():
    values = {f"past.{n}": TENSOR((2, 3), "float32") for n in (0, 1, 2, 4)} | {"past.3": TENSOR((2, 3), "float16")}
    assert [row.name for row in signature_rows(values)] == ["past.{0,1,2,4}", "past.3"]


@pytest.mark.parametrize("width", [30, 60, 80])
def test_text_fits_the_width_and_loses_nothing(width):
    report = pc.check(named("漢字" * 30))
    text = to_text(report, width=width)
    assert max(map(width_of, text.splitlines())) <= width
    assert text.count("漢") == to_text(report).count("漢")


def test_colour_adds_nothing_but_colour():
    report = pc.check(parse("invalid"))
    coloured = to_text(report, colour=True, width=50)
    assert "\x1b[1;31m" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == to_text(report, width=50)


def test_control_characters_are_spelled_out():
    text = to_text(pc.check(named("\x1b[2J\r\n\x07\x9b\u202e")))
    assert text.replace("\n", "").isprintable()
    assert r"\x1b[2J\r\n\x07\x9b\u202e" in text


@pytest.mark.parametrize(("count", "is_shown"), [("Shape <end = 1> (x)", False), ("Size (x)", True)])
def test_a_limit_is_shown_only_if_a_real_size_could_break_it(count, is_shown):
    report = pc.check(
        parse(f"""g (float[h, w] x) => (float[] y) <int64[1] one = {{1}}> {{
            n = {count}  f = Cast <to = 1> (n)  back = Cast <to = 7> (f)
            s = Mul (back, one)  y = ConstantOfShape (s) }}""")
    )
    assert ["<= 16777216" in each for each in report.to_json()["assumptions"]] == [True]
    assert ("assuming" in str(report)) == is_shown
