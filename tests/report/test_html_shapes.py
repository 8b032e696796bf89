"""The shapes that the page shows for typed sizes, against a check at those very sizes."""

import itertools
from pathlib import Path
from urllib.parse import urlencode

import pytest
from small_models import parse
from symbolic import model

import primcheck as pc
from primcheck.report.tensors import tensor_rows

EXAMPLES = Path(pc.__file__).parent / "examples"

WINDOWS = model(
    "float[1, 1, n] x, float[1, 1, 5] w", "a = Conv(x, w)  b = Conv(a, w)  c = Conv(b, w)  y = Concat <axis = 2> (c, x)"
)
TIED = model(
    "float[a, 2] x, float[b, 2] z, float[3, 2] w",
    "first = Relu(x)  second = Neg(z)  both = Concat <axis = 1> (first, second)  y = Concat <axis = 1> (both, w)",
)
BROADCAST = model("float[t] x, float[6] w", "before = Relu(x)  y = Add(before, w)")
BRANCHES = model(
    "float[n] x, float[4] w, bool[1] flag",
    """before = Relu(x)
    picked = If(flag) <
        then_branch = a () => (p) { doubled = Concat <axis = 0> (x, x)  p = Add(doubled, w) },
        else_branch = b () => (q) { q = Neg(x) }>
    y = Abs(picked)""",
)
RANKS = model(
    "float[n, 3] x",
    """size = Shape <end = 1> (x)  one = Constant <value_ints = [1]> ()  zero = Constant <value_ints = [0]> ()
    test = Equal(size, one)
    y = If(test) <then_branch = a () => (p) { p = Squeeze(x, zero) }, else_branch = b () => (q) { q = Neg(x) }>""",
)
LOOP = model(
    "float[n] x, float[3] w",
    """count = Constant <value_int = 2> ()
    y = Loop(count, "", x) <body = step (int64 i, bool go, float[] state) => (bool on, float[] next) {
        on = Identity(go)  negated = Neg(x)  next = Add(negated, w) }>""",
)


def traced(x):
    halves = x.reshape(-1, 2)
    if x.shape[0] > 4:
        return pc.ops.relu(halves).reshape(-1, 4)
    return pc.ops.relu(halves)


def grid(**choices):
    return [dict(zip(choices, sizes, strict=True)) for sizes in itertools.product(*choices.values())]


CASES = {
    "U-Net": (
        [EXAMPLES / "unet.onnx"],
        grid(batch=[2], height=[3, 56, 57, 58], width=[32]) + grid(batch=[1], height=[8], width=[30]),
    ),
    "broken U-Net": ([EXAMPLES / "unet_broken.onnx"], grid(batch=[1], height=[4, 64], width=[64])),
    "encoder": ([EXAMPLES / "encoder.onnx"], grid(batch=[2], seq=[1, 128, 129])),
    "windows": ([WINDOWS], grid(n=[2, 6, 12, 13])),
    "tied sizes": ([TIED], grid(a=[2, 3], b=[2, 3])),
    "broadcast": ([BROADCAST], grid(t=[1, 5, 6])),
    "branches": ([BRANCHES], grid(n=[2, 3], flag=[0, 1])),
    "ranks": ([RANKS], grid(n=[1, 2])),
    "loop": ([LOOP], grid(n=[2, 3])),
    "function": ([traced, pc.AbstractTensor(("n",), "float32")], grid(n=[3, 4, 6, 8])),
}


def table(page):
    """Each tensor's type, with room made for all the rows."""
    page.evaluate("document.querySelector('.viewport').style.maxHeight = 'none'; dispatchEvent(new Event('resize'))")
    return dict(zip(page.texts(".rows span:first-child"), page.texts(".rows span:nth-child(2)"), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_the_page_agrees_with_a_check_at_the_typed_sizes(show, name):
    subject, choices = CASES[name]
    general = pc.check(*subject)
    page = show(general)
    for sizes in choices:
        page.go(f"#?{urlencode(sizes)}")
        exact, shown = pc.check(*subject, dims=sizes), table(page)
        assert bool(page.texts(".outcome[data-state=fails]")) == bool(exact.errors), sizes
        if name == "function":  # each trace has its own nodes, so only the outputs can be paired
            wanted = ["not computed"] if exact.errors else list(map(str, exact.outputs.values()))
            assert page.texts(".signature .type")[1:] == wanted, sizes
            continue
        # A run stops at its first error, and the tensors of a branch that is not taken have no row in `exact`.
        failing = exact.errors[0].value if exact.errors else None
        rows = {row.name: row for row in tensor_rows(exact)}
        computed = {tensor: text for tensor, text in shown.items() if text != "not computed"}
        # LOOP's state starts at n and goes on at 3, so no one formula gives it.
        known = {tensor: text for tensor, text in computed.items() if (tensor, text) != ("state", "float32[?]")}
        assert known == {tensor: str(rows[tensor].value) for tensor in known}, sizes
        if failing is None:
            assert computed.keys() == rows.keys(), sizes
            continue
        assert failing not in computed, sizes
        node = rows[failing].scope.graph.producers[failing]
        assert set(filter(None, node.inputs)) <= computed.keys(), sizes
        assert page.texts(".signature .type")[-1] == "not computed"


def test_a_refusal_names_the_node_and_the_shapes_that_it_gets(show):
    page = show(pc.check(EXAMPLES / "unet.onnx"), fragment="#?batch=1&height=57&width=64")
    assert page.texts(".stop p") == ["At node_cat_1, Concat needs equal sizes on axis 2"]
    assert page.texts(".stop .type") == ["float32[1, 4, 56, 64]", "float32[1, 4, 57, 64]"]


def test_no_size_is_negative_while_others_are_still_open(show):
    page = show(pc.check(model("float[1, 1, n] x, float[1, 1, k] w", "y = Conv(x, w)")))
    page.go("#?n=2&k=9")
    assert table(page)["y"] == "not computed"
    page = show(pc.check(EXAMPLES / "unet_broken.onnx"), fragment="#?height=4")
    assert not any("-" in text for text in [*table(page).values(), *page.texts(".edge .type")])


def test_nothing_is_claimed_outside_the_assumptions(show):
    page = show(pc.check(parse("conditional"), assume="height <= 100"), fragment="#?batch=1&height=200")
    assert page.texts(".signature .type") == ["float32[1, 1, 200, 4]", "not known"]
    assert page.texts("[data-state=holds]") == []
    assert "height <= 100" in page.texts(".outcome")[0]
    assert "outside the contract" in page.texts(".coverage")[0]
