import random

import pytest

import primcheck as pc
from primcheck.cli.options import UsageError, read_codes, read_dims, read_inputs

DECLARED = pc.AbstractTensor(("n",), "int8")


@pytest.mark.parametrize(
    ("text", "dims"),
    [
        ("batch=8", {"batch": 8}),
        (" seq = 0 .. 1_024 ", {"seq": range(1025)}),
        ("h=32..128:32, w=7,", {"h": range(32, 129, 32), "w": 7}),
        ("Min(8, n)=3", {"Min(8, n)": 3}),
        ("x:0[1]=3", {"x:0[1]": 3}),
    ],
)
def test_dims(text, dims):
    assert read_dims([text]) == dims


@pytest.mark.parametrize(
    "text", ["n", "=3", "n=", "n=-1", "n=1.5", "n=1..", "n=1..4:0", "n=1,2", "n=1,n=2", f"n={2**63}"]
)
def test_bad_dims(text):
    with pytest.raises(UsageError):
        read_dims([text])


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("x=FLOAT[min(a, 4), 3]", "x", "float32[min(a, 4), 3]"),
        ("k=v:0 = bf16", "k=v:0", "bfloat16[n]"),
        ("x=(2,)", "x", "int8[2]"),
        ("x=bool[]", "x", "bool[]"),
        ("x=[...]", "x", "int8[...]"),
        ("x=[2 if a == 1 else 3]", "x", "int8[2 if a == 1 else 3]"),
    ],
)
def test_inputs(text, name, expected):
    assert str(read_inputs([text])[name].applied_to("x", DECLARED, {})) == expected


def test_any_text_is_read_or_refused():
    seeds = ["batch=1..64:2,h=3", "a=b:0=float32[n, min(h, 4) // 2, ?, net.0]", "x=(2**3,)", "dim-mismatch, cycle"]
    pieces = [
        *"=:.,[]()-+*/%_ ?'\"\\\n\0é٣²",
        "..",
        "9" * 30,
        "9" * 5000,
        "(" * 300,
        ",1" * 70,
        "None",
        "lambda",
        "\udcff",
    ]
    readers = [
        read_dims,
        read_codes,
        lambda texts: [s.applied_to("x", DECLARED, {}) for s in read_inputs(texts).values()],
    ]
    generator, accepted = random.Random(0), 0
    for _ in range(1000):
        text = generator.choice(seeds)
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(text) + 1)
            text = text[:start] + generator.choice(["", *pieces]) + text[start + generator.randint(0, 2) :]
        for read in readers:
            try:
                read([text])
                accepted += 1
            except UsageError:
                pass
    assert 100 < accepted < 2000
