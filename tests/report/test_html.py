import html
import shutil

import onnx.helper
import pytest
from browser import Browser
from small_models import named, parse

import primcheck as pc
from primcheck.abstract import evaluate
from primcheck.report.html import to_html, to_notebook

MARKUP = '</script><!--<img src=x onerror="window.ran=1">\'${window.ran=1}'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs chromium on PATH")
    started = Browser(program, tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page of some reports. It must load nothing else, and raise no error."""
    path = tmp_path / "report.html"

    def open_page(*reports):
        path.write_text(to_html(reports))
        browser.open(path)
        return browser

    yield open_page
    assert [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")] == [path.as_uri()]
    assert browser.seen("Runtime.exceptionThrown") == browser.seen("Log.entryAdded") == []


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


def test_a_finding_is_drawn_from_its_origins_with_shapes_on_the_edges(show):
    page = show(pc.check(parse("invalid")))
    assert page.texts("svg .name") == ["x", "/act", "w", "/head"]
    page.type("[data-size=batch]", "8")
    assert page.texts("svg .type") == ["float32[8, 3]", "float32[8, 3]", "float32[2, 1]"]


def test_a_counterexample_is_drawn_at_its_own_sizes(show):
    page = show(pc.check(parse("conditional"), dims={"batch": 2, "height": range(4, 6)}))
    page.type("[data-size=height]", "64")
    assert set(page.texts("svg .type")) == {f"float32[2, 1, {height}, 4]" for height in (5, 2, 4)}


def test_a_long_table_is_searched_whole_and_drawn_in_part(show):
    model = parse("g (float[n] v0) => (float[] v20000) { v1 = Relu(v0) }")
    model.graph.node.extend(onnx.helper.make_node("Neg", [f"v{n}"], [f"v{n + 1}"]) for n in range(1, 20000))
    page = show(pc.check(model))
    assert page.texts(".count") == ["20,001"]
    assert page.evaluate("document.querySelectorAll('*').length") < 1000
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
