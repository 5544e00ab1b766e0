"""Headless browsers, for the report's page."""

import shutil

import pytest

PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
# The stock browser, through WebDriver BiDi. Playwright cannot follow it back to a page that it has kept in memory.
FIREFOX = {"channel": "moz-firefox", "firefox_user_prefs": {"browser.sessionhistory.max_total_viewers": 0}}


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)
    if not program:
        pytest.skip(f"{request.param} is not on PATH")
    with playwright.sync_playwright() as driver:
        options = FIREFOX if request.param == "firefox" else {}
        yield getattr(driver, request.param).launch(executable_path=program, **options)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a copy of a page, alone in a folder. Any error or request for another file fails the test."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith((tmp_path.as_uri(), "data:")) or faults.append(request.url)
    )

    def visit(report, view=""):
        page.goto(shutil.copy(report, tmp_path / "alone.html").as_uri() + view)
        return page

    yield visit
    page.close()
    assert faults == []
