"""The HTML page in Chromium: its fields, table, address and index, and the parts of a report."""

import html

import attrs
import onnx.helper
import pytest
from small_models import named, parse
from symbolic import model

import primcheck as pc
from primcheck.abstract import evaluate
from primcheck.cli import main
from primcheck.graph.verdict.result import Silence, Silenced
from primcheck.report.html import to_html, to_notebook

MARKUP = '</script><!--<img src=x onerror="window.ran=1">\'${window.ran=1}'


def test_typing_a_size_updates_shapes_and_conditions(show):
    page = show(pc.check(parse("conditional")))
    assert page.texts("h1 .badge") == ["conditional"]
    page.type("[data-size=height]", "56")
    assert page.texts(".signature .type") == ["float32[batch, 1, 56, 4]", "float32[batch, 2, 56, 4]"]
    assert "float32[batch, 1, 28, 4]" in page.texts(".rows span")
    assert page.texts("li[data-state=fails]") == []
    assert page.texts(".outcome[data-state=holds]")

    page.type("[data-size=height]", "55")
    assert page.texts("li[data-state=fails] > code") == ["height % 2 == 0"]
    assert page.texts(".outcome[data-state=fails]")

    page.type("[data-size=height]", "tall")
    assert page.texts(".signature .type")[0] == "float32[batch, 1, height, 4]"
    assert len(page.texts("[aria-invalid=true]")) == 1


def test_the_script_computes_as_python_does(show):
    dims = (
        "(a - 7) // 3 + 3",
        "a % (b + 1)",
        "min(a, 2 * b)",
        "max(a, b) * a",
        "a if b == 1 or a > 8 else b",
        "a",
        "b",
    )
    report = pc.check(parse("valid"), inputs={"x": pc.AbstractTensor(dims, "float32")})
    page = show(report)
    for a, b in [(0, 0), (2, 1), (5, 9), (9, 4), (2**60 + 1, 3)]:
        page.type("[data-size=a]", str(a))
        page.type("[data-size=b]", str(b))
        expected = [evaluate(dim, {"a": a, "b": b}) for dim in report.outputs["y"].shape]
        assert page.texts(".signature .type")[1] == f"float32{expected}"


def test_a_long_table_is_searched_whole_and_drawn_in_part(show):
    model = parse("g (float[n] v0) => (float[] v20000) { v1 = Relu(v0) }")
    model.graph.node.extend(onnx.helper.make_node("Neg", [f"v{n}"], [f"v{n + 1}"]) for n in range(1, 20000))
    page = show(pc.check(model))
    assert page.texts(".count") == ["20,001"]
    assert page.evaluate("document.querySelectorAll('*').length") < 1500
    page.evaluate(
        "new Promise(done => { const v = document.querySelector('.viewport'); v.onscroll = done; v.scrollTop = 1e9 })"
    )
    assert page.texts(".rows span:first-child")[-1] == "v20000"
    page.type("[type=search]", " NEG v19999")
    assert page.texts(".rows span:first-child") == ["v19999"]


def test_names_from_a_model_stay_text(show):
    page = show(pc.check(named(MARKUP)))
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]
    assert "hidden" + MARKUP in page.texts(".rows span")
    assert "x" + MARKUP in page.texts(".signature code")


def test_each_model_of_a_page_has_its_own_fields(show):
    page = show(pc.check(parse("valid")), pc.check(parse("undecided")))
    assert page.texts("nav .badge") == ["valid", "undecided"]
    page.type("#model-1 [data-size=batch]", "2")
    assert page.texts(".signature tr:first-child .type") == ["float32[batch, 3]", "float32[2, 3]"]


def test_the_notebook_form_is_the_page_in_a_sandbox():
    report = pc.check(named(MARKUP))
    frame = to_notebook(report)
    assert frame.count("<") == 2
    assert 'sandbox="allow-scripts"' in frame
    assert html.unescape(frame.split('srcdoc="')[1].split('"')[0]) == to_html([report])


