import itertools
import shutil

import pytest
from browser import Browser

from primcheck.report.html import to_html


@pytest.fixture(scope="session")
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
    paths = (tmp_path / f"report-{number}.html" for number in itertools.count())
    opened = []

    def open_page(*reports, fragment="", width=1280):
        opened.append(path := next(paths))
        path.write_text(to_html(reports))
        browser.open(path, fragment, width)
        return browser

    yield open_page
    assert [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")] == [opened[-1].as_uri()]
    assert browser.seen("Runtime.exceptionThrown") == browser.seen("Log.entryAdded") == []
