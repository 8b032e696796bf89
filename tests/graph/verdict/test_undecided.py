"""What the note on an undecided verdict names, and asks for."""

import pytest
from onnx_text import model_of

import primcheck as pc

LOST = """g (float[batch,n] x) => (float[] y) <int64[1] first = {0}, int64[1] last = {1}, float[1] eight = {8}> {
    length = Shape <start = 1> (x)  real = Cast <to = 1> (length)  wave = Sin (real)  high = Mul (wave, eight)
    count = Cast <to = 7> (high)  part = Slice (x, first, count, last)
    twice = Concat <axis = 0> (part, x)  y = Add (twice, twice)  z = Mul (part, x) }"""


def test_one_note_names_the_node_that_lost_the_size():
    (note,) = pc.check(model_of(LOST)).diagnostics
    assert (note.code, note.value, note.origins[0]) == ("undecided", "twice", "wave")
    assert "Sin `wave`" in note.message


def test_the_advice_asks_only_for_the_sizes_that_decide_it():
    (note,) = pc.check(model_of(LOST)).diagnostics
    assert "`--dim n=N`" in note.help
    assert pc.check(model_of(LOST), dims={"n": 2}).verdict == "valid"


def test_each_loss_has_a_note_of_its_own():
    other = "dip = Cos (real)  times = Cast <to = 7> (dip)  made = ConstantOfShape (times)  z = Mul"
    notes = pc.check(model_of(LOST.replace("z = Mul", other))).diagnostics
    assert sorted(each.origins[0] for each in notes) == ["dip", "wave"]


@pytest.mark.parametrize(
    ("declared", "advice"), [("float[] x", "shape of `x` with `--input`"), ("float[n,m] x", "`--dim n=N --dim m=N`")]
)
def test_an_undecided_note_asks_for_what_was_left_open(declared, advice):
    report = pc.check(
        model_of(f"""g ({declared}) => (float[] y) {{
        shape = Shape (x)  real = Cast <to = 1> (shape)  wave = Sin (real)  to = Cast <to = 7> (wave)
        y = Reshape (x, to) }}""")
    )
    assert report.verdict == "undecided"
    assert report.diagnostics and all(advice in each.help for each in report.diagnostics)