@pytest.mark.parametrize("text", ["5 6", "-4", "4.0", "1e2", "5,6", "_6", "0x10"])
def test_only_one_whole_number_is_a_size(show, text):
    page = show(pc.check(parse("conditional")))
    page.type("[data-size=height]", text)
    assert page.texts(".signature .type")[0] == "float32[batch, 1, height, 4]"
    assert page.texts(".outcome[data-state=fails]") == [
        f'height must be one whole number of at least 0, and "{text}" is not.'
    ]
    page.type("[data-size=height]", " 1_000 ")
    assert page.texts(".signature .type")[0] == "float32[batch, 1, 1000, 4]"


def test_a_tick_is_for_the_condition_as_it_is_printed(show):
    page = show(pc.check(model("float[t] x, float[6] w", "y = Add(x, w)")))
    assert page.texts(".conditions li > code") == ["t == 6"]
    for size, state in [(6, "holds"), (1, "caution"), (5, "fails")]:
        page.go(f"#?t={size}")
        assert page.evaluate("document.querySelector('.conditions li').dataset.state") == state
        assert page.texts(f".outcome[data-state={state}]")
        assert page.evaluate("document.querySelector('.exact').checkVisibility()") == (size == 1)


def test_typed_sizes_are_said_to_be_inside_the_contract_or_not(show):
    page = show(pc.check(parse("conditional"), dims={"height": range(4, 21, 4), "batch": (1, 8)}))
    for sizes, said in [
        ("height=8&batch=2", "These sizes are inside"),
        ("height=6&batch=2", "These sizes are outside"),
        ("height=24", "These sizes are outside"),
        ("height=8", "Give more sizes"),
    ]:
        page.go(f"#?{sizes}")
        assert page.texts(".coverage")[0].startswith(said)
        assert page.texts(".outcome[data-state=holds]")


def test_the_address_holds_the_sizes_and_a_finding(show):
    reports = pc.check(parse("conditional")), pc.check(parse("invalid"))
    page = show(*reports)
    page.type("#model-0 [data-size=height]", "55")
    page.type("#model-1 [data-size=batch]", "8")
    page.click("#model-1 .finding .link")
    fragment = page.evaluate("location.hash")
    assert fragment == "#model-1-finding-1?height=55&1.batch=8"
    assert page.evaluate("document.querySelector('.link').hash") == fragment

    page = show(*reports, fragment=fragment)
    assert page.texts(".signature tr:first-child .type") == ["float32[batch, 1, 55, 4]", "float32[8, 3]"]
    assert page.texts(".finding.chosen .badge") == ["error: dim-mismatch"]
    assert page.evaluate("scrollY > 0 && document.querySelector('.chosen').getBoundingClientRect().top < innerHeight")


def test_a_search_for_a_shape_finds_that_shape_alone(show):
    shapes = {"a": "1, 8, 28, 32", "b": "1, 8, 32, 28", "c": "1, 8, 128, 32", "d": "1, 8, 28, 320", "e": "8, 28, 32"}
    inputs = ", ".join(f"float[{dims}] {name}" for name, dims in shapes.items())
    page = show(pc.check(model(inputs, "y = Shape(a)")))
    for query, names in [
        ("[1, 8, 28, 32]", "a"),
        ("float32[1,8,28,32]", "a"),
        ("[ 8, 28", "e"),
        ("28, 32", "ae"),
        ("28", "abde"),
        ("int", "y"),
        ("[7]", ""),
    ]:
        page.type("[type=search]", query)
        assert page.texts(".rows span:first-child") == list(names), query


def test_a_search_for_an_operator_lists_its_nodes_first(show):
    page = show(pc.check(model("float[n] padding", "added = Relu(padding)  add = Neg(added)  y = Add(add, add)")))
    page.type("[type=search]", "Add")
    assert page.texts(".rows span:first-child") == ["y", "add", "padding", "added"]


def test_the_index_tells_what_fails_from_what_passes(show):
    passing, failing = (pc.check(parse("conditional"), dims={"height": range(4, 9, step)}) for step in (2, 1))
    page = show(passing, failing, pc.check(parse("conditional")))
    assert page.texts("nav .badge") == ["contract holds", "contract violated", "conditional"]
    colours = "[...document.querySelectorAll('nav .badge')].map(each => getComputedStyle(each).backgroundColor)"
    assert len(set(page.evaluate(colours))) == 3
    assert page.texts("#model-1 h1 .badge") == ["conditional", "contract violated"]


def test_a_model_that_lacks_a_size_is_not_called_unreadable(browser, tmp_path):
    onnx.save(parse("valid"), tmp_path / "model.onnx")
    written = tmp_path / "lacking.html"
    assert main(["check", str(tmp_path / "model.onnx"), "--dim", "seq=4", "--format", "html", "-o", str(written)]) == 2
    browser.open(written)
    assert browser.texts("h1 .badge") == ["not checked"]
    assert "no size seq" in browser.texts(".finding h3")[0]
    assert "read" not in browser.texts("article")[0].replace(str(tmp_path), "")


def test_element_conditions_unchecked_requirements_and_the_target_are_shown(show):
    body = "rows = Gather(table, ids)  best = ArgMax(table)  y = Gather(other, best)"
    report = pc.check(model("float[n, 4] table, float[m] other, int64[k] ids", body), target="onnxruntime")
    page = show(report, fragment="#?n=50&m=60&k=1")
    assert report.target in page.texts("header p")[0]
    assert page.texts(".elements li > code") == ["ids in -n..(n - 1)", "-50..49"]
    assert [text.startswith("Gather needs indices") for text in page.texts(".unchecked li")] == [True]
    assert "if the data meets" in page.texts(".outcome")[0]


def test_a_flag_has_a_field_and_its_cases(show):
    branches = "then_branch = a () => (p) { p = Concat <axis = 0> (x, x) }, else_branch = b () => (q) { q = Neg(x) }"
    page = show(pc.check(model("float[n] x, bool[1] twice", f"y = If(twice) <{branches}>")))
    assert page.texts(".cases li > code") == ["twice is true", "twice is false"]
    assert page.texts(".cases .type") == ["float32[2 * n]", "float32[n]"]
    assert page.texts("select[data-size=twice] option") == ["any", "false", "true"]
    page.go("#?n=3&twice=1")
    assert page.texts(".signature .type")[-1] == "float32[6]"


def test_a_silenced_finding_is_listed_apart(show):
    report = pc.check(parse("stale"))
    silenced = tuple(Silenced(each, Silence("primcheck.toml", reason="an old export")) for each in report.diagnostics)
    page = show(attrs.evolve(report, diagnostics=(), silenced=silenced))
    assert page.texts(".finding") == []
    assert [text.endswith("silenced by primcheck.toml (an old export)") for text in page.texts(".silenced li")] == [
        True
    ]
    assert "1 finding silenced" in page.texts("header p")[0]


def test_an_expected_type_is_shown_with_its_status(show):
    page = show(pc.check(parse("valid"), expect={"y": "float32[batch,4]"}))
    assert page.texts(".expected .badge") == ["violated"]
    assert page.texts("h1 .badge") == ["valid", "contract violated"]


@pytest.mark.parametrize("width", [390, 1280])
def test_nothing_is_cut_or_squeezed(show, width):
    long = "/encoder/layers.11/self_attention/output_projection/MatMul_output_0"
    sizes = "batch_size, number_of_heads, total_sequence_length, head_size"
    subject = parse(f'g (float[{sizes}, 3] "{long}", float[2, 1] w) => (float[] y) {{ y = MatMul("{long}", w) }}')
    page = show(pc.check(subject), pc.check(parse("conditional")), width=width)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    holders = "[...document.querySelectorAll('.rows span, .signature table, figure, .box, .edge, .card')]"
    assert page.evaluate(f"{holders}.filter(each => each.scrollWidth > each.clientWidth + 1).length") == 0
    assert page.texts(".edge .type")[0] == f"float32[{sizes}, 3]"
    cells = "[...document.querySelectorAll('#model-0 :is(.rows span:nth-child(2), .signature td:last-child)')]"
    assert page.evaluate(f"Math.min(...{cells}.map(each => each.clientWidth))") > 200
